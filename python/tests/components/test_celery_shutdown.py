import subprocess
import sys

from paths import PYTHON_ROOT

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
