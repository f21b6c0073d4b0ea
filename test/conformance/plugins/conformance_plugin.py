import sys

from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin
from conformance_witness import note


async def note_later(to, **_):
    note(to, "missed")


def heard(subject, event):
    if subject.dag_id == "listeners":
        note("listeners", event)


@hookimpl
def on_task_instance_running(previous_state, task_instance):
    heard(task_instance, "task running")


@hookimpl
def on_task_instance_success(previous_state, task_instance):
    heard(task_instance, "task success")


@hookimpl
def on_dag_run_success(dag_run, msg):
    heard(dag_run, "run success")


class Conformance(AirflowPlugin):
    name = "conformance"
    listeners = (sys.modules[__name__],)
