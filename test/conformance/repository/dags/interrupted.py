"""Tasks that die or are stopped. Under Celery, those that harm their worker have one to themselves."""

import os
import signal
import time
from datetime import timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, BaseOperator, Variable, task
from edition import EDITION
from kubernetes.client import models as k
from witness import callbacks, segfault, started, wait_at_gate

ALL = callbacks("success", "failure", "retry")


class Polite(BaseOperator):
    """Returns when it is told to stop, as many operators do."""

    stopping = False

    def execute(self, context):
        print("MARK waiting", flush=True)
        os.kill(os.getpid(), signal.SIGTERM)
        while not self.stopping:
            time.sleep(0.2)

    def on_kill(self):
        self.stopping = True


for name in ("cleared", "marked_failed", "marked_success"):
    with DAG(name, default_args={"retry_delay": timedelta(seconds=1)}):

        @task
        def wait(dag=None):
            wait_at_gate(dag.dag_id)
            return "finished"

        wait() >> EmptyOperator(task_id="after")

with DAG("commit_in_mid_run"):

    @task
    def before():
        wait_at_gate("commit_in_mid_run")
        return EDITION

    @task
    def after():
        return EDITION

    before() >> after()

with DAG("sigterm"):
    Polite(task_id="work", **ALL) >> EmptyOperator(task_id="publish")

with DAG("evicted"):

    @task(queue="fragile", retries=1, retry_delay=timedelta(seconds=1), **ALL)
    def work(ti=None):
        if ti.try_number == 1:
            wait_at_gate("evicted")

    work()

with DAG("out_of_memory"):
    limited = k.V1Container(name="base", resources=k.V1ResourceRequirements(limits={"memory": "600Mi"}))

    @task(queue="fragile", executor_config={"pod_override": k.V1Pod(spec=k.V1PodSpec(containers=[limited]))}, **ALL)
    def grow():
        print("MARK before", flush=True)
        time.sleep(1)
        return len([b"x" * 50_000_000 + bytes([i]) for i in range(60)])

    grow()

with DAG("segfault"):

    @task(retries=1, retry_delay=timedelta(seconds=1), email="segfault+mail@example.com", **ALL)
    def crash():
        print("MARK before", flush=True)
        segfault()

    crash()

with DAG("killed_with_supervisor"):

    @task(queue="fragile", email="killed_with_supervisor+mail@example.com", **ALL)
    def die():
        print("MARK before", flush=True)
        # The supervisor has written that line by the time that it answers a second request.
        for _ in range(2):
            Variable.get("absent", None)
        os.kill(os.getppid(), signal.SIGKILL)
        os.kill(os.getpid(), signal.SIGKILL)

    die()

with DAG("vanished"):

    @task(queue="fragile", **ALL)
    def freeze():
        # The supervisor then gets no last word, as on a node that loses power.
        os.kill(os.getppid(), signal.SIGSTOP)
        started("vanished")
        time.sleep(3600)

    freeze()

with DAG("big_log"):

    @task
    def talk():
        for line in range(250 * 125):
            print(line, "row " * 2000)
        print("MARK end")

    talk()
