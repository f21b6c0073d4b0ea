"""A task may name the KubernetesExecutor by its class path. Plenum's subclass answers only to the short name."""

from typing import Any

from airflow.executors.executor_loader import ExecutorLoader

from plenum_airflow import compat

SHORT_NAME = "KubernetesExecutor"


def install() -> None:
    dagbag = compat.dagbag()
    validate = dagbag._validate_executor_fields

    def shorten_and_validate(dag: Any, *args: Any, **options: Any) -> None:
        for task in dag.tasks:
            if task.executor == ExecutorLoader.executors[SHORT_NAME]:
                task.executor = SHORT_NAME
        validate(dag, *args, **options)

    dagbag._validate_executor_fields = shorten_and_validate
