from datetime import timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.providers.standard.operators.hitl import ApprovalOperator
from airflow.providers.standard.sensors.time_delta import WaitSensor
from airflow.sdk import DAG, task
from witness import callbacks, note

with DAG("sensors"):
    pokes = []

    @task.sensor(poke_interval=1)
    def poking():
        pokes.append(None)
        print(f"MARK poke {len(pokes)}")
        return len(pokes) == 2

    @task.sensor(mode="reschedule", poke_interval=1, **callbacks("success", "failure"))
    def rescheduling(task_reschedule_count=None):
        print(f"MARK poke {task_reschedule_count}")
        return task_reschedule_count >= 3

    poking(), rescheduling()
    WaitSensor(task_id="deferring", time_to_wait=timedelta(seconds=1), deferrable=True, **callbacks("success"))

with DAG(
    "run_timeout", dagrun_timeout=timedelta(seconds=5), on_failure_callback=lambda _: note("run_timeout", "failure")
):
    # A pool with no slots keeps the task from starting.
    EmptyOperator(task_id="never", pool="closed", **callbacks("execute"))

with DAG("human"):
    ApprovalOperator(task_id="ask", subject="Go on?") >> EmptyOperator(task_id="approved")
