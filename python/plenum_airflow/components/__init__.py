"""Starts the scheduler, triggerer, DAG processor and Celery worker, each with a heartbeat file for its probes."""
