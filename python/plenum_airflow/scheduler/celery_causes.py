"""The Celery executor reports that a workload failed, but not the error, which is in the result backend."""

from typing import Any

from airflow.providers.celery.executors.celery_executor import CeleryExecutor
from celery import states

from plenum_airflow import compat


def install() -> None:
    update = CeleryExecutor.update_task_state

    def update_with_cause(self: CeleryExecutor, key: Any, state: str, info: Any) -> None:
        if state == states.FAILURE and not info:
            try:
                info = _describe(compat.celery_results(self)[key].result)
            except Exception as error:
                self.log.warning("The cause of the failure of %s could not be read: %s", key, error)
        update(self, key, state, info)

    CeleryExecutor.update_task_state = update_with_cause  # type: ignore[method-assign]


def _describe(error: BaseException) -> str:
    # Celery makes up the class, if this process has not imported it.
    kind = type(error).__name__
    return str(error) if kind == "TaskDied" else f"The worker could not finish the task. {kind}: {error}"
