"""Imports Airflow for a task's pod, without work that few tasks need. All is put back before any DAG code runs."""

import os
import sys
from contextlib import ExitStack
from functools import partial
from importlib import import_module, reload
from types import ModuleType
from typing import Any

import yaml
from jsonschema import Draft7Validator

from plenum_airflow.logs import quick_upload

_USES_LIBCST = "airflow.sdk.definitions._internal.decorators"


def import_airflow() -> None:
    with ExitStack() as undo:
        # Airflow reads its list of metrics with the parser that is written in Python.
        _replace(undo, yaml, "safe_load", partial(yaml.load, Loader=getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
        # Each provider's description of itself, which every component has checked already.
        _replace(undo, Draft7Validator, "validate", lambda *_: None)
        if "libcst" not in sys.modules:
            sys.modules["libcst"] = _LateLibcst("libcst")
            undo.callback(_LateLibcst.withdraw)
        # With this on, Airflow imports the provider.
        if quick_upload.is_possible():
            os.environ["AIRFLOW__LOGGING__REMOTE_LOGGING"] = "False"
            undo.callback(os.environ.update, AIRFLOW__LOGGING__REMOTE_LOGGING="True")
        import_module("airflow.sdk.execution_time.task_runner")


def _replace(undo: ExitStack, owner: object, name: str, value: object) -> None:
    undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


class _LateLibcst(ModuleType):
    """Only tasks that run in another Python use this parser. Until one does, Airflow needs just a base class of it."""

    CSTTransformer = object

    @classmethod
    def withdraw(cls) -> None:
        if isinstance(sys.modules.get("libcst"), cls):
            del sys.modules["libcst"]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        self.withdraw()
        # In place, so that the function which has asked finds a class with the real base.
        if getattr(sys.modules.get(_USES_LIBCST), "cst", None) is self:
            reload(sys.modules[_USES_LIBCST])
        return getattr(import_module("libcst"), name)
