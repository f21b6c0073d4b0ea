"""Waits for a Task in the triggerer. It never cancels one, so a restart is harmless; `abandoned_tasks` does that."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import aclosing, suppress
from typing import TYPE_CHECKING, Any

from airflow.triggers.base import BaseTrigger, TriggerEvent

from plenum_airflow.queue.client import QueueError, Task, TaskQueue, open_queue, state_of
from plenum_airflow.queue.output import Bookmark, split_lines, text_of, weight_of

if TYPE_CHECKING:
    from airflow.sdk.types import Logger

# The triggerer takes in 4 KiB of log for each round of its queries. A backlog would block every trigger, and what is
# left of it when a trigger ends is dropped. So all triggers share this pace, and the worker shows what they didn't.
LIVE_BYTES_PER_SECOND = 8 * 1024
LAST_LINES_SECONDS = 1


class TaskTrigger(BaseTrigger):
    """Fires when the Task has finished or is gone, or at `deadline`, in seconds since the epoch."""

    def __init__(self, name: str, deadline: float | None = None) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.name = name
        self.deadline = deadline

    def serialize(self) -> tuple[str, dict[str, Any]]:
        return "plenum_airflow.triggers.TaskTrigger", {"name": self.name, "deadline": self.deadline}

    async def run(self) -> AsyncIterator[TriggerEvent]:
        seconds = None if self.deadline is None else self.deadline - time.time()
        async with open_queue() as queue, aclosing(_Commentary(queue, self.log)) as commentary:
            await queue.wait(self.name, seconds=seconds, on_change=commentary.follow)
            await commentary.catch_up()
        # Lets the triggerer take in the last lines.
        await asyncio.sleep(LAST_LINES_SECONDS)
        shown = {str(attempt): list(bookmark) for attempt, bookmark in commentary.shown.items()}
        yield TriggerEvent({"name": self.name, "shown": shown})


class _Pace:
    def __init__(self) -> None:
        self._free_at = 0.0

    async def admit(self, weight: int) -> None:
        now = time.monotonic()
        turn = max(self._free_at, now)
        self._free_at = turn + weight / LIVE_BYTES_PER_SECOND
        await asyncio.sleep(turn - now)


_pace = _Pace()


class _Commentary:
    """
    Logs a Task's changes of state and its output.

    After a restart it begins again at the first line, because what a triggerer has logged goes with its pod.
    """

    def __init__(self, queue: TaskQueue, log: "Logger") -> None:
        self.shown: dict[int, Bookmark] = {}
        self._queue = queue
        self._log = log
        self._standing: tuple[str | None, str | None] = (None, None)
        self._relay: asyncio.Task[None] | None = None

    def follow(self, task: Task) -> None:
        # A line that the triggerer's log level drops must not count as shown.
        if not self._log.isEnabledFor(logging.INFO):
            return
        status = task.get("status", {})
        standing = (state_of(task), status.get("reason"))
        if standing != self._standing:
            self._standing = standing
            self._log.info("The Task is %s: %s", state_of(task), status.get("message"))
        if state_of(task) == "Running" and status["attempts"] not in self.shown:
            if self._relay:
                self._relay.cancel()
            self.shown[status["attempts"]] = Bookmark()
            self._relay = asyncio.create_task(self._keep_relaying(status["pod"], status["attempts"]))

    async def catch_up(self) -> None:
        if self._relay:
            await asyncio.wait([self._relay], timeout=LAST_LINES_SECONDS)

    async def aclose(self) -> None:
        if self._relay:
            self._relay.cancel()
            await asyncio.wait([self._relay])

    async def _keep_relaying(self, pod: str, attempt: int) -> None:
        while True:
            with suppress(QueueError):
                if not await self._relay_new_lines(pod, attempt):
                    return
            if self._standing[0] != "Running":
                return
            # The container has ended, which the Task will soon say; or else a proxy has hung up.
            await asyncio.sleep(5)

    async def _relay_new_lines(self, pod: str, attempt: int) -> bool:
        """False if the log no longer begins as it did. Only the stored one can then show what comes next."""
        place = Bookmark()
        async with aclosing(self._queue.pod_log(pod, follow=True)) as log:
            async for line in split_lines(log, finished=False):
                shown = self.shown[attempt]
                if place != shown and place.lines >= shown.lines:
                    return False
                if place == shown:
                    await _pace.admit(weight_of(line))
                    self._log.info("%s", text_of(line))
                    self.shown[attempt] = place.after(line)
                place = place.after(line)
        return True
