from datetime import datetime, timezone
from uuid import uuid4

import httpx
import pytest
from airflow.sdk.api.client import Client, ServerResponseError
from airflow.sdk.execution_time.supervisor import ActivitySubprocess

from plenum_airflow.task import final_state

NOW = datetime.now(timezone.utc)


@pytest.fixture
def install(monkeypatch):
    """Undoes the patches after the test."""
    monkeypatch.setattr(Client, "patch", Client.patch)
    for name in ("update_task_state_if_needed", "_upload_logs"):
        monkeypatch.setattr(ActivitySubprocess, name, getattr(ActivitySubprocess, name))
    return final_state.install


def answering(status, detail):
    transport = httpx.MockTransport(lambda _: httpx.Response(status, json={"detail": detail}))
    return Client(base_url="http://127.0.0.1/execution/", token="token", transport=transport).task_instances


def already(state):
    return {"reason": "invalid_state", "message": "TI was not in the running state", "previous_state": state}


def test_only_the_state_that_is_stored_may_be_repeated(install):
    install()
    tasks = answering(409, already("failed"))
    tasks.finish(uuid4(), "failed", NOW, None)
    with pytest.raises(ServerResponseError):
        tasks.succeed(uuid4(), NOW, [], [], None)


@pytest.mark.parametrize(("status", "detail"), [(404, already("failed")), (409, "Conflict")])
def test_other_refusals_stand(install, status, detail):
    install()
    with pytest.raises(ServerResponseError):
        answering(status, detail).finish(uuid4(), "failed", NOW, None)


def test_a_task_that_runs_elsewhere_may_not_start(install):
    install()
    with pytest.raises(Exception, match=r"Server returned error|already running"):
        answering(409, already("running")).start(uuid4(), 1, NOW)


def test_a_failed_report_is_raised_once_after_one_upload(install, monkeypatch):
    uploads = []
    monkeypatch.setattr(ActivitySubprocess, "update_task_state_if_needed", lambda _: 1 / 0)
    monkeypatch.setattr(ActivitySubprocess, "_upload_logs", uploads.append)
    install()
    ActivitySubprocess.update_task_state_if_needed("first")
    with pytest.raises(ZeroDivisionError):
        ActivitySubprocess._upload_logs("first")
    ActivitySubprocess._upload_logs("next")
    assert uploads == ["first", "next"]
