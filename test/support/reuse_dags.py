"""DAGs for the tests of queues, reused pods and the pool's forecast."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

from airflow.sdk import DAG, Variable, chain, task


def wait_at_gate(run_id):
    deadline = time.monotonic() + 420
    while not Variable.get(f"open-{run_id}", default=None) and time.monotonic() < deadline:
        time.sleep(1)


@task
def report():
    seen = {"pod": socket.gethostname(), "kind": os.environ.get("KIND"), "preloaded": "colorsys" in sys.modules}
    seen["is_clean"] = not hasattr(sys, "left_by_a_task") and "LEFT_BY_A_TASK" not in os.environ
    sys.left_by_a_task = os.environ["LEFT_BY_A_TASK"] = "yes"
    return seen


@task
def hold(run_id=None, ti=None):
    print(f"{ti.task_id} waits in {socket.gethostname()}")
    wait_at_gate(run_id)


@task
def crash():
    os.kill(os.getpid(), 9)


@task
def grow():
    return len([b"x" * 20_000_000 + bytes([i]) for i in range(200)])


@task
def abandon_process():
    detached = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.Popen(["sleep", "600"], start_new_session=True, env={"PATH": os.environ["PATH"]}, **detached).pid


@task
def is_alive(pid):
    deadline = time.monotonic() + 60
    while Path(f"/proc/{pid}").exists() and time.monotonic() < deadline:
        time.sleep(0.1)
    return Path(f"/proc/{pid}").exists()


def named(name):
    return DAG(name, is_paused_upon_creation=False)


with named("queues"):
    for queue in ("heavy", "unserved"):
        report.override(task_id=queue, queue=queue)()

with named("in_a_row"):
    chain(*[report.override(task_id=f"step_{number}", queue="shared")() for number in range(4)])

with named("neighbours"):
    for name in ("left", "right"):
        hold.override(task_id=name, queue="shared")()

for dying in (crash, grow):
    with named(dying.function.__name__):
        dying.override(queue="shared")()

with named("leftovers"):
    is_alive.override(queue="shared")(abandon_process.override(queue="shared")())

with named("fan_out"):
    hold() >> [report.override(task_id=f"child_{number}")() for number in range(5)]
