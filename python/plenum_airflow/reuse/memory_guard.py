"""Kills the largest task just before the pod runs out of memory. Under cgroup v2, the kernel would kill all."""

import time
from collections.abc import Collection
from contextlib import suppress

import psutil

from plenum_airflow import memory
from plenum_airflow.reuse.fork import Fork

# A process fills a few GB a second at most.
BYTES_PER_SECOND = 4 * 2**30
SHORTEST_POLL_SECONDS = 0.01
# A killed task's memory takes a moment to come back, in which another must not be taken for the cause.
RELEASE_SECONDS = 2


class MemoryGuard:
    def __init__(self) -> None:
        self._ceiling = (memory.limit() or float("inf")) * memory.GUARDED_SHARE
        self._when_new = memory.unreclaimable()
        self._resting_until = 0.0

    def is_cluttered(self) -> bool:
        """For a pod with no task. Files that tasks have left in a volume in memory would get the next one killed."""
        return memory.unreclaimable() > self._when_new + (self._ceiling - self._when_new) / 2

    def check(self, running: Collection[Fork]) -> float:
        """Returns the seconds after which it must check again."""
        if (headroom := self._ceiling - memory.unreclaimable()) >= 0:
            self._resting_until = 0
        elif time.monotonic() >= self._resting_until:
            max(running, key=_size).kill_for_memory()
            self._resting_until = time.monotonic() + RELEASE_SECONDS
        return max(SHORTEST_POLL_SECONDS, headroom / BYTES_PER_SECOND)


def _size(fork: Fork) -> int:
    total = 0
    for process in fork.processes():
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total
