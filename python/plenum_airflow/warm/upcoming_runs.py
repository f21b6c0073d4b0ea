"""Reads what a forecast needs from Airflow's database: the runs under way, and those that are about to be created."""

import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from graphlib import TopologicalSorter
from typing import Any

from airflow.models import DagModel, DagRun, TaskInstance
from airflow.models.dagbag import DBDagBag
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from plenum_airflow.executor.task_template import shapes_pod
from plenum_airflow.warm.forecast import HORIZON_SECONDS, Instance, Outline, Step

# More than these fill any pool.
MAX_RUNS = 200
OUTLINE_SECONDS = 60

Run = dict[str, list[Instance]]


class UpcomingRuns:
    def __init__(self) -> None:
        self._outlines: dict[str, tuple[float, Outline | None]] = {}

    def read(self, session: Session) -> Iterator[tuple[Outline, Run, float]]:
        """Each with the seconds until it starts."""
        now = datetime.now(timezone.utc)
        self._outlines = {dag: each for dag, each in self._outlines.items() if each[0] > time.monotonic()}
        for dag_id, run, starts_in in (*_running(session, now), *_due(session, now)):
            if dag_id not in self._outlines:
                self._outlines[dag_id] = (time.monotonic() + OUTLINE_SECONDS, _outline(session, dag_id))
            if outline := self._outlines[dag_id][1]:
                yield outline, run, starts_in


def _running(session: Session, now: datetime) -> Iterator[tuple[str, Run, float]]:
    ti = TaskInstance
    runs = (
        select(DagRun.dag_id, DagRun.run_id)
        .join(DagModel, DagModel.dag_id == DagRun.dag_id)
        .where(DagRun.state == "running", ~DagModel.is_paused)
        .order_by(DagRun.id.desc())
        .limit(MAX_RUNS)
        .subquery()
    )
    rows = select(ti.dag_id, ti.run_id, ti.task_id, ti.state, ti.start_date, ti.updated_at).join(
        runs, (runs.c.dag_id == ti.dag_id) & (runs.c.run_id == ti.run_id)
    )
    found: dict[tuple[str, str], Run] = defaultdict(lambda: defaultdict(list))
    for dag_id, run_id, task_id, state, started, updated in session.execute(rows):
        elapsed = (now - started).total_seconds() if started and state == "running" else 0
        found[dag_id, run_id][task_id].append(Instance(state, elapsed, (now - (updated or now)).total_seconds()))
    return ((dag_id, run, 0) for (dag_id, _), run in found.items())


def _due(session: Session, now: datetime) -> Iterator[tuple[str, Run, float]]:
    when = DagModel.next_dagrun_create_after
    soon = when.between(now, now + timedelta(seconds=HORIZON_SECONDS))
    rows = select(DagModel.dag_id, when).where(soon, ~DagModel.is_paused, ~DagModel.is_stale).limit(MAX_RUNS)
    return ((dag_id, {}, (due - now).total_seconds()) for dag_id, due in session.execute(rows))


def _outline(session: Session, dag_id: str) -> Outline | None:
    """Of the newest version, which is near enough for a run of an older one."""
    dag: Any = DBDagBag(load_op_links=False).get_latest_version_of_dag(dag_id, session=session)
    if not dag:
        return None
    last_success = (
        select(DagRun.run_id).filter_by(dag_id=dag_id, state="success").order_by(DagRun.id.desc()).limit(1)
    ).scalar_subquery()
    durations = (
        select(TaskInstance.task_id, func.max(TaskInstance.duration))
        .where(TaskInstance.dag_id == dag_id, TaskInstance.run_id == last_success)
        .group_by(TaskInstance.task_id)
    )
    seconds = {row[0]: row[1] for row in session.execute(durations)}
    upstream = {task.task_id: frozenset(task.upstream_task_ids) for task in dag.tasks}
    steps = {
        task_id: Step(_queue_of(dag.task_dict[task_id]), upstream[task_id], seconds.get(task_id))
        for task_id in TopologicalSorter(upstream).static_order()
    }
    return Outline(steps, dag.max_active_tasks)


def _queue_of(task: Any) -> str | None:
    needs_no_pod = task.inherits_from_empty_operator and not task.outlets
    return None if needs_no_pod or shapes_pod(task.executor_config) else str(task.queue)
