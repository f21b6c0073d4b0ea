from datetime import timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.sensors.time_delta import WaitSensor
from airflow.sdk import DAG, Asset, chain, task


@task
def work():
    pass


with DAG("producer", is_paused_upon_creation=False):
    chain(
        work.override(task_id="first")(),
        EmptyOperator(task_id="nothing"),
        WaitSensor(task_id="deferred", time_to_wait=timedelta(seconds=8), deferrable=True),
        work.override(task_id="last", outlets=[Asset("made")])(),
    )

with DAG("consumer", schedule=Asset("made"), is_paused_upon_creation=False):
    work()

with DAG("ticking", schedule="* * * * * */7", is_paused_upon_creation=True):
    EmptyOperator(task_id="nothing")
