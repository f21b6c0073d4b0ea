"""The DAG bundle. Airflow's configuration names this class by its path: never move it."""

import re
from http import HTTPStatus
from http.client import HTTPException
from pathlib import Path
from typing import Any, ClassVar
from urllib.error import HTTPError

from airflow.dag_processing.bundles.base import BaseDagBundle
from airflow.exceptions import AirflowException

from plenum_airflow import compat, dag_server
from plenum_airflow.bundle import snapshots

# How long a task waits for a DAG server that is restarting.
RETRY_SECONDS = 120


class SnapshotBundle(BaseDagBundle):
    """
    DAGs from the cluster's DAG server.

    A task asks for the version that its run began with. The DAG processor asks for none, and follows the newest
    through a symlink, because it needs the same path across versions.
    """

    supports_versioning = True
    # Callbacks are running on these, so they are not pruned.
    versions_in_use: ClassVar[set[str]] = set()

    def __init__(self, *, version: str | None = None, **options: Any) -> None:
        # A run that began under Airflow's own Git bundle names a commit, which we can't serve. It gets the newest.
        is_commit = version is not None and re.fullmatch("[0-9a-f]{40}", version)
        super().__init__(version=None if is_commit else version, **options)

    @property
    def path(self) -> Path:
        return snapshots.dag_folder(self._snapshot)

    @property
    def _snapshot(self) -> Path:
        return self.versions_dir / self.version if self.version else self.base_dir / "current"

    def initialize(self) -> None:
        try:
            if version := self.version:
                dag_server.with_retries(lambda: self._download(version), seconds=RETRY_SECONDS)
            else:
                self.refresh()
        except Exception as error:
            # The DAG processor retries after an AirflowException, and crashes on any other.
            raise AirflowException(f"The DAG server has not delivered {self.name}: {error}") from error
        super().initialize()

    def get_current_version(self) -> Any:
        local = self._local_version()
        return local and compat.bundle_version(local)

    def _local_version(self) -> str | None:
        return self._snapshot.resolve().name if self._snapshot.exists() else None

    def is_outdated(self, *, is_parsed: bool = False) -> bool:
        """False while the DAG server can't say. The cluster's status tells why."""
        local = self._local_version()
        try:
            return snapshots.current_version(self.name, timeout=1, parsed=(is_parsed and local) or "") != local
        except (OSError, HTTPException):
            return False

    def fetch_now(self) -> Path:
        """The DAG folder, with no retries. It is for the scheduler, which can't wait."""
        folder = self._download(self.version or snapshots.current_version(self.name))
        folder.touch()
        snapshots.prune(self.versions_dir, keep={folder})
        return snapshots.dag_folder(folder)

    def refresh(self) -> None:
        if self.version:
            return
        try:
            newest = snapshots.current_version(self.name)
        except HTTPError as error:
            # The source has never synced. The cluster's status says why, so don't log a traceback every second.
            if error.code == HTTPStatus.NOT_FOUND:
                return
            raise
        if newest == self._local_version():
            return
        in_use = [self.versions_dir / version for version in self.versions_in_use]
        snapshots.make_current(self._snapshot, self._download(newest), keep=in_use)

    def _download(self, version: str) -> Path:
        folder = self.versions_dir / version
        with self.lock():
            snapshots.download(self.name, version, folder)
        return folder
