"""Runs a Celery worker, as `airflow celery worker` would."""

import sys

from airflow.executors.workloads import ExecuteTask
from airflow.providers.celery.cli.definition import CELERY_COMMANDS
from airflow.utils import cli_action_loggers
from celery.signals import heartbeat_sent

from plenum_airflow.components.cli import run_command
from plenum_airflow.components.heartbeat_file import Pulse
from plenum_airflow.task import final_state, pod_operator


def main() -> None:
    pulse = Pulse()
    heartbeat_sent.connect(lambda **_: pulse.beat(), weak=False)
    # Airflow logs each workload that it receives.
    ExecuteTask.model_fields["token"].repr = False
    # It would note the command in the database, which a worker has no way into.
    cli_action_loggers.on_pre_execution = lambda **_: None
    pod_operator.listen()
    final_state.guard()
    run_command(CELERY_COMMANDS, "worker", sys.argv[2:])
