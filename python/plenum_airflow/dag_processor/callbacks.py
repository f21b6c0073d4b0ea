"""
Runs each callback that the DAG processor has taken from the database exactly once.

Airflow drops or kills callbacks when a bundle is refreshed, when their file's last ones are still running, when another
of their file fails or is slow, and when the processor stops.
"""

import time
from collections.abc import Callable
from typing import Any

from airflow.callbacks.database_callback_sink import DatabaseCallbackSink
from airflow.dag_processing.manager import DagFileInfo
from airflow.dag_processing.manager import DagFileProcessorManager as Manager

from plenum_airflow.bundle import SnapshotBundle

# Of the pod's 30 s.
STOP_SECONDS = 20


def install() -> None:
    _outlast_refreshes()
    _run_one_by_one()
    _outlast_a_stop()


def _running(manager: Manager) -> set[DagFileInfo]:
    return {file for file, process in manager._processors.items() if process.had_callbacks}


def _outlast_refreshes() -> None:
    remove = Manager.handle_removed_files

    def remove_but_callbacks(self: Manager, known_files: dict[str, set[DagFileInfo]]) -> None:
        remove(self, known_files={**known_files, "": _running(self) | self._callback_to_execute.keys()})

    Manager.handle_removed_files = remove_but_callbacks  # type: ignore[method-assign]


def _run_one_by_one() -> None:
    """Each gets a process, and with it the whole of `dag_file_processor_timeout`."""
    start: Callable[[Manager], None] = Manager._start_new_processes
    create = Manager._create_process

    def queue_and_start(self: Manager) -> None:
        waiting = [file for file in self._callback_to_execute if file not in self._processors]
        if waiting:
            self._add_files_to_queue(waiting, mode="front")
        start(self)
        busy = _running(self) | self._callback_to_execute.keys()
        SnapshotBundle.versions_in_use = {file.bundle_version for file in busy if file.bundle_version}
        # Airflow 3.3 would take a callback's statistics for its file's, and parse that without a pause.
        for file in [file for file in self._file_stats if file.bundle_version and file not in busy]:
            del self._file_stats[file]

    def create_for_first(self: Manager, dag_file: DagFileInfo) -> Any:
        requests = self._callback_to_execute.get(dag_file, [])
        later = requests[1:]
        del requests[1:]
        try:
            return create(self, dag_file)
        finally:
            if later:
                self._callback_to_execute[dag_file] = later

    Manager._start_new_processes = queue_and_start  # type: ignore[method-assign]
    Manager._create_process = create_for_first  # type: ignore[method-assign]


def _outlast_a_stop() -> None:
    """The signal only sets a deadline, because it may arrive in the middle of a transaction."""
    start: Callable[[Manager], None] = Manager._start_new_processes
    exit_now: Callable[..., None] = Manager._exit_gracefully
    deadline: float | None = None

    def exit_soon(self: Manager, signum: int, frame: object) -> None:
        nonlocal deadline
        deadline = deadline or time.monotonic() + STOP_SECONDS

    def start_unless_stopping(self: Manager) -> None:
        if deadline is None:
            return start(self)
        self.max_callbacks_per_loop = 0
        while self._callback_to_execute:
            for request in self._callback_to_execute.popitem()[1]:
                DatabaseCallbackSink().send(request)
        if not _running(self) or time.monotonic() > deadline:
            exit_now(self, "SIGTERM", None)

    Manager._exit_gracefully = exit_soon  # type: ignore[method-assign]
    Manager._start_new_processes = start_unless_stopping  # type: ignore[method-assign]
