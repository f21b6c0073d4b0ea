"""Runs a Celery worker, as `airflow celery worker` would."""

import sys

from airflow.executors.workloads import ExecuteTask
from airflow.providers.celery.cli.definition import CELERY_COMMANDS
from airflow.utils import cli_action_loggers
from celery.signals import heartbeat_sent

from plenum_airflow import last_report, pod_operator
from plenum_airflow.command import run_command
from plenum_airflow.pulse import Pulse


def main() -> None:
    pulse = Pulse()
    heartbeat_sent.connect(lambda **_: pulse.beat(), weak=False)
    # Airflow logs each workload that it receives.
    ExecuteTask.model_fields["token"].repr = False
    # It would note the command in the database, which a worker has no way into.
    cli_action_loggers.on_pre_execution = lambda **_: None
    pod_operator.listen()
    last_report.guard()
    run_command(CELERY_COMMANDS, "worker", sys.argv[2:])
