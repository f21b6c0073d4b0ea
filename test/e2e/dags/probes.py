"""DAGs that report where they ran and with which code."""

import socket
import time
from datetime import timedelta
from pathlib import Path

from airflow.providers.standard.sensors.time_delta import WaitSensor
from airflow.sdk import Variable, dag, task
from lib.helpers import EDITION


def pod_and_code():
    query = (Path(__file__).parent / "sql" / "q.sql").read_text().strip()
    return {"pod": socket.gethostname(), "edition": EDITION, "query": query}


@dag(schedule=None, is_paused_upon_creation=False, description=EDITION)
def single():
    @task
    def look():
        print(f"looking at edition {EDITION}")
        return pod_and_code()

    look()


@dag(schedule=None, is_paused_upon_creation=False)
def gated():
    @task
    def wait(run_id=None):
        print(f"waiting in {socket.gethostname()}")
        deadline = time.monotonic() + 420
        while not Variable.get(f"open-{run_id}", default=None) and time.monotonic() < deadline:
            time.sleep(2)
        return pod_and_code()

    @task
    def after():
        return pod_and_code()

    wait() >> after()


@dag(schedule=None, is_paused_upon_creation=False)
def deferred():
    WaitSensor(task_id="sleep", time_to_wait=timedelta(seconds=5), deferrable=True)


single()
gated()
deferred()
