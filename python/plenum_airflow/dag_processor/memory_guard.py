"""Kills the largest parser just before the container runs out of memory. Under cgroup v2, the kernel would kill all."""

import signal
import time
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

import psutil

from plenum_airflow import exits, memory

# A process fills a few GB a second at most.
POLL_SECONDS = 0.02

_started: SimpleQueue[int] = SimpleQueue()
_killed: set[int] = set()


def watch(pid: int) -> None:
    if memory.limit():
        _started.put(pid)


def verdict_on(pid: int) -> str | None:
    """How that process ended, if the guard killed it. It answers once."""
    if pid not in _killed:
        return None
    _killed.remove(pid)
    return exits.out_of_memory(memory.limit_as_quantity())


def start() -> None:
    if limit := memory.limit():
        Thread(target=_guard, args=[limit * memory.GUARDED_SHARE], name="memory-guard", daemon=True).start()


def _guard(ceiling: float) -> None:
    parsers: list[psutil.Process] = []
    while True:
        with suppress(psutil.Error):
            while not parsers or not _started.empty():
                parsers.append(psutil.Process(_started.get()))
            if memory.unreclaimable() > ceiling:
                _kill_largest(parsers)
        time.sleep(POLL_SECONDS)
        parsers = [parser for parser in parsers if parser.is_running()]


def _kill_largest(parsers: list[psutil.Process]) -> None:
    trees = {parser: [parser, *parser.children(recursive=True)] for parser in parsers}
    largest = max(trees, key=lambda parser: sum(process.memory_info().rss for process in trees[parser]))
    _killed.add(largest.pid)
    for process in trees[largest]:
        process.send_signal(signal.SIGKILL)
    # Its memory takes a moment to come back, in which another must not be taken for the cause.
    while largest.is_running() and largest.status() != psutil.STATUS_ZOMBIE:
        time.sleep(POLL_SECONDS)
