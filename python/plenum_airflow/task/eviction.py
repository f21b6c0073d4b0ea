import os
import signal
import sys
from contextlib import suppress

import psutil

# The rest of the pod's 30 s is for reporting the task's state and uploading its log.
TASK_GRACE_SECONDS = 10


class Eviction:
    """On SIGTERM, stops the task's processes but not their supervisor, which uploads the log once they have exited."""

    def __init__(self, grace_seconds: float = TASK_GRACE_SECONDS) -> None:
        self.began = False
        self._grace_seconds = grace_seconds
        self._task_started = False
        os.register_at_fork(after_in_parent=self._on_fork)
        signal.signal(signal.SIGTERM, self._on_terminate)

    def _on_fork(self) -> None:
        self._task_started = True

    def _on_terminate(self, *_: object) -> None:
        if not self._task_started:
            sys.exit(128 + signal.SIGTERM)
        if self.began:
            return
        self.began = True
        # On SIGTERM Airflow calls the operator's on_kill() but lets the task continue, so SIGKILL follows.
        _signal_children(signal.SIGTERM, recursive=False)
        signal.signal(signal.SIGALRM, lambda *_: _signal_children(signal.SIGKILL, recursive=True))
        signal.setitimer(signal.ITIMER_REAL, self._grace_seconds)


def _signal_children(number: signal.Signals, *, recursive: bool) -> None:
    for child in psutil.Process().children(recursive=recursive):
        with suppress(psutil.NoSuchProcess):
            child.send_signal(number)
