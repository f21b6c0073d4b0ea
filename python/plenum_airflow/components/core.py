"""Runs the scheduler, triggerer or DAG processor, as the `airflow` command would."""

import sys
from typing import Any

from airflow.cli.cli_config import core_commands
from airflow.jobs import job

from plenum_airflow.components.cli import run_command
from plenum_airflow.components.heartbeat_file import HeartbeatFile
from plenum_airflow.database import wait_for_database
from plenum_airflow.queue import abandoned_tasks


def main() -> None:
    role = sys.argv[1]
    heartbeat_file = HeartbeatFile()
    # A component exits when it loses the database. Waiting here turns a crash loop into a single restart.
    wait_for_database()
    heartbeat = job.perform_heartbeat

    def heartbeat_and_touch(*args: Any, **kwargs: Any) -> None:
        heartbeat(*args, **kwargs)
        heartbeat_file.touch()
        if role == "triggerer":
            # A thread must not start before the triggerer has forked its runner, which it has by its first heartbeat.
            abandoned_tasks.start_sweeper()

    job.perform_heartbeat = heartbeat_and_touch
    run_command(core_commands, role, sys.argv[2:])
