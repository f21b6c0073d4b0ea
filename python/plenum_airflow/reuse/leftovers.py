"""Kills the processes that a task leaves behind, as the end of a pod of its own would."""

import ctypes
import time
from collections.abc import Collection
from contextlib import suppress

import psutil

from plenum_airflow.reuse.fork import Fork
from plenum_airflow.task import stop

NOTE_SECONDS = 1
_PR_SET_CHILD_SUBREAPER = 36


class Leftovers:
    def __init__(self) -> None:
        # From now on, a descendant that loses its parent becomes this process's child.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self._own = set(psutil.Process().children())
        self._note_due = 0.0

    def watch(self, running: Collection[Fork]) -> None:
        if time.monotonic() >= self._note_due:
            self._note_due = time.monotonic() + NOTE_SECONDS
            for fork in running:
                fork.note_sessions()

    def kill(self, ended: Fork, running: Collection[Fork]) -> None:
        """An orphan whose task isn't known is spared for as long as a running one could have started it."""
        supervisors = {fork.pid for fork in running}
        for child in set(psutil.Process().children()) - self._own:
            with suppress(OSError, psutil.Error):
                if child.pid in supervisors:
                    continue
                if ended.has_started(child) or all(child.create_time() < fork.started_at for fork in running):
                    stop.kill_tree(child.pid)
