"""As dags_folder.py, for a callback that runs through the executor, which loads no DAG."""

from importlib import import_module
from typing import Any

from plenum_airflow.bundle import dags_folder


def install() -> None:
    supervisor: Any = import_module("airflow.sdk.execution_time.callback_supervisor")
    execute = supervisor.execute_callback

    def enter_and_execute(*, bundle_path: str | None, **options: Any) -> Any:
        dags_folder.enter(bundle_path)
        return execute(bundle_path=bundle_path, **options)

    supervisor.execute_callback = enter_and_execute
