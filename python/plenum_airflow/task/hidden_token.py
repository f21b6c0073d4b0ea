"""A Celery worker logs each workload that it receives, which would include the token."""

from airflow.executors.workloads import ExecuteTask


def install() -> None:
    ExecuteTask.model_fields["token"].repr = False
