"""Enters a snapshot's home in each process that is about to import a DAG file from it."""

import sys
from functools import wraps
from pathlib import Path
from typing import Any

from plenum_airflow import compat
from plenum_airflow.bundle import home, snapshots


def install() -> None:
    bag = compat.dagbag().BundleDagBag
    load = bag.__init__

    @wraps(load)
    def enter_and_load(self: Any, *args: Any, bundle_path: Path | None = None, **options: Any) -> None:
        enter(bundle_path)
        load(self, *args, bundle_path=bundle_path, **options)

    bag.__init__ = enter_and_load


def enter(folder: Path | str | None) -> None:
    if folder and Path(folder).is_relative_to(snapshots.storage()):
        home.enter(Path(folder), is_alone=sys.argv[1:2] in (["task"], ["warm"]))
