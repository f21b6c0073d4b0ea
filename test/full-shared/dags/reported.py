"""Tasks whose success Airflow has already stored when they report their end, as after a lost answer."""

from datetime import datetime, timezone

from airflow.sdk import dag, task
from airflow.sdk.execution_time import task_runner
from airflow.sdk.execution_time.comms import SucceedTask


def report_success():
    task_runner.SUPERVISOR_COMMS.send(
        SucceedTask(end_date=datetime.now(timezone.utc), task_outlets=[], outlet_events=[])
    )


@dag(is_paused_upon_creation=False)
def repeated():
    @task(on_success_callback=lambda _: print("the callback ran"))
    def work():
        report_success()

    work()


@dag(is_paused_upon_creation=False)
def refused():
    @task
    def work():
        report_success()
        raise RuntimeError("too late to fail")

    work()


repeated()
refused()
