import os

from airflow.executors.executor_loader import ExecutorLoader
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

NAME = os.environ["CONFORMANCE_EXECUTOR"]

with DAG("named_executor"):
    BashOperator(task_id="by_name", bash_command="true", executor=NAME)
    BashOperator(task_id="by_path", bash_command="true", executor=ExecutorLoader.executors[NAME])
