"""Signals after each transaction that may have given the scheduler work, whichever of Airflow's routes made it."""

import os
import re
from collections.abc import Callable
from typing import Any

from sqlalchemy import event
from sqlalchemy.engine import Engine
from sqlalchemy.pool import Pool

from plenum_airflow.wake_up import signals

_NEW_WORK = re.compile(r"INSERT INTO (dag_run|asset_dag_run_queue|asset_partition_dag_run)\b")
_CHANGE = re.compile(r"UPDATE (task_instance|dag_run|dag) SET ((?!\bWHERE\b).)*\b(state|is_paused)=", re.DOTALL)
_MARK = "plenum_wakes"


def install() -> None:
    if host := os.environ.get("PLENUM_SCHEDULERS"):
        listen(Engine, Pool, signals.Schedulers(host).wake, {"running"})
    else:
        # A scheduler wakes itself, after a pass that has skipped tasks or ended a run.
        listen(Engine, Pool, signals.wake, {"scheduled", "queued", "running"})


def listen(engine: Any, pool: Any, wake: Callable[[], None], quiet_states: set[str]) -> None:
    @event.listens_for(engine, "after_cursor_execute")
    def mark(connection: Any, cursor: Any, statement: str, _: Any, context: Any, __: bool) -> None:
        if cursor.rowcount != 0 and _gives_work(statement, context, quiet_states):
            connection.info[_MARK] = True

    # A session gives its connection back once it has committed. The engine's own `commit` event comes before that.
    @event.listens_for(pool, "checkin")
    def signal(_: Any, record: Any) -> None:
        if record.info.pop(_MARK, False):
            wake()


def _gives_work(statement: str, context: Any, quiet_states: set[str]) -> bool:
    if _CHANGE.match(statement):
        states = (row.get("state") for row in getattr(context, "compiled_parameters", [{}]))
        return any(getattr(state, "value", state) not in quiet_states for state in states)
    return bool(_NEW_WORK.match(statement))
