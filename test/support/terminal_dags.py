"""What the CLI's commands for runs are tried on."""

import logging
import time

from airflow.sdk import DAG, PokeReturnValue, Variable, task

EDITION = "broken"


def wait_for(variable):
    deadline = time.monotonic() + 600
    while not Variable.get(variable, None) and time.monotonic() < deadline:
        time.sleep(0.5)


@task
def gated(run_id=None):
    print("before the gate")
    print("twice")
    print("twice")
    wait_for(f"open-{run_id}")
    print("after the gate")


with DAG("mendable", is_paused_upon_creation=False, description=EDITION):

    @task
    def load(ti=None):
        # Printed text takes another socket than the exception, and may be logged after it.
        logging.getLogger("airflow.task").info(
            f"try {ti.try_number} of the {EDITION} code \x1b[2J\x1b]0;title\x07résumé"
        )
        if EDITION == "broken":
            try:
                {}["price"]
            except KeyError as error:
                raise ValueError("the row has no price") from error

    @task
    def report():
        pass

    load() >> report()

with DAG("followed", is_paused_upon_creation=False):
    gated()

with DAG("mapped", is_paused_upon_creation=False):

    @task
    def each(word):
        print(f"the word is {word}")

    each.expand(word=["alpha", "beta"])

with DAG("mapped_later", is_paused_upon_creation=False):

    @task
    def words(run_id=None):
        wait_for(f"open-{run_id}")
        return ["one\u2028line", "two"]

    each.expand(word=words())

with DAG("configured", is_paused_upon_creation=False):

    @task
    def show(dag_run=None):
        print(dag_run.conf)

    show()

with DAG("rescheduled", is_paused_upon_creation=False):

    @task.sensor(mode="reschedule", poke_interval=1, pool="sensors")
    def poke():
        print("not yet")
        return PokeReturnValue(is_done=False)

    poke()

with DAG("pooled", is_paused_upon_creation=False):
    gated.override(pool="narrow")()

with DAG("one_run", is_paused_upon_creation=False, max_active_runs=1):
    gated()

with DAG("one_task", is_paused_upon_creation=False, max_active_tasks=1):
    gated.override(task_id="first")()
    gated.override(task_id="second")()

with DAG("one_instance", is_paused_upon_creation=False):
    gated.override(max_active_tis_per_dag=1)()
