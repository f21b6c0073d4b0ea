from pathlib import Path

import pytest
from airflow import settings
from airflow.callbacks.callback_requests import DagCallbackRequest
from airflow.callbacks.database_callback_sink import DatabaseCallbackSink
from airflow.dag_processing.manager import DagFileInfo
from airflow.models import import_all_models
from airflow.models.base import Base
from sqlalchemy import create_engine
from sqlalchemy.orm import sessionmaker

from plenum_airflow.dag_processor.callback_backlog import Backlog


@pytest.fixture(autouse=True)
def database(monkeypatch):
    import_all_models()
    engine = create_engine("sqlite://")
    Base.metadata.create_all(engine)
    monkeypatch.setattr(settings, "Session", sessionmaker(engine))


def send(*runs, bundle="dags"):
    """A run's first letter is its file's name."""
    for run in runs:
        where = {"filepath": f"{run[0]}.py", "bundle_name": bundle, "bundle_version": "v1"}
        DatabaseCallbackSink().send(DagCallbackRequest(dag_id="demo", run_id=run, **where))


def take(backlog, count, busy=(), bundle="dags"):
    files = {DagFileInfo(rel_path=Path(name), bundle_name=bundle, bundle_version="v1") for name in busy}
    return [request.run_id for request in backlog.take(count, bundles={bundle}, busy=files)]


def test_what_one_processor_could_not_start_is_left_for_the_next():
    send("a1", "a2", "b1", "c1")
    assert take(Backlog(), 0) == []
    assert take(Backlog(), 2) == ["a1", "b1"]
    assert take(Backlog(), 9) == ["a2", "c1"]
    assert take(Backlog(), 9) == []


def test_a_busy_file_holds_up_only_its_own_callbacks_and_they_keep_their_order():
    backlog = Backlog()
    send(*(f"a{number}" for number in range(50)), "b1")
    assert take(backlog, 1, busy=["a.py"]) == ["b1"]
    assert take(backlog, 1, busy=["a.py"]) == []
    assert [take(backlog, 2) for _ in range(50)] == [[f"a{number}"] for number in range(50)]


def test_the_callbacks_of_another_bundle_stay():
    send("a1", bundle="other")
    assert take(Backlog(), 1) == []
    assert take(Backlog(), 1, bundle="other") == ["a1"]
