"""The start-up work that all tasks share, which a warm pod does in advance. None of it runs DAG code."""

import logging
import os
import shutil
import signal
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, cast
from urllib.error import HTTPError

from airflow.configuration import conf
from airflow.dag_processing.bundles.base import get_bundle_versions_base_folder
from airflow.providers_manager import ProvidersManager
from airflow.sdk.api.client import Client

from plenum_airflow.bundle import snapshots

log = logging.getLogger(__name__)

IMPORT_SECONDS = 120
MODULES = (
    "airflow.sdk.execution_time.task_runner",
    "airflow.sdk.definitions.asset.metadata",
    "airflow.sdk.definitions.connection",
    "airflow.sdk.definitions.decorators",
    "airflow.sdk.execution_time.macros",
    "airflow.sdk.execution_time.secrets",
    "airflow.sdk._shared.logging",
    "airflow.sdk.serde",
    "airflow.executors.base_executor",
    "airflow.timetables.trigger",
    "airflow.version",
    "cryptography.hazmat.backends.openssl.backend",
    "jinja2.ext",
    "setproctitle",
    "airflow.providers.standard.decorators.bash",
    "airflow.providers.standard.decorators.python",
    "airflow.providers.standard.operators.empty",
)


def try_step(step: Callable[[], None]) -> None:
    """Ignores a failure: the task will repeat the step, and the error belongs in its log."""
    try:
        step()
    except Exception as error:
        log.debug("Skipped %s: %s", step.__name__, error)


def import_modules() -> None:
    for module in MODULES:
        # Another Airflow version may lack one.
        with suppress(ImportError):
            import_module(module)


def import_users_modules() -> None:
    """The operator finds the failures in the pod's log: see src/airflow/executors/warm/preload.ts."""
    signal.signal(signal.SIGALRM, _give_up)
    for module in filter(None, os.environ["PLENUM_PRELOAD"].split(",")):
        signal.alarm(IMPORT_SECONDS)
        try:
            import_module(module)
        except (Exception, SystemExit) as error:
            print(f"Could not preload {module}. {type(error).__name__}: {' '.join(str(error).split())}", flush=True)
        finally:
            signal.alarm(0)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)


def _give_up(*_: object) -> None:
    raise TimeoutError(f"It took over {IMPORT_SECONDS} s.")


def find_decorators() -> None:
    ProvidersManager().initialize_providers_taskflow_decorator()


def read_certificates() -> None:
    """The first client builds a TLS context, which later ones share. This one makes no request."""
    Client(base_url="http://localhost", token="").close()


def sync_snapshots() -> None:
    for bundle in cast(list[dict[str, Any]], conf.getjson("dag_processor", "dag_bundle_config_list")):
        # A source may have no snapshot yet. Any other failure would only repeat for the rest.
        with suppress(HTTPError):
            _sync_snapshot(bundle["name"])


def _sync_snapshot(bundle: str) -> None:
    versions = get_bundle_versions_base_folder(bundle)
    # Short, because a task that arrives meanwhile waits.
    current = versions / snapshots.current_version(bundle, timeout=0.5)
    snapshots.download(bundle, current.name, current)
    for folder in versions.iterdir():
        if folder != current:
            shutil.rmtree(folder)


IMPORTING_STEPS = (import_modules, find_decorators, read_certificates)
STEPS = (*IMPORTING_STEPS, sync_snapshots, import_users_modules)
