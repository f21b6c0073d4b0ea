"""Refreshes a bundle when the DAG server has a new snapshot, not on a timer, and says when all of it is parsed."""

import time
from datetime import datetime
from pathlib import Path
from typing import Any

from airflow.dag_processing.manager import DagFileInfo
from airflow.dag_processing.manager import DagFileProcessorManager as Manager
from airflow.sdk import timezone

from plenum_airflow.bundle import SnapshotBundle, follower, home

CHECK_SECONDS = 0.5


def install() -> None:
    refresh = Manager._refresh_dag_bundles
    check_due = 0.0
    # Their parse began on the last snapshot, and will look newer than the files of this one.
    overtaken: set[DagFileInfo] = set()
    # By bundle, the files that have to be parsed after that time.
    unparsed: dict[str, dict[DagFileInfo, datetime]] = {}

    def is_parsed(self: Manager, bundle: str) -> bool:
        files = unparsed.get(bundle, {})
        for file in [file for file in files if file not in overtaken and _finished_after(self, file, files[file])]:
            del files[file]
        return bundle in unparsed and not files

    def refresh_what_is_new(self: Manager, known_files: Any) -> None:
        nonlocal check_due
        if time.monotonic() >= check_due:
            check_due = time.monotonic() + CHECK_SECONDS
            self._force_refresh_bundles |= {
                bundle.name for bundle in _bundles(self) if bundle.is_outdated(is_parsed=is_parsed(self, bundle.name))
            }
        before = dict(self._bundle_versions)
        refresh(self, known_files=known_files)
        changed = {name for name, version in self._bundle_versions.items() if version != before.get(name)}
        unparsed.update({name: dict.fromkeys(known_files.get(name, ()), timezone.utcnow()) for name in changed})
        overtaken.update(file for file in self._processors if file.bundle_name in changed and not file.bundle_version)
        if finished := overtaken - self._processors.keys():
            overtaken.difference_update(finished)
            present = [file for files in known_files.values() for file in files if file in finished]
            self._add_files_to_queue(present, mode="front")
            for file in present:
                unparsed[file.bundle_name][file] = timezone.utcnow()
        if follower.MAIN_SOURCE in changed and (folder := _main_folder(self)).exists():
            home.link_real_home(folder)

    Manager._refresh_dag_bundles = refresh_what_is_new  # type: ignore[method-assign]


def _finished_after(manager: Manager, file: DagFileInfo, moment: datetime) -> bool:
    stat = manager._file_stats.get(file)
    return bool(stat and stat.last_finish_time and stat.last_finish_time > moment)


def _bundles(manager: Manager) -> list[SnapshotBundle]:
    return [bundle for bundle in manager._dag_bundles if isinstance(bundle, SnapshotBundle)]


def _main_folder(manager: Manager) -> Path:
    return next(bundle.path for bundle in _bundles(manager) if bundle.name == follower.MAIN_SOURCE)
