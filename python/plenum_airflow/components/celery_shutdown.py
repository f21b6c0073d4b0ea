"""
Ends a stopping worker that would otherwise stay for its whole grace period of hours.

Celery's warm shutdown can wait forever for a broker that has gone, as when a namespace is deleted. And the kubelet
ignores a grace period that is shortened after the pod was first deleted, which is how Plenum ends an overdue drain.
"""

import fcntl
import logging
import os
import socket
import tempfile
import threading
import time
from datetime import datetime, timezone
from functools import cache
from typing import Any, NoReturn
from urllib.parse import urlsplit

from celery.signals import task_postrun, task_prerun, worker_shutting_down

log = logging.getLogger(__name__)

POLL_SECONDS = 5
# Celery gets this long after the last task to store its result and exit by itself.
IDLE_SECONDS = 30


class RunningTasks:
    """Each pool process holds a shared lock while it runs a task. Celery's own count stops when its main loop does."""

    def __init__(self) -> None:
        self._file, path = tempfile.mkstemp()
        os.unlink(path)
        task_prerun.connect(lambda **_: fcntl.lockf(self._file, fcntl.LOCK_SH), weak=False)
        task_postrun.connect(lambda **_: fcntl.lockf(self._file, fcntl.LOCK_UN), weak=False)

    def any(self) -> bool:
        try:
            fcntl.lockf(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        fcntl.lockf(self._file, fcntl.LOCK_UN)
        return False


def install() -> None:
    watcher = threading.Thread(target=_watch, args=[RunningTasks()], daemon=True)

    def start_once(**_: object) -> None:
        if not watcher.is_alive():
            watcher.start()

    worker_shutting_down.connect(start_once, weak=False)


def _watch(tasks: RunningTasks) -> None:
    if tasks.any():
        log.warning("Stopping once the running tasks have ended.")
    busy_at = time.monotonic()
    while True:
        time.sleep(POLL_SECONDS)
        if tasks.any():
            busy_at = time.monotonic()
            if _grace_period_is_over():
                _exit(1, "The pod's grace period is over. Ending the tasks that still run.")
        elif time.monotonic() - busy_at > IDLE_SECONDS:
            _exit(0, "No task is running, but Celery has not stopped. Exiting without it.")


@cache
def _kube_client() -> Any:
    # Imported late, because only a worker that stops in mid-task needs the client and its memory.
    from airflow.providers.cncf.kubernetes.kube_client import get_kube_client

    return get_kube_client()


def _grace_period_is_over() -> bool:
    try:
        name, namespace = os.environ["PLENUM_POD_NAME"], os.environ["PLENUM_POD_NAMESPACE"]
        deadline = _kube_client().read_namespaced_pod(name, namespace, _request_timeout=10).metadata.deletion_timestamp
    except Exception as error:
        # Tasks are never ended on a guess. The kubelet still enforces the first grace period.
        log.debug("Can't read this worker's pod: %s", error)
        return getattr(error, "status", None) in (401, 403) and not _api_server_exists()
    return deadline is not None and deadline <= datetime.now(timezone.utc)


def _api_server_exists() -> bool:
    """A cluster's deletion takes away both this Service and the worker's right to read its pod."""
    try:
        socket.getaddrinfo(urlsplit(os.environ["AIRFLOW__CORE__EXECUTION_API_SERVER_URL"]).hostname, None)
    except socket.gaierror:
        return False
    return True


def _exit(code: int, why: str) -> NoReturn:
    log.warning(why)
    # The container's other processes end with this one.
    os._exit(code)
