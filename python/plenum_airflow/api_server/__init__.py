"""Airflow's API server, and the route that Plenum adds to it."""
