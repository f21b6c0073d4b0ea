"""Runs a Celery worker, as `airflow celery worker` would."""

import sys

from airflow.providers.celery.cli.definition import CELERY_COMMANDS
from celery.signals import heartbeat_sent

from plenum_airflow.bundle import follower
from plenum_airflow.components import celery_shutdown
from plenum_airflow.components.cli import run_command
from plenum_airflow.components.heartbeat_file import HeartbeatFile
from plenum_airflow.registry import patches


def main() -> None:
    heartbeat_file = HeartbeatFile()
    heartbeat_sent.connect(lambda **_: heartbeat_file.touch(), weak=False)
    follower.start(importable=False)
    patches.apply("worker")
    celery_shutdown.install()
    run_command(CELERY_COMMANDS, "worker", sys.argv[2:])
