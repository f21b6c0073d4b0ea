"""Runs the scheduler, triggerer or DAG processor, as the `airflow` command would."""

import sys
from typing import Any

from airflow.cli.cli_config import core_commands
from airflow.jobs import job

from plenum_airflow.components.cli import run_command
from plenum_airflow.components.heartbeat_file import Pulse
from plenum_airflow.database import wait_for_database
from plenum_airflow.queue import abandoned_tasks


def main() -> None:
    role = sys.argv[1]
    pulse = Pulse()
    # Each exits when it loses the database. Waiting here makes that one restart, and not a crash loop.
    wait_for_database()
    heartbeat = job.perform_heartbeat

    def heartbeat_with_pulse(*args: Any, **kwargs: Any) -> None:
        heartbeat(*args, **kwargs)
        pulse.beat()
        if role == "triggerer":
            # Not sooner, because it has forked its runner only now.
            abandoned_tasks.keep_canceling()

    job.perform_heartbeat = heartbeat_with_pulse
    run_command(core_commands, role, sys.argv[2:])
