"""The names by which the package is reached from outside, which no import statement checks."""

import re
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pkgutil import resolve_name

import pytest
from paths import PYTHON_ROOT

from plenum_airflow.__main__ import ROLE_MODULES
from plenum_airflow.triggers import TaskTrigger

PACKAGE = PYTHON_ROOT / "plenum_airflow"


@pytest.mark.parametrize(
    "path",
    [
        # In users' DAG files, and in serialized DAGs.
        "plenum_airflow.operators.TaskOperator",
        # In the row of each deferred task's trigger.
        "plenum_airflow.triggers.TaskTrigger",
        # In Airflow's configuration. A task may name its executor, which Airflow then stores.
        "plenum_airflow.executor.PlenumExecutor",
        "plenum_airflow.bundle.SnapshotBundle",
    ],
)
def test_a_class_that_users_or_airflow_name_is_defined_at_its_path(path):
    found = resolve_name(path)
    assert f"{found.__module__}.{found.__qualname__}" == path


def test_a_trigger_that_an_earlier_release_stored_still_loads():
    stored = ("plenum_airflow.triggers.TaskTrigger", {"name": "work", "deadline": 1.5})
    assert TaskTrigger(**stored[1]).serialize() == stored


@pytest.mark.parametrize("role", ROLE_MODULES)
def test_each_role_has_a_main(role):
    assert callable(import_module(f"plenum_airflow.{ROLE_MODULES[role]}").main)


def test_each_dotted_path_in_a_string_resolves(monkeypatch):
    monkeypatch.setenv("AIRFLOW__DATABASE__SQL_ALCHEMY_CONN", "postgresql://127.0.0.1/airflow")
    sources = [*PACKAGE.rglob("*.py"), *(PYTHON_ROOT.parent / "src").rglob("*.ts")]
    quoted = re.compile(r"""["':](plenum_airflow(?:\.\w+)+)["']""")
    paths = {path for source in sources for path in quoted.findall(source.read_text())}
    assert {"plenum_airflow.executor.PlenumExecutor", "plenum_airflow.jobs.precompile"} <= paths
    for path in paths:
        resolve_name(path)


@pytest.mark.parametrize("method", ["ldap", "oidc"])
def test_each_login_method_has_the_module_that_fab_config_imports(method):
    assert find_spec(f"plenum_airflow.logins.{method}_login")


@pytest.mark.parametrize(
    ("module", "too_early"),
    [
        # The bytecode cache has not been restored yet.
        ("__main__", "airflow"),
        ("logs.relay", "airflow"),
        # These must open a port, set a variable or start a process first.
        ("warm.pod", "airflow"),
        ("reuse.pod", "airflow"),
        ("api_server.server", "airflow"),
        ("jobs.migration", "airflow"),
        ("logs.json_console", "airflow"),
        ("workarounds.no_proxy", "kubernetes"),
        # It would add seconds to every task.
        ("task.supervisor", "plenum_airflow.executor"),
    ],
)
def test_no_package_imports_ahead_of_its_modules(module, too_early):
    script = f"import sys, plenum_airflow.{module}; assert {too_early!r} not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=PYTHON_ROOT, check=True)
