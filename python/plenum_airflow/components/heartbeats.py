"""Calls the listeners from a component's main loop, each time that it checks whether a heartbeat is due."""

from collections.abc import Callable
from typing import Any

from airflow.jobs import job

listeners: list[Callable[[], None]] = []


def install() -> None:
    heartbeat = job.perform_heartbeat

    def heartbeat_and_tell(*args: Any, **kwargs: Any) -> None:
        heartbeat(*args, **kwargs)
        for listener in listeners:
            listener()

    job.perform_heartbeat = heartbeat_and_tell
