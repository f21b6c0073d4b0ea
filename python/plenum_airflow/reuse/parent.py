"""A reused pod's main loop. It runs no DAG code and has no thread, so each task is forked from the same clean state."""

import json
import os
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from airflow.dag_processing.bundles.base import get_bundle_versions_base_folder

from plenum_airflow.bundle import snapshots
from plenum_airflow.reuse.fork import Fork
from plenum_airflow.reuse.leftovers import Leftovers
from plenum_airflow.reuse.memory_guard import MemoryGuard
from plenum_airflow.reuse.protocol import Reply, Request
from plenum_airflow.wake_up import signals
from plenum_airflow.warm import handover

BUSY_POLL_SECONDS = 0.05
IDLE_POLL_SECONDS = 1
# With no task left, and no word from a scheduler for this long, the pod exits.
ABANDONED_SECONDS = 60
# How long a retiring pod waits for the scheduler to collect its last results.
FAREWELL_SECONDS = 3


class Parent:
    def __init__(self, pod_uid: str, listener: socket.socket, is_claimed: Callable[[], bool]) -> None:
        self._receiver = handover.Receiver(pod_uid, listener, self._answer)
        self._is_claimed = is_claimed
        self._guard = MemoryGuard()
        self._leftovers = Leftovers()
        self._forks: dict[str, Fork] = {}
        self._seen: set[str] = set()
        self._is_retiring = self._is_stopping = self._wants_signals = self._has_said_farewell = False
        self._scheduler: str | None = None
        self._heard_at = self._worked_at = time.monotonic()

    def serve(self) -> set[str]:
        """Returns the causes of the deaths that no scheduler has collected."""
        signal.signal(signal.SIGTERM, lambda *_: self._stop())
        while not self._is_done():
            # One fork at a time, so that a request never waits for many.
            pause: float = 0 if self._start_next() else IDLE_POLL_SECONDS
            if running := self._running().values():
                pause = min(pause, BUSY_POLL_SECONDS, self._guard.check(running))
                self._leftovers.watch(running)
            self._receiver.wait(pause)
            self._reap()
        return {cause for fork in self._forks.values() if (cause := fork.report["cause"])}

    def _answer(self, message: str, connection: socket.socket) -> None:
        request: Request = json.loads(message)
        for launch in request.get("forget", []):
            self._forks.pop(launch, None)
        for launch, workload in request.get("start", {}).items():
            if launch not in self._seen and not self._is_retiring:
                self._seen.add(launch)
                self._forks[launch] = Fork(workload)
        self._is_retiring |= request.get("retire", False)
        self._wants_signals = request.get("is_waiting", False)
        self._heard_at = time.monotonic()
        self._reap()
        self._has_said_farewell = self._is_retiring
        reply = Reply(
            launches={launch: fork.report for launch, fork in self._forks.items()}, is_retiring=self._is_retiring
        )
        with suppress(OSError):
            self._scheduler = connection.getpeername()[0]
            connection.settimeout(1)
            connection.sendall(json.dumps(reply).encode())

    def _running(self) -> dict[int, Fork]:
        return {fork.pid: fork for fork in self._forks.values() if fork.pid and not fork.report["has_ended"]}

    def _start_next(self) -> bool:
        for fork in self._forks.values():
            if fork.pid or fork.report["has_ended"]:
                continue
            if self._is_stopping:
                fork.end("The task's pod was deleted or evicted.")
                continue
            _prune_snapshots(fork, [fork, *self._running().values()])
            fork.start(self._receiver.close)
            return True
        return False

    def _reap(self) -> None:
        # Any child, because orphans come to this process.
        with suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                running = self._running()
                if fork := running.pop(ended[0], None):
                    fork.exited(os.waitstatus_to_exitcode(ended[1]))
                    self._leftovers.kill(fork, running.values())
                    self._is_retiring |= not running and self._guard.is_cluttered()
                    if self._scheduler and (fork.report["cause"] or self._wants_signals or self._is_retiring):
                        signals.wake(self._scheduler)

    def _stop(self) -> None:
        """Each supervisor then stops its task, as in a pod of its own."""
        self._is_retiring = self._is_stopping = True
        self._worked_at = time.monotonic()
        for pid in self._running():
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)

    def _is_done(self) -> bool:
        now = time.monotonic()
        reports = [fork.report for fork in self._forks.values()]
        if not all(report["has_ended"] for report in reports):
            self._worked_at = now
            return False
        if not (self._scheduler or self._is_claimed()):
            self._heard_at = now
        # A death's cause is kept for the scheduler that will adopt its task.
        if self._is_stopping or (self._is_retiring and not any(report["cause"] for report in reports)):
            is_awaited = bool(reports or (self._scheduler and not self._has_said_farewell))
            return not is_awaited or now > self._worked_at + FAREWELL_SECONDS
        return now > max(self._heard_at, self._worked_at) + ABANDONED_SECONDS


def _prune_snapshots(starting: Fork, in_use: list[Fork]) -> None:
    bundle = starting.workload.bundle_info
    versions = get_bundle_versions_base_folder(bundle.name)
    if bundle.version and versions.is_dir() and not (versions / bundle.version).exists():
        snapshots.prune(versions, keep={versions / str(fork.workload.bundle_info.version) for fork in in_use})
