"""On SIGTERM, a task's pod stops the task but not its supervisor, which uploads the log once the task has exited."""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from airflow.sdk.execution_time.supervisor import ActivitySubprocess

from plenum_airflow.task import stop

# The rest of the pod's 30 s is for reporting the task's state and uploading its log.
TASK_GRACE_SECONDS = 10


def exit_on_sigterm() -> None:
    """For the time before the task has started, in which there is nothing to keep."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))


def install() -> None:
    wait = ActivitySubprocess.wait
    monitor: Callable[[ActivitySubprocess], None] = ActivitySubprocess._monitor_subprocess

    def wait_through_eviction(self: ActivitySubprocess) -> int:
        _stop_on_sigterm(self.pid)
        return wait(self)

    def monitor_through_eviction(self: ActivitySubprocess) -> None:
        # Airflow 3.3 has just set a handler of its own, which only forwards the signal.
        _stop_on_sigterm(self.pid)
        try:
            monitor(self)
        finally:
            signal.alarm(0)

    ActivitySubprocess.wait = wait_through_eviction  # type: ignore[method-assign]
    ActivitySubprocess._monitor_subprocess = monitor_through_eviction  # type: ignore[method-assign]


def _stop_on_sigterm(task: int) -> None:
    def on_terminate(*_: object) -> None:
        if stop.cause() is stop.Cause.EVICTION:
            return
        stop.note(stop.Cause.EVICTION)
        with suppress(OSError):
            os.kill(task, signal.SIGTERM)
        # Airflow calls the operator's on_kill() but lets the task continue, so SIGKILL follows.
        signal.signal(signal.SIGALRM, lambda *_: stop.kill_tree(task))
        signal.alarm(TASK_GRACE_SECONDS)

    signal.signal(signal.SIGTERM, on_terminate)
