"""An Airflow task's pod, and the supervisor process that runs in it."""
