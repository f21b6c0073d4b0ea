"""Keeps a component's `$AIRFLOW_HOME/dags` on the newest snapshot of the main source, as a git-sync sidecar would."""

import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from threading import Lock, Thread

from plenum_airflow.bundle import home, snapshots

MAIN_SOURCE = "dags"
POLL_SECONDS = 2

log = logging.getLogger(__name__)
_syncing = Lock()


def start(*, importable: bool) -> None:
    """Only a component that runs DAG authors' code anyway may import from the snapshot."""
    if importable:
        home.add_import_roots(home.REAL_HOME / "dags", home.REAL_HOME, _folder() / "current")
    # Plugins are about to be loaded, and may read it.
    with suppress(Exception):
        sync()
    # Workers, triggerers and schedulers fork. A child that was forked in mid-sync may inherit a held lock, such as that
    # of libc's resolver, and then hangs at its first lookup of a name.
    os.register_at_fork(before=_syncing.acquire, after_in_parent=_syncing.release, after_in_child=_syncing.release)
    Thread(target=_follow, name="dags-folder", daemon=True).start()


def fork() -> None:
    """For a process that forks for each task, and so can't wait for a sync. The child ends soon after its parent."""
    parent = os.getpid()
    if os.fork() == 0:
        try:
            _follow(lambda: os.getppid() == parent)
        finally:
            os._exit(0)


def _follow(goes_on: Callable[[], bool] = lambda: True) -> None:
    last_error = ""
    while goes_on():
        time.sleep(POLL_SECONDS)
        with _syncing:
            try:
                sync()
                last_error = ""
            except Exception as error:
                if str(error) != last_error:
                    log.warning("%s/dags stays as it is: %s", home.REAL_HOME, error)
                last_error = str(error)


def sync() -> None:
    current = _folder() / "current"
    newest = _folder() / "versions" / snapshots.current_version(MAIN_SOURCE, timeout=2)
    if current.resolve() != newest.resolve():
        snapshots.download(MAIN_SOURCE, newest.name, newest)
        snapshots.make_current(current, newest)
    home.link_real_home(snapshots.dag_folder(current))


def _folder() -> Path:
    """A copy of its own, so that pruning takes nothing from a task."""
    return snapshots.storage() / ".newest"
