"""Runs a Celery worker, as `airflow celery worker` would."""

import sys

from airflow.executors.workloads import ExecuteTask
from airflow.providers.celery.cli.definition import CELERY_COMMANDS
from airflow.utils import cli_action_loggers
from celery.signals import heartbeat_sent

from plenum_airflow.components import celery_shutdown
from plenum_airflow.components.cli import run_command
from plenum_airflow.components.heartbeat_file import HeartbeatFile
from plenum_airflow.task import final_state, pod_operator


def main() -> None:
    heartbeat_file = HeartbeatFile()
    heartbeat_sent.connect(lambda **_: heartbeat_file.touch(), weak=False)
    # Airflow logs each workload that it receives, which would include the token.
    ExecuteTask.model_fields["token"].repr = False
    # Airflow would write an audit log entry to the database, which a worker has no access to.
    cli_action_loggers.on_pre_execution = lambda **_: None
    pod_operator.listen()
    final_state.install()
    celery_shutdown.install()
    run_command(CELERY_COMMANDS, "worker", sys.argv[2:])
