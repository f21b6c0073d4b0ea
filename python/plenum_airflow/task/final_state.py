"""
Makes reporting a task's final state idempotent, as it is in Airflow 3.3.

When the response to that report is lost, the supervisor sends it again. Airflow 3.1 refuses the repeat, and the
supervisor then skips the task's callbacks and dies before it uploads the log.
"""

import json
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

from airflow.sdk.api.client import Client, ServerResponseError
from airflow.sdk.execution_time.supervisor import ActivitySubprocess
from httpx import Response

Step = Callable[[ActivitySubprocess], None]


def install() -> None:
    """Call it once, in the process that supervises tasks or forks those that do."""
    _accept_repeats()
    _upload_log_after_failed_report()


def _accept_repeats() -> None:
    patch = Client.patch

    def patch_or_repeat(self: Client, *args: Any, **options: Any) -> Response:
        try:
            return patch(self, *args, **options)
        except ServerResponseError as error:
            if not _is_repeat(error):
                raise
            return error.response

    Client.patch = patch_or_repeat  # type: ignore[assignment, method-assign]


def _is_repeat(error: ServerResponseError) -> bool:
    if error.response.status_code != HTTPStatus.CONFLICT or not error.request.url.path.endswith("/state"):
        return False
    detail = error.response.json().get("detail")
    return isinstance(detail, dict) and detail.get("previous_state") == json.loads(error.request.content)["state"]


def _upload_log_after_failed_report() -> None:
    """Holds a failed report's error until after Airflow's own upload. A second upload would duplicate the log."""
    report: Step = ActivitySubprocess.update_task_state_if_needed
    upload: Step = ActivitySubprocess._upload_logs
    failures: list[Exception] = []

    def report_or_hold(self: ActivitySubprocess) -> None:
        try:
            report(self)
        except Exception as error:
            failures.append(error)

    def upload_and_raise(self: ActivitySubprocess) -> None:
        try:
            upload(self)
        finally:
            if failures:
                raise failures.pop()

    ActivitySubprocess.update_task_state_if_needed = report_or_hold  # type: ignore[method-assign]
    ActivitySubprocess._upload_logs = upload_and_raise  # type: ignore[method-assign]
