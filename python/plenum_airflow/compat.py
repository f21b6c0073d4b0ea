"""Airflow APIs that have moved since 3.1. They are imported by name, because mypy sees only that version."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

from airflow.exceptions import AirflowException


def _import_first(*modules: str) -> Any:
    return import_module(next(name for name in modules if find_spec(name)))


def supervise_task(**options: Any) -> None:
    supervisor = _import_first("airflow.sdk.execution_time.supervisor")
    getattr(supervisor, "supervise_task", supervisor.supervise)(**options)


def task_listeners() -> Any:
    return _import_first("airflow.sdk.listener", "airflow.listeners.listener").get_listener_manager()


def forget_plugins_if_any_failed() -> None:
    manager = _import_first("airflow.sdk.plugins_manager", "airflow.plugins_manager")
    if load := getattr(manager, "_get_plugins", None):
        _, errors = load()
        if errors:
            load.cache_clear()
    elif manager.import_errors:
        manager.plugins = None
        manager.loaded_plugins.clear()
        manager.import_errors.clear()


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
