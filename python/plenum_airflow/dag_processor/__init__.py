"""What Plenum changes in Airflow's DAG processor."""
