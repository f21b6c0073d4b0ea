"""
Runs the callback of a try whose heartbeats have stopped once, not twice.

Airflow requests it at once, and again when it reads the failure that it has had the executor report. Only the second
request knows whether the task will be retried, and comes with the mail.
"""

from typing import Any

from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.utils.state import TaskInstanceState

from plenum_airflow import compat


def install() -> None:
    purge = SchedulerJobRunner._purge_task_instances_without_heartbeats

    def purge_without_callbacks(self: SchedulerJobRunner, silent: list[Any], **options: Any) -> None:
        executor = compat.executor_of(self)
        executor.send_callback = lambda _: None
        try:
            purge(self, silent, **options)
        finally:
            del executor.send_callback
        seconds = self._task_instance_heartbeat_timeout_secs
        cause = f"The task sent no heartbeat for {seconds} s. Its pod or its node may be gone."
        for ti in silent:
            if ti.key in executor.event_buffer:
                executor.event_buffer[ti.key] = (TaskInstanceState.FAILED, cause)

    SchedulerJobRunner._purge_task_instances_without_heartbeats = purge_without_callbacks  # type: ignore[assignment, method-assign]
