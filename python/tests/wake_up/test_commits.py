"""Airflow's own models, so that these see the SQL that its routes make."""

import pytest
from airflow.models import import_all_models
from airflow.models.base import Base
from airflow.models.dagrun import DagRun
from airflow.models.taskinstance import TaskInstance
from airflow.sdk import timezone
from sqlalchemy import create_engine, func, insert, select, update
from sqlalchemy.orm import Session

from plenum_airflow.wake_up import commits

RUN = {"dag_id": "etl", "run_id": "manual"}


@pytest.fixture
def database(tmp_path):
    import_all_models()
    engine, other = (create_engine(f"sqlite:///{tmp_path}/airflow.db") for _ in range(2))
    Base.metadata.create_all(engine)
    with Session(engine) as session:
        task = {"task_id": "load", "pool": "default_pool", "priority_weight": 1, "max_tries": 0, "state": "queued"}
        session.execute(insert(TaskInstance).values(**RUN, **task))
        session.commit()
        seen_at_each_signal = []

        def look():
            with Session(other) as scheduler:
                runs = scheduler.scalar(select(func.count(DagRun.id)))
                seen_at_each_signal.append((runs, scheduler.scalar(select(TaskInstance.state))))

        commits.listen(engine, engine.pool, look, {"running"})
        yield session, seen_at_each_signal


def test_one_signal_follows_the_commit_of_all_changes(database):
    session, seen = database
    session.execute(insert(DagRun).values(**RUN, run_type="manual", run_after=timezone.utcnow(), log_template_id=1))
    session.execute(update(TaskInstance).values(state="success"))
    assert seen == []
    session.commit()
    assert seen == [(1, "success")]


@pytest.mark.parametrize(
    "statement",
    [
        update(TaskInstance).values(state="running"),
        update(TaskInstance).where(TaskInstance.state == "queued").values(last_heartbeat_at=timezone.utcnow()),
        update(TaskInstance).where(TaskInstance.state == "deferred").values(state="scheduled"),
        select(TaskInstance.state),
    ],
    ids=["a start", "a heartbeat", "a change of no row", "a read"],
)
def test_what_gives_no_work_wakes_nobody(database, statement):
    session, seen = database
    session.execute(statement)
    session.commit()
    assert seen == []
