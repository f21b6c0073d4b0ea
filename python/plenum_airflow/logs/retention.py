import time
from contextlib import suppress
from pathlib import Path

RETENTION_SECONDS = 2 * 24 * 3600
INTERVAL_SECONDS = 3600


class LogRetention:
    """Removes old log files of the DAG processor and triggerer, which Airflow never does."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._due = 0.0

    def prune_if_due(self) -> None:
        now = time.time()
        if now < self._due:
            return
        self._due = now + INTERVAL_SECONDS
        # Listed first, because removing a file makes its folder look new.
        old = [path for path in self._folder.rglob("*") if _modified(path) < now - RETENTION_SECONDS]
        for path in sorted(old, reverse=True):
            with suppress(OSError):
                if path.is_dir() and not path.is_symlink():
                    path.rmdir()
                else:
                    path.unlink()


def _modified(path: Path) -> float:
    try:
        return path.lstat().st_mtime
    except FileNotFoundError:
        return time.time()
