"""The check that a revision must pass before it goes live. src/airflow/gate starts its pods."""
