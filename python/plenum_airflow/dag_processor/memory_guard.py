"""Kills the largest parser just before the container runs out of memory. Under cgroup v2, the kernel would kill all."""

import signal
import time
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue
from threading import Thread

import psutil

from plenum_airflow import memory

# A process fills a few GB a second at most.
POLL_SECONDS = 0.02

_started: SimpleQueue[int] = SimpleQueue()


def watch(pid: int) -> None:
    if memory.limit():
        _started.put(pid)


def start(on_kill: Callable[[int], None]) -> None:
    if limit := memory.limit():
        Thread(target=_guard, args=[limit * memory.GUARDED_SHARE, on_kill], name="memory-guard", daemon=True).start()


def _guard(ceiling: float, on_kill: Callable[[int], None]) -> None:
    parsers: list[psutil.Process] = []
    while True:
        with suppress(psutil.Error):
            while not parsers or not _started.empty():
                parsers.append(psutil.Process(_started.get()))
            if memory.unreclaimable() > ceiling:
                _kill_largest(parsers, on_kill)
        time.sleep(POLL_SECONDS)
        parsers = [parser for parser in parsers if parser.is_running()]


def _kill_largest(parsers: list[psutil.Process], on_kill: Callable[[int], None]) -> None:
    trees = {parser: [parser, *parser.children(recursive=True)] for parser in parsers}
    largest = max(trees, key=lambda parser: sum(process.memory_info().rss for process in trees[parser]))
    on_kill(largest.pid)
    for process in trees[largest]:
        process.send_signal(signal.SIGKILL)
    # Its memory takes a moment to come back, in which another must not be taken for the cause.
    while largest.is_running() and largest.status() != psutil.STATUS_ZOMBIE:
        time.sleep(POLL_SECONDS)
