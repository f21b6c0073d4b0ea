"""
Makes a snapshot look as it does under the official chart or Astronomer: `$AIRFLOW_HOME/dags`, beside `include`.

A task's pod has one snapshot, so its real home is linked to it. A Celery worker and the DAG processor run code of
several snapshots at once. There each process gets a home of links, and the real one follows the newest snapshot.
"""

import os
import sys
from contextlib import suppress
from pathlib import Path

from plenum_airflow.bundle import snapshots

REAL_HOME = Path(os.environ.get("PLENUM_REAL_HOME") or os.environ.get("AIRFLOW_HOME", "/opt/airflow"))
# The scheduler and the API server run what is in the first two, and must run nothing of a DAG repository.
_AIRFLOWS_OWN = {"plugins", "config", "logs", "airflow.cfg", "webserver_config.py"}


def enter(dag_folder: Path, *, is_alone: bool) -> None:
    """For the rest of this process and for its children, that folder is the DAGs folder."""
    home = REAL_HOME if is_alone and link_real_home(dag_folder) else home_of(dag_folder)
    os.environ.update(AIRFLOW_HOME=str(home), PLENUM_REAL_HOME=str(REAL_HOME))
    os.environ["AIRFLOW__CORE__DAGS_FOLDER"] = str(dag_folder)
    if settings := sys.modules.get("airflow.settings"):
        vars(settings).update(AIRFLOW_HOME=str(home), DAGS_FOLDER=str(dag_folder))
    root = snapshots.root_of(dag_folder)
    add_import_roots(dag_folder, home, *([root] if root != dag_folder else []))


def add_import_roots(*folders: Path) -> None:
    """They come last, so that no file of a repository hides another module. PYTHONPATH would put them first."""
    sys.path += [path for path in map(str, folders) if path not in sys.path]


def link_real_home(dag_folder: Path) -> bool:
    """False if the home is read-only, or the image or a volume has files of its own under one of the names."""
    linked = [_link(REAL_HOME / name, target) for name, target in _entries(dag_folder).items()]
    return all(linked)


def home_of(dag_folder: Path) -> Path:
    """Its path is as stable as the folder's, so a DAG that holds it doesn't change with each commit."""
    root = snapshots.root_of(dag_folder)
    home = root.with_name(snapshots.HOME_PREFIX + root.name)
    home.mkdir(exist_ok=True)
    real = {entry.name: entry for entry in REAL_HOME.iterdir() if not _is_ours(entry)}
    for name, target in (real | _entries(dag_folder)).items():
        _link(home / name, target)
    return home


def _entries(dag_folder: Path) -> dict[str, Path]:
    has_siblings = snapshots.root_of(dag_folder) != dag_folder
    siblings = [each for each in dag_folder.parent.iterdir() if not each.name.startswith(".")] if has_siblings else []
    return {each.name: each for each in siblings if each.name not in _AIRFLOWS_OWN} | {"dags": dag_folder}


def _is_ours(entry: Path) -> bool:
    return entry.is_symlink() and entry.readlink().is_relative_to(snapshots.storage())


def _link(link: Path, target: Path) -> bool:
    if link.is_symlink() and link.readlink() == target:
        return True
    with suppress(OSError):
        if link.is_dir() and not link.is_symlink():
            link.rmdir()
        if link.is_symlink() or not link.exists():
            snapshots.replace_link(link, target)
            return True
    return False
