"""Reads a task's own `pod_template_file`. One from the DAGs' repository comes from the snapshot of the task's run."""

from pathlib import Path

import yaml
from airflow.executors.workloads import BundleInfo

from plenum_airflow.bundle import SnapshotBundle, home, snapshots
from plenum_airflow.task.task_pod import Manifest


class SnapshotUnavailable(Exception):
    pass


def read(path: str, bundle: BundleInfo) -> Manifest:
    file = _locate(home.REAL_HOME / path, bundle)
    if not file.is_file():
        raise FileNotFoundError(
            f"The pod_template_file {path} does not exist. Keep it with the DAGs, in an included folder or in plugins."
        )
    with file.open("rb") as stream:
        # From a stream, an error gives the line's number but doesn't quote it. The path may be to any file at all.
        pod = yaml.safe_load(stream)
    if not isinstance(pod, dict):
        raise ValueError(f"The pod_template_file {path} holds no pod.")
    # As in Airflow, the first container is the task's, whatever its name.
    for first in (pod.get("spec") or {}).get("containers", [])[:1]:
        first["name"] = "base"
    return pod


def _locate(path: Path, bundle: BundleInfo) -> Path:
    """The path is where the DAG processor saw the file: in a snapshot, or through a home's links."""
    source = SnapshotBundle(name=bundle.name, version=bundle.version)
    for parent in (source.versions_dir, source.base_dir):
        if path.is_relative_to(parent):
            name, *rest = path.relative_to(parent).parts
            folder = _dag_folder(source)
            return (
                home.home_of(folder) if name.startswith(snapshots.HOME_PREFIX) else snapshots.root_of(folder)
            ).joinpath(*rest)
    if path.is_relative_to(home.REAL_HOME):
        return home.home_of(_dag_folder(source)) / path.relative_to(home.REAL_HOME)
    return path


def _dag_folder(source: SnapshotBundle) -> Path:
    try:
        return source.fetch_now()
    except Exception as error:
        # A snapshot that the server no longer has will not come back.
        if getattr(error, "code", 500) < 500:
            raise
        raise SnapshotUnavailable(f"The DAG server has not delivered its pod_template_file: {error}") from error
