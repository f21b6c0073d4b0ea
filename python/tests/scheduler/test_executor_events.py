"""A late event comes only in a race, which no DAG can force. These give Airflow's own scheduler such an event."""

from types import SimpleNamespace

import pytest
from airflow.executors.base_executor import BaseExecutor
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models import import_all_models
from airflow.models.base import Base
from airflow.models.dagrun import DagRun
from airflow.models.log import Log
from airflow.models.taskinstance import TaskInstance
from airflow.models.taskinstancekey import TaskInstanceKey
from airflow.sdk import timezone
from airflow.utils.state import TaskInstanceState
from sqlalchemy import create_engine, insert, select
from sqlalchemy.orm import Session

from plenum_airflow.scheduler import executor_events

KEY = TaskInstanceKey("waiting", "sensor", "manual", 1, -1)


@pytest.fixture
def session():
    import_all_models()
    engine = create_engine("sqlite://")
    Base.metadata.create_all(engine)
    with Session(engine) as session:
        run = {"dag_id": KEY.dag_id, "run_id": KEY.run_id, "run_type": "manual", "run_after": timezone.utcnow()}
        session.execute(insert(DagRun).values(**run, log_template_id=1))
        yield session


def executor_reporting(session, state, outcome, cause=None):
    row = {**KEY._asdict(), "state": state, "pool": "default_pool", "queued_by_job_id": 7, "priority_weight": 1}
    session.execute(insert(TaskInstance).values(**row, max_tries=0))
    executor = BaseExecutor()
    executor.event_buffer[KEY] = (outcome, cause)
    return executor


def audit_log(session):
    return [tuple(row) for row in session.execute(select(Log.event, Log.extra))]


@pytest.mark.parametrize(("is_screened", "events"), [(False, ["state mismatch"]), (True, [])])
def test_the_end_of_a_poke_is_no_mismatch_for_a_task_that_is_scheduled_again(session, monkeypatch, is_screened, events):
    monkeypatch.setattr(TaskInstance, "set_state", lambda *_: None)
    executor = executor_reporting(session, "scheduled", TaskInstanceState.SUCCESS)
    if is_screened:
        executor_events.screen(executor, 7, session)
    no_dags = SimpleNamespace(get_dag_for_run=lambda **_: None)
    SchedulerJobRunner.process_executor_events(executor, 7, no_dags, session)
    assert [event for event, _ in audit_log(session)] == events


@pytest.mark.parametrize(("state", "entries"), [("running", [("task died", "Why.")]), ("failed", [])])
def test_a_failure_is_a_death_only_if_the_try_did_not_report_its_own_end(session, state, entries):
    executor = executor_reporting(session, state, TaskInstanceState.FAILED, "Why.")
    executor_events.screen(executor, 7, session)
    assert (audit_log(session), list(executor.event_buffer)) == (entries, [KEY])
