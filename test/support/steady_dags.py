"""A long task beside a chain of short ones. Each execution leaves a Variable of its own, so none can go unnoticed."""

import time
import uuid
from datetime import timedelta

from airflow.sdk import Variable, chain, dag, task


def record_execution(run_id, ti):
    Variable.set(f"ran {run_id} {ti.task_id} {uuid.uuid4()}", "yes")


@task
def hold(run_id=None, ti=None):
    record_execution(run_id, ti)
    deadline = time.monotonic() + 600
    while not Variable.get(f"open-{run_id}", default=None) and time.monotonic() < deadline:
        time.sleep(2)
    print("held to the end")


@task
def step(run_id=None, ti=None):
    record_execution(run_id, ti)
    time.sleep(2)


for name, retries in {"steady": 0, "retrying": 1}.items():
    arguments = {"retries": retries, "retry_delay": timedelta(seconds=1)}

    @dag(dag_id=name, is_paused_upon_creation=False, default_args=arguments)
    def work():
        hold()
        chain(*[step.override(task_id=f"step{number}")() for number in range(3)])

    work()
