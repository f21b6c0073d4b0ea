from datetime import datetime, timedelta, timezone
from queue import Queue
from types import SimpleNamespace

import pytest
from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator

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
