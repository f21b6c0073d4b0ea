"""Ends the scheduler's sleep at a signal or when a run is due, and has it sleep whenever no work is left."""

import math
import select
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

from airflow.jobs import scheduler_job_runner
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models import DagRun
from airflow.utils.session import create_session
from sqlalchemy import text

from plenum_airflow.wake_up import signals

# However many signals come, passes that find nothing to do begin at least this far apart.
MIN_PASS_SECONDS = 0.02
CALENDAR_SECONDS = 10
# A pass looks at one batch of runs, and a signal may be about any.
MAX_PASSES_FOR_SIGNAL = 5
_MAX_SIGNALS = 10_000
# By the database's clock, as the scheduler's own queries are.
_CALENDAR = text("""
    SELECT extract(epoch FROM least(
        (SELECT min(next_dagrun_create_after) FROM dag
         WHERE next_dagrun_create_after > now() AND NOT is_paused AND NOT is_stale),
        (SELECT min(run_after) FROM dag_run WHERE run_after > now() AND state IN ('queued', 'running'))
    ) - now()), (SELECT count(*) FROM dag_run WHERE state = 'running')
""")
_HAS_BACKLOG = text("""
    SELECT EXISTS (SELECT FROM task_instance WHERE state = 'scheduled')
        OR (SELECT count(*) FROM dag_run WHERE state IN ('queued', 'running')) > :batch
""")

# Called at the start of each pass that follows a signal.
listeners: list[Callable[[], None]] = []


def install() -> None:
    alarm = Alarm(_listen(), _read_calendar)
    schedule = SchedulerJobRunner._do_scheduling
    process_events = SchedulerJobRunner._process_executor_events

    def begin_and_schedule(self: SchedulerJobRunner, session: Any) -> int:
        alarm.begin_pass()
        return _if_backlog(schedule(self, session), session)

    def process_and_count(self: SchedulerJobRunner, executor: Any, session: Any) -> int:
        return _if_backlog(process_events(self, executor=executor, session=session), session)

    SchedulerJobRunner._do_scheduling = begin_and_schedule  # type: ignore[method-assign]
    SchedulerJobRunner._process_executor_events = process_and_count  # type: ignore[method-assign]
    vars(scheduler_job_runner)["time"] = SimpleNamespace(**vars(time) | {"sleep": alarm.sleep})


def _if_backlog(count: int, session: Any) -> int:
    """Airflow skips its sleep after a pass that counts anything. With no backlog, the next would find nothing."""
    return count if count and session.scalar(_HAS_BACKLOG, {"batch": DagRun.DEFAULT_DAGRUNS_TO_EXAMINE}) else 0


class Alarm:
    def __init__(self, inbox: socket.socket, read_calendar: Callable[[], tuple[float, int]]) -> None:
        """The calendar gives the seconds until the next run is due, and how many passes look at all runs."""
        self._inbox = inbox
        self._read_calendar = read_calendar
        self._passes = 1
        self._passes_since_signal = MAX_PASSES_FOR_SIGNAL
        self._pass_began = self._calendar_due = 0.0
        self._run_due = math.inf

    def begin_pass(self) -> None:
        """The pass will see all that was committed before now, so it answers every signal so far."""
        self._pass_began = time.monotonic()
        self._passes_since_signal += 1
        if self._take_signals() or self._run_due <= self._pass_began:
            self._passes_since_signal = 1
            self._calendar_due = 0
            for listener in listeners:
                listener()

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        # A time that has come during the pass is no longer in the calendar.
        if self._calendar_due <= time.monotonic() and not self._pass_began < self._run_due <= time.monotonic():
            due_in, self._passes = self._read_calendar()
            self._run_due = due_in + time.monotonic()
            self._calendar_due = time.monotonic() + CALENDAR_SECONDS
        if self._passes_since_signal < min(self._passes, MAX_PASSES_FOR_SIGNAL):
            return
        select.select([self._inbox], [], [], max(0, min(until, self._run_due) - time.monotonic()))
        time.sleep(max(0, min(until, self._pass_began + MIN_PASS_SECONDS) - time.monotonic()))

    def _take_signals(self) -> int:
        count = 0
        with suppress(BlockingIOError):
            while count < _MAX_SIGNALS:
                self._inbox.recv(1, socket.MSG_DONTWAIT)
                count += 1
        return count


def _listen() -> socket.socket:
    inbox = socket.socket(socket.AF_INET6 if socket.has_dualstack_ipv6() else socket.AF_INET, socket.SOCK_DGRAM)
    if inbox.family == socket.AF_INET6:
        inbox.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
    inbox.bind(("", signals.PORT))
    return inbox


def _read_calendar() -> tuple[float, int]:
    with create_session(scoped=False) as session:
        seconds, runs = session.execute(_CALENDAR).one()
    return math.inf if seconds is None else float(seconds), math.ceil(runs / DagRun.DEFAULT_DAGRUNS_TO_EXAMINE)
