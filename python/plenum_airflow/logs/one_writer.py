"""
Lets only one of a pod's supervisors have a try's log at a time.

A try that has deferred may be back while its first supervisor still uploads the file, and is about to delete it.
"""

import fcntl
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

from airflow.sdk.execution_time import supervisor


def install() -> None:
    name = "supervise_task" if hasattr(supervisor, "supervise_task") else "supervise"
    supervise = getattr(supervisor, name)

    @wraps(supervise)
    def supervise_in_turn(**options: Any) -> Any:
        with turn_at(str(options.get("log_path"))):
            return supervise(**options)

    setattr(supervisor, name, supervise_in_turn)


@contextmanager
def turn_at(log_path: str) -> Iterator[None]:
    """Each log has a byte of one file to lock, so that nothing is left to remove."""
    with Path(tempfile.gettempdir(), "plenum-log-turns").open("a") as locks:
        fcntl.lockf(locks, fcntl.LOCK_EX, 1, zlib.crc32(log_path.encode()))
        yield
