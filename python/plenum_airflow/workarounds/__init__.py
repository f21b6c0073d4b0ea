"""Fixes for faults of Airflow and its libraries that may affect any role."""
