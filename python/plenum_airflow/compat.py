"""Airflow APIs that have moved since 3.1. They are imported by name, because mypy sees only that version."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from airflow.exceptions import AirflowException


def _import_first(*modules: str) -> Any:
    return import_module(next(name for name in modules if find_spec(name)))


def supervise(workload: Any, *, server: str) -> None:
    if run := getattr(_import_first("airflow.executors.base_executor").BaseExecutor, "run_workload", None):
        run(workload, server=server, subprocess_logs_to_stdout=True)
        return
    fields = {name: getattr(workload, name) for name in ("ti", "dag_rel_path", "bundle_info", "token", "log_path")}
    supervisor = _import_first("airflow.sdk.execution_time.supervisor")
    supervisor.supervise(**fields, server=server, subprocess_logs_to_stdout=True)


def dagbag() -> Any:
    return _import_first("airflow.dag_processing.dagbag", "airflow.models.dagbag")


def executor_of(scheduler: Any) -> Any:
    return getattr(scheduler, "executor", None) or scheduler.job.executor


def celery_results(executor: Any) -> Any:
    return executor.workloads if hasattr(executor, "workloads") else executor.tasks


def task_listeners() -> Any:
    """The module that makes their manager."""
    return _import_first("airflow.sdk.listener", "airflow.listeners.listener")


def forget_plugins_if_any_failed() -> None:
    """Their listeners go too, since the manager takes those only as it is made."""
    manager = _import_first("airflow.sdk.plugins_manager", "airflow.plugins_manager")
    if load := getattr(manager, "_get_plugins", None):
        _, errors = load()
        if errors:
            load.cache_clear()
            task_listeners().get_listener_manager.cache_clear()
    elif manager.import_errors:
        manager.plugins = None
        manager.loaded_plugins.clear()
        manager.import_errors.clear()
        task_listeners()._listener_manager = None


def policy_manager() -> Any:
    settings = _import_first("airflow.settings")
    getter = getattr(settings, "get_policy_plugin_manager", None)
    return getter() if getter else settings.POLICY_PLUGIN_MANAGER


def bundle_version(digest: str) -> Any:
    wrapper = getattr(_import_first("airflow.dag_processing.bundles.base"), "BundleVersion", None)
    return wrapper(version=digest) if wrapper else digest


# Later versions have these in the SDK, and the old import path puts a deprecation warning in every task's log.
_sdk_exceptions = _import_first("airflow.sdk.exceptions")
_exceptions = (
    _sdk_exceptions if hasattr(_sdk_exceptions, "AirflowFailException") else _import_first("airflow.exceptions")
)
AirflowFailException: type[AirflowException] = _exceptions.AirflowFailException
AirflowTaskTimeout: type[BaseException] = _exceptions.AirflowTaskTimeout
