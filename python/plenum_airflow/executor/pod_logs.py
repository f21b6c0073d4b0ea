"""A task's output as its pod has it: while it runs, and when it was killed before it could upload its log."""

import json
import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from airflow.configuration import conf
from airflow.executors.workloads import ExecuteTask
from airflow.sdk.log import load_remote_log_handler
from airflow.utils.log.logging_mixin import remove_escape_codes
from kubernetes.client import CoreV1Api

from plenum_airflow.logs.json_console import task_fields

MAX_LINES = 10_000
_CHUNK_BYTES = 2**16
_MAX_CHUNKS = 256
_CLOCK_SKEW_SECONDS = 5

log = logging.getLogger(__name__)


def tail(client: CoreV1Api, pod: str, namespace: str) -> str:
    """The last lines, and of those at most 16 MiB."""
    response = client.read_namespaced_pod_log(
        pod, namespace, container="base", tail_lines=MAX_LINES, _preload_content=False, _request_timeout=30
    )
    chunks = deque(iter(lambda: response.read(_CHUNK_BYTES), b""), maxlen=_MAX_CHUNKS)
    return remove_escape_codes(b"".join(chunks).decode(errors="replace"))


def tail_of_task(client: CoreV1Api, pod: str, namespace: str, ti: Any, since: Any) -> str:
    """The same, of one task's lines in a pod that it shares."""
    seconds = since and max(0, int((datetime.now(timezone.utc) - since).total_seconds())) + _CLOCK_SKEW_SECONDS
    response = client.read_namespaced_pod_log(
        pod, namespace, container="base", since_seconds=seconds, _preload_content=False, _request_timeout=30
    )
    fields = task_fields(ti)
    # Spares parsing most of the others' lines.
    hint = json.dumps(ti.task_id).encode()
    lines: deque[bytes] = deque()
    size = 0
    for line in response:
        with suppress(ValueError, AttributeError):
            if hint in line and fields.items() <= json.loads(line).items():
                lines.append(line)
                size += len(line)
        while len(lines) > MAX_LINES or size > _CHUNK_BYTES * _MAX_CHUNKS:
            size -= len(lines.popleft())
    return b"".join(lines).decode(errors="replace")


class Salvage:
    """Uploads in a thread, so that a slow store doesn't hold up the scheduler."""

    def __init__(self, client: CoreV1Api) -> None:
        self._client = client
        self._uploads = ThreadPoolExecutor(1, thread_name_prefix="salvage")

    def keep(self, workload: ExecuteTask, pod: str, namespace: str) -> None:
        """Reads at once, because the pod may be about to be deleted."""
        if text := _read(workload, pod, lambda: tail(self._client, pod, namespace)):
            self._uploads.submit(_upload, workload, text)

    def keep_shared(self, workload: ExecuteTask, pod: str, namespace: str, since: datetime) -> None:
        """Reads later, because a reused pod stays, and all its tasks may have died together."""

        def read_and_upload() -> None:
            if text := _read(workload, pod, lambda: tail_of_task(self._client, pod, namespace, workload.ti, since)):
                _upload(workload, text)

        self._uploads.submit(read_and_upload)


def _read(workload: ExecuteTask, pod: str, read: Callable[[], str]) -> str | None:
    if not (workload.log_path and conf.getboolean("logging", "remote_logging")):
        return None
    try:
        return read()
    except Exception as error:
        log.warning("The log of the pod %s could not be read: %s", pod, getattr(error, "reason", error))
        return None


def _upload(workload: ExecuteTask, text: str) -> None:
    try:
        local = Path(conf.get("logging", "base_log_folder"), str(workload.log_path))
        local.parent.mkdir(parents=True, exist_ok=True)
        local.write_text(text)
        if store := load_remote_log_handler():
            store.upload(str(workload.log_path), workload.ti)  # type: ignore[arg-type]
        local.unlink(missing_ok=True)
    except Exception:
        log.exception("The log of %s could not be kept", workload.ti.key)
