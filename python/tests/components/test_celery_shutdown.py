import socket
import subprocess
import sys
from unittest import mock

import pytest
from kubernetes.client import ApiException
from paths import PYTHON_ROOT

from plenum_airflow.components import celery_shutdown

# A worker whose main loop never ends, as when it waits for a lost broker. Its one task runs until stdin closes.
STUCK_WORKER = """
import os, sys, threading
from celery import signals
from plenum_airflow.components import celery_shutdown

celery_shutdown.POLL_SECONDS, celery_shutdown.IDLE_SECONDS = 0.01, 0
checks = iter(range(20, -1, -1))

def grace_period_is_over():
    if next(checks, None) == 0:
        print("still waiting", flush=True)
    return False

celery_shutdown._grace_period_is_over = grace_period_is_over
celery_shutdown.install()
started, start = os.pipe()
if os.fork() == 0:
    signals.task_prerun.send(sender=None)
    os.write(start, b".")
    sys.stdin.read()
    signals.task_postrun.send(sender=None)
    # A pool process outlives its task.
    os.close(start)
    os.read(started, 1)
    os._exit(0)
os.read(started, 1)
signals.worker_shutting_down.send(sender=None)
threading.Event().wait(60)
sys.exit("never stopped")
"""


def test_a_stuck_worker_exits_but_only_after_its_task():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", STUCK_WORKER], cwd=PYTHON_ROOT, text=True, **pipes) as worker:
        assert worker.stdout.readline() == "still waiting\n"
        _, log = worker.communicate()
    assert worker.returncode == 0
    assert "Exiting without it" in log


@pytest.mark.parametrize(
    ("status", "lookup_error", "is_over"),
    [(401, socket.gaierror, True), (403, socket.gaierror, True), (401, None, False), (503, socket.gaierror, False)],
)
def test_a_worker_that_cant_read_its_pod_ends_only_if_its_cluster_is_gone(monkeypatch, status, lookup_error, is_over):
    for name in ("PLENUM_POD_NAME", "PLENUM_POD_NAMESPACE"):
        monkeypatch.setenv(name, "a")
    monkeypatch.setenv("AIRFLOW__CORE__EXECUTION_API_SERVER_URL", "http://demo-api-server:8080/execution/")
    monkeypatch.setattr(celery_shutdown, "_kube_client", mock.Mock(side_effect=ApiException(status)))
    monkeypatch.setattr(socket, "getaddrinfo", mock.Mock(side_effect=lookup_error))
    assert celery_shutdown._grace_period_is_over() is is_over
