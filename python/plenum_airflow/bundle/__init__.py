import re
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.error import HTTPError

from airflow.dag_processing.bundles.base import BaseDagBundle
from airflow.exceptions import AirflowException

from plenum_airflow import compat, dag_server
from plenum_airflow.bundle import snapshots

# How long a task waits for a DAG server that is restarting.
PATIENCE_SECONDS = 120


class SnapshotBundle(BaseDagBundle):
    """
    DAGs from the cluster's DAG server.

    A task asks for the version that its run began with. The DAG processor asks for none, and follows the newest
    through a link, because it needs one path across versions.
    """

    supports_versioning = True

    def __init__(self, *, version: str | None = None, **options: Any) -> None:
        # A run that was moved in from Airflow's own Git bundle names a commit. The newest code is all there is.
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
                dag_server.persistently(lambda: self._download(version), seconds=PATIENCE_SECONDS)
            else:
                self.refresh()
        except Exception as error:
            # The DAG processor tries again after this kind of error, and dies of any other.
            raise AirflowException(f"The DAG server has not delivered {self.name}: {error}") from error
        super().initialize()

    def get_current_version(self) -> Any:
        held = self._held_version()
        return held and compat.bundle_version(held)

    def _held_version(self) -> str | None:
        return self._snapshot.resolve().name if self._snapshot.exists() else None

    def refresh(self) -> None:
        if self.version:
            return
        try:
            newest = snapshots.current_version(self.name)
        except HTTPError as error:
            # The source has never synced. The cluster's status says why; a traceback each second would not.
            if error.code == HTTPStatus.NOT_FOUND:
                return
            raise
        if newest == self._held_version():
            return
        folder = self._download(newest)
        snapshots.freshen(folder)
        snapshots.point(self._snapshot, folder)
        snapshots.prune(self.versions_dir, keep=folder)

    def _download(self, version: str) -> Path:
        folder = self.versions_dir / version
        with self.lock():
            snapshots.download(self.name, version, folder)
        return folder
