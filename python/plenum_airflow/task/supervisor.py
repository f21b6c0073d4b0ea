"""Runs one task. Unlike Airflow's own entry point, it never logs the token, and an eviction doesn't lose the log."""

import atexit
import gc
import os
import sys
from typing import Any, NoReturn

from airflow.configuration import conf
from airflow.executors.workloads import ExecuteTask
from airflow.sdk.execution_time.supervisor import ActivitySubprocess
from airflow.sdk.log import configure_logging
from airflow.settings import dispose_orm

from plenum_airflow import compat
from plenum_airflow.task import final_state, pod_operator
from plenum_airflow.task.eviction import Eviction
from plenum_airflow.task.task_pod import WORKLOAD_VARIABLE


def main() -> None:
    prepare_to_fork()
    run(os.environ.pop(WORKLOAD_VARIABLE))


def prepare_to_fork() -> None:
    dispose_orm(do_log=False)
    configure_logging(output=sys.stdout.buffer, json_output=True)
    load_plugins()
    # A collection in the task's process would touch, and so copy, every page that it shares with this one.
    gc.freeze()
    gc.enable()


def load_plugins() -> None:
    pod_operator.listen()
    # A plugin that reads a Variable as it loads can do so only inside a task, which then loads them again.
    compat.forget_plugins_if_any_failed()


def run(serialized: str) -> NoReturn:
    workload = ExecuteTask.model_validate_json(serialized)
    eviction = Eviction()
    _shorten_wait_after_sockets_close()
    final_state.install()
    compat.supervise_task(
        ti=workload.ti,
        dag_rel_path=workload.dag_rel_path,
        bundle_info=workload.bundle_info,
        token=workload.token,
        server=conf.get("core", "execution_api_server_url"),
        log_path=workload.log_path,
        subprocess_logs_to_stdout=True,
    )
    # A failed pod is how the scheduler learns at once that the task needs a retry.
    _exit_without_teardown(143 if eviction.began else 0)


def _shorten_wait_after_sockets_close() -> None:
    """A task closes its sockets just before it exits. A supervisor that polls in between would sleep for 5 s."""
    service = ActivitySubprocess._service_subprocess

    def service_briefly(self: ActivitySubprocess, max_wait_time: float, **options: Any) -> Any:
        return service(self, max_wait_time if self._open_sockets else min(max_wait_time, 0.05), **options)

    ActivitySubprocess._service_subprocess = service_briefly  # type: ignore[assignment, method-assign]


def _exit_without_teardown(code: int) -> NoReturn:
    """Log handlers get to flush. Freeing Airflow's modules one by one would only take CPU from the next task."""
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(code)
