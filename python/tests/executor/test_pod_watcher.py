from datetime import datetime, timedelta, timezone
from queue import Queue
from types import SimpleNamespace

import pytest
from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator

from plenum_airflow.executor import pod_ends
from plenum_airflow.executor.pod_watcher import INTERRUPTED, PodWatcher

NOTHING = "nothing"
SUCCEEDED = None


def reported(status, *, event="MODIFIED", deleted=False):
    annotations = {"dag_id": "hello", "task_id": "greet", "run_id": "manual", "try_number": "1"}
    metadata = {"labels": {}, "deletionTimestamp": "2026-01-01T00:00:00Z" if deleted else None}
    raw = {"metadata": metadata, "status": status}
    config = SimpleNamespace(worker_pod_pending_fatal_container_state_reasons=["ErrImagePull", "InvalidImageName"])
    queue = Queue()
    change = {"type": event, "object": PodGenerator.deserialize_model_dict(raw), "raw_object": raw}
    PodWatcher("team", queue, "0", "7", config).process_status("pod", "team", status["phase"], annotations, "1", change)
    return NOTHING if queue.empty() else queue.get().state


def waiting(reason, minutes):
    container = {"name": "base", "image": "a", "imageID": "", "ready": False, "restartCount": 0}
    return {
        "phase": "Pending",
        "startTime": (datetime.now(timezone.utc) - timedelta(minutes=minutes)).isoformat(),
        "containerStatuses": [{**container, "state": {"waiting": {"reason": reason}}}],
    }


@pytest.mark.parametrize(
    ("reason", "minutes", "state"),
    [
        ("ErrImagePull", 1, NOTHING),
        ("ErrImagePull", 3, "failed"),
        ("InvalidImageName", 0, "failed"),
        ("ContainerCreating", 9, NOTHING),
    ],
)
def test_a_pull_may_fail_briefly(reason, minutes, state):
    assert reported(waiting(reason, minutes)) == state


@pytest.mark.parametrize(
    ("status", "how", "state"),
    [
        ({"phase": "Failed"}, {}, "failed"),
        ({"phase": "Failed", "reason": "Evicted"}, {}, INTERRUPTED),
        ({"phase": "Failed"}, {"deleted": True}, INTERRUPTED),
        ({"phase": "Pending"}, {"deleted": True, "event": "DELETED"}, INTERRUPTED),
        ({"phase": "Running"}, {"deleted": True, "event": "DELETED"}, INTERRUPTED),
        # It may yet begin its task, so the task must not get another pod.
        ({"phase": "Running"}, {"deleted": True}, NOTHING),
        ({"phase": "Succeeded"}, {"deleted": True, "event": "DELETED"}, SUCCEEDED),
        ({"phase": "Pending"}, {"event": "DELETED"}, "adopted"),
    ],
)
def test_an_evicted_or_deleted_pod_is_interrupted_not_failed(status, how, state):
    assert reported(status, **how) == state


def container(name, exit_code=None, **details):
    state = {"running": {}} if exit_code is None else {"terminated": {"exitCode": exit_code, **details}}
    return {"name": name, "image": "a", "imageID": "", "ready": False, "restartCount": 0, "state": state}


@pytest.mark.parametrize(
    ("containers", "state"),
    [
        ([container("base", 0), container("proxy")], SUCCEEDED),
        ([container("base", 1), container("proxy")], "failed"),
        ([container("base"), container("proxy", 1)], NOTHING),
    ],
)
def test_a_task_ends_with_its_base_container(containers, state):
    assert reported({"phase": "Running", "containerStatuses": containers}) == state


def test_a_sidecar_that_fails_later_does_not_fail_the_task():
    assert reported({"phase": "Failed", "containerStatuses": [container("base", 0), container("proxy", 1)]}) is None


@pytest.mark.parametrize(
    ("status", "cause"),
    [
        ({"containerStatuses": [container("base", 137, reason="OOMKilled")]}, "memory limit of 600Mi"),
        ({"containerStatuses": [container("base", 139)]}, "container was killed by SIGSEGV."),
        ({"containerStatuses": [container("base", 70, message="The task died so.")]}, "The task died so."),
        ({"containerStatuses": [container("base", 1, message="a\nBad eyJa.b.c\n")]}, "exited with code 1. Bad ***"),
        ({"initContainerStatuses": [container("fetch", 2)]}, "init container fetch exited with code 2."),
        ({"reason": "Evicted", "message": "Low on disk."}, "Evicted: Low on disk."),
    ],
)
def test_a_failed_pod_has_a_cause(status, cause):
    spec = {"containers": [{"name": "base", "resources": {"limits": {"memory": "600Mi"}}}]}
    assert cause in pod_ends.cause_of(
        PodGenerator.deserialize_model_dict({"metadata": {}, "spec": spec, "status": status})
    )
