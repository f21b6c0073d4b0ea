import hashlib
import time
from datetime import timedelta

from airflow.exceptions import AirflowFailException, AirflowSkipException
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Param, task, task_group
from witness import callbacks, note

with DAG("retries", default_args={"retries": 1, "retry_delay": timedelta(seconds=1)}):

    @task(**callbacks("execute", "retry", "success", "failure"))
    def second_time(ti=None):
        print(f"MARK try {ti.try_number}")
        if ti.try_number == 1:
            raise ValueError("not yet")
        return "done"

    @task(**callbacks("retry", "failure"))
    def hopeless():
        raise AirflowFailException("no retry helps")

    second_time(), hopeless()

with DAG("task_timeout"):
    BashOperator(
        task_id="slow", bash_command="sleep 600", execution_timeout=timedelta(seconds=2), **callbacks("failure")
    )

with DAG("trigger_rules"):

    @task(trigger_rule="all_done", **callbacks("skipped", "success"))
    def skips():
        raise AirflowSkipException

    upstream = [EmptyOperator(task_id="succeeds"), skips(), BashOperator(task_id="fails", bash_command="false")]
    # A rule may be decided by whichever ends first, so the order is fixed.
    upstream[0] >> upstream[2] >> upstream[1]
    for rule in ("all_success", "all_failed", "all_done", "one_failed", "one_success", "none_failed", "none_skipped"):
        upstream >> EmptyOperator(task_id=rule, trigger_rule=rule)

with DAG("branching"):

    @task.branch
    def choose():
        return "left"

    @task.short_circuit(trigger_rule="none_failed_min_one_success")
    def join():
        return False

    (
        choose()
        >> [EmptyOperator(task_id="left"), EmptyOperator(task_id="right")]
        >> join()
        >> EmptyOperator(task_id="cut")
    )

with DAG("mapping"):

    @task
    def numbers():
        return [1, 2]

    @task
    def double(number):
        return number * 2

    @task
    def total(doubled):
        return sum(doubled)

    total(double.expand(number=numbers()))
    double.override(task_id="none").expand(number=[])

with DAG("groups"):

    @task_group
    def outer(word):
        @task_group
        def inner():
            @task
            def shout(text):
                return text.upper()

            shout(word) >> EmptyOperator(task_id="after")

        inner()

    outer.expand(word=["a", "b"])

with DAG("setup_teardown"):
    setup = EmptyOperator(task_id="setup")
    teardown = BashOperator(task_id="teardown", bash_command="echo MARK tidied").as_teardown(setups=setup)
    setup >> BashOperator(task_id="work", bash_command="false") >> teardown

with DAG("templates", params={"greeting": Param("hello", type="string"), "times": Param(2, type="integer")}):
    BashOperator(task_id="from_file", bash_command="jobs/greet.sh", env={"TIMES": "{{ params.times }}"})

with DAG("big_xcom"):

    @task
    def push(ti=None):
        ti.xcom_push("big", "0123456789" * 5_000_000)

    @task
    def pull(ti=None):
        big = ti.xcom_pull("push", key="big")
        return [len(big), hashlib.sha256(big.encode()).hexdigest()]

    push() >> pull()

with DAG("mails"):
    BashOperator(task_id="fails", bash_command="false", email="mails@example.com", email_on_failure=True)


def slow_note(context):
    time.sleep(2)  # As a mail server might.
    note(context["dag"].dag_id, f"run {context['run_id'].split('-')[0]}")


for name in ("dag_callbacks", "callbacks_and_commits", "callbacks_and_restart", "callbacks_and_kill"):
    with DAG(name, on_success_callback=slow_note):
        EmptyOperator(task_id="nothing")

with DAG("listeners"):
    BashOperator(task_id="heard", bash_command="true")

with DAG("продажи"):

    @task(task_id="загрузить_数据")
    def load(run_id=None):
        print("MARK готово")
        return run_id.split("-")[0]

    load()
