"""Each `airflow` command writes an audit log entry to the database, which a worker has no access to."""

from airflow.utils import cli_action_loggers


def install() -> None:
    cli_action_loggers.on_pre_execution = lambda **_: None
