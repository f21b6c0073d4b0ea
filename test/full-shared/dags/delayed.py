"""Each task makes one kind of write through the API server."""

from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
from airflow.sdk import DAG, Variable, task

with DAG("delayed", schedule=None, is_paused_upon_creation=False):

    @task
    def renders(text):
        return text

    @task
    def returns():
        return "returned"

    @task
    def lists():
        return [1]

    @task
    def mapped(item):
        return item

    @task
    def sets(run_id=None):
        Variable.set(f"delayed-{run_id}", "set")

    renders("{{ run_id }}")
    returns()
    mapped.expand(item=lists())
    sets()
    child = {"trigger_dag_id": "delayed_child", "logical_date": "{{ dag_run.run_after }}"}
    triggers = TriggerDagRunOperator(task_id="triggers", trigger_run_id="{{ run_id }}", **child)
    triggers >> TriggerDagRunOperator(
        task_id="same_date", trigger_run_id="other", skip_when_already_exists=True, **child
    )

with DAG("delayed_child", schedule=None, is_paused_upon_creation=True):
    returns()
