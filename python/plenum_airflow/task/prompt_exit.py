"""A task closes its sockets just before it exits. A supervisor that polls in between would sleep for 5 s."""

from typing import Any

from airflow.sdk.execution_time.supervisor import ActivitySubprocess


def install() -> None:
    service = ActivitySubprocess._service_subprocess

    def service_briefly(self: ActivitySubprocess, max_wait_time: float, **options: Any) -> Any:
        return service(self, max_wait_time if self._open_sockets else min(max_wait_time, 0.05), **options)

    ActivitySubprocess._service_subprocess = service_briefly  # type: ignore[assignment, method-assign]
