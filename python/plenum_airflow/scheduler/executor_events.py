"""Looks at what the executor reports before the scheduler does: it drops what is stale, and records why a try died."""

from typing import Any

from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models.log import Log
from airflow.models.taskinstance import TaskInstance
from airflow.models.taskinstancekey import TaskInstanceKey
from airflow.utils.state import TaskInstanceState as State
from sqlalchemy import select
from sqlalchemy.orm import Session

from plenum_airflow.logs.deaths import DEATH_EVENT

# The try has let go of its worker, and goes on later under the same key. The end of that stint is not the try's end.
_BETWEEN_STINTS = {State.SCHEDULED, State.DEFERRED, State.UP_FOR_RESCHEDULE, "awaiting_input"}
_AT_WORK = {State.QUEUED, State.RUNNING}


def install() -> None:
    process = SchedulerJobRunner._process_executor_events

    def screen_and_process(self: SchedulerJobRunner, executor: Any, session: Session) -> int:
        screen(executor, self.job.id, session)
        return process(self, executor=executor, session=session)

    SchedulerJobRunner._process_executor_events = screen_and_process  # type: ignore[method-assign]


def screen(executor: Any, job_id: Any, session: Session) -> None:
    events = executor.event_buffer
    ends = [
        key
        for key, (state, _) in events.items()
        if isinstance(key, TaskInstanceKey) and state in (State.SUCCESS, State.FAILED)
    ]
    if (wanted := TaskInstance.filter_for_tis(ends)) is None:
        return
    ti = TaskInstance
    columns = (ti.dag_id, ti.task_id, ti.run_id, ti.try_number, ti.map_index, ti.state, ti.queued_by_job_id)
    for *ids, state, queued_by in session.execute(select(*columns).where(wanted)):
        if (key := TaskInstanceKey(*ids)) not in ends:
            continue
        outcome, cause = events[key]
        if state in _BETWEEN_STINTS:
            del events[key]
        elif outcome == State.FAILED and cause and state in _AT_WORK and queued_by == job_id:
            session.add(Log(event=DEATH_EVENT, task_instance=key, extra=str(cause)))
