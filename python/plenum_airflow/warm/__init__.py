"""Warm pods, which import Airflow in advance and are then handed one task by the scheduler."""
