"""DAGs for the chart's upgrade test. The previous release parses them too, so they use nothing that it lacks."""

import socket
import time

from airflow.sdk import Connection, Variable, dag, task

from plenum_airflow.operators import TaskOperator

EDITION = "first"


@task
def report():
    return {
        "edition": EDITION,
        "password": Connection.get("warehouse").password,
        "variable": Variable.get("motto"),
    }


@task
def wait(run_id=None):
    print(f"waiting in {socket.gethostname()}")
    deadline = time.monotonic() + 3600
    while not Variable.get(f"open-{run_id}", default=None) and time.monotonic() < deadline:
        time.sleep(2)


@dag(is_paused_upon_creation=False, description=EDITION)
def reporting():
    report()


@dag(is_paused_upon_creation=False)
def gated():
    wait() >> report()


@dag(is_paused_upon_creation=False)
def deferring():
    script = "trap exit TERM; seq 1 20; until [ -e /shared/open ]; do sleep 0.2; done; seq 21 40"
    TaskOperator(task_id="work", container={"image": "plenum.local/toolbox", "command": ["sh", "-c", script]})


reporting()
gated()
deferring()
