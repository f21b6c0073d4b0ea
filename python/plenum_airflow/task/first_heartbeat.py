"""A task's start counts as a heartbeat, yet its supervisor would send one at once, while the task waits for answers."""

import time
from typing import Any

from airflow.sdk.execution_time.supervisor import ActivitySubprocess


def install() -> None:
    started = ActivitySubprocess._on_child_started

    def start_as_heartbeat(self: ActivitySubprocess, *args: Any, **options: Any) -> None:
        started(self, *args, **options)
        self._last_heartbeat_attempt = time.monotonic()

    ActivitySubprocess._on_child_started = start_as_heartbeat  # type: ignore[method-assign]
