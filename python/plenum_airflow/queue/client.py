"""The namespace's queue, reached through the Kubernetes API with the pod's own service account."""

import asyncio
import json
import math
import os
import ssl
import time
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import httpx

from plenum_airflow.queue.claims import CLAIM_LABEL
from plenum_airflow.queue.output import split_lines

T = TypeVar("T")
Task = dict[str, Any]
ByteStream = AsyncGenerator[bytes, None]

SERVICE_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
# Outlasts an upgrade of the control plane or of the operator.
RETRY_SECONDS = 120.0
WATCH_SECONDS = 300
_UNFINISHED = "status.phase!=Succeeded,status.phase!=Failed"
_METADATA_ONLY = ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"


class QueueError(Exception):
    """`status` is the HTTP status, or 0 if there was no answer."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_transient(self) -> bool:
        return self.status in (0, 410, 429) or (self.status >= 500 and self.status != 501)


def state_of(task: Task) -> str | None:
    state: str | None = task.get("status", {}).get("state")
    return state


def has_finished(task: Task) -> bool:
    return state_of(task) in ("Succeeded", "Failed", "Canceled")


async def with_retries(attempt: Callable[[], Awaitable[T]]) -> T:
    """Retries `attempt` after transient errors."""
    deadline = time.monotonic() + RETRY_SECONDS
    while True:
        try:
            return await attempt()
        except QueueError as error:
            if not error.is_transient or time.monotonic() > deadline:
                raise
        await asyncio.sleep(1)


@asynccontextmanager
async def open_queue() -> AsyncIterator["TaskQueue"]:
    if not (SERVICE_ACCOUNT / "token").exists():
        raise QueueError(401, "This pod has no Kubernetes token. Don't set automountServiceAccountToken to false.")
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    tls.load_verify_locations(SERVICE_ACCOUNT / "ca.crt")
    # The token must not travel through a proxy that the user has set for their own traffic.
    async with httpx.AsyncClient(verify=tls, trust_env=False, timeout=30) as http:
        yield TaskQueue(http)


class TaskQueue:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self._http = http
        self.namespace = (SERVICE_ACCOUNT / "namespace").read_text().strip()
        self._tasks = f"/apis/plenum.dev/v1alpha1/namespaces/{self.namespace}/tasks"
        self._pods = f"/api/v1/namespaces/{self.namespace}/pods"

    async def submit(self, metadata: dict[str, Any], spec: dict[str, Any]) -> None:
        """Does nothing if there is a Task of that name."""
        task = {"apiVersion": "plenum.dev/v1alpha1", "kind": "Task", "metadata": metadata, "spec": spec}
        try:
            await self._call("POST", self._tasks, params={"fieldValidation": "Strict"}, json=task)
        except QueueError as error:
            if error.status != 409:
                raise
            # A contended quota answers 409 too.
            if not await self.get(metadata["name"]):
                raise

    async def get(self, name: str) -> Task | None:
        return await self._call_or_none("GET", f"{self._tasks}/{name}")

    async def find(self, selector: str, *, metadata_only: bool = False) -> list[Task]:
        form = _METADATA_ONLY if metadata_only else ""
        headers = {"Accept": f"application/json{form}"}
        found = await self._call("GET", self._tasks, params={"labelSelector": selector}, headers=headers)
        return found["items"] or []

    async def release(self, name: str) -> bool:
        """Removes a Task's claim, and cancels the Task if it is unfinished. Returns whether it was canceled."""
        task = await self.get(name)
        unfinished = task is not None and not has_finished(task)
        changes = {"metadata": {"labels": {CLAIM_LABEL: None}}, "spec": {"cancel": True} if unfinished else {}}
        headers = {"Content-Type": "application/merge-patch+json"}
        await self._call_or_none("PATCH", f"{self._tasks}/{name}", json=changes, headers=headers)
        return unfinished

    async def wait(self, name: str, *, seconds: float | None, on_change: Callable[[Task], None]) -> None:
        """Returns when the Task has finished or is gone, or the time is up. It retries through any outage."""

        async def until_finished() -> None:
            while True:
                try:
                    if await self._watch(name, on_change):
                        return
                except QueueError as error:
                    if not error.is_transient:
                        raise
                await asyncio.sleep(1)

        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(until_finished(), seconds)

    async def until_any_task(self, selector: str) -> None:
        await self._until_any(self._tasks, {"labelSelector": selector})

    async def until_any_unfinished_pod(self, selector: str) -> None:
        await self._until_any(self._pods, {"labelSelector": selector, "fieldSelector": _UNFINISHED})

    async def _until_any(self, path: str, selection: dict[str, str]) -> None:
        """Also returns when the watch ends. One with no version begins with the objects that exist."""
        params = {**selection, "watch": True, "timeoutSeconds": WATCH_SECONDS}
        async with aclosing(self._kubernetes("GET", path, params=params, timeout=WATCH_SECONDS + 30)) as body:
            await anext(body, None)

    async def unfinished_pods(self, selector: str) -> list[dict[str, Any]]:
        """Only their metadata."""
        params = {"labelSelector": selector, "fieldSelector": _UNFINISHED}
        headers = {"Accept": f"application/json{_METADATA_ONLY}"}
        return (await self._call("GET", self._pods, params=params, headers=headers))["items"] or []

    async def delete_pod(self, name: str) -> None:
        await self._call_or_none("DELETE", f"{self._pods}/{name}")

    def pod_log(self, pod: str, *, follow: bool) -> ByteStream:
        path = f"{self._pods}/{pod}/log"
        params = {"container": "main", "follow": follow}
        return self._kubernetes("GET", path, params=params, timeout=httpx.Timeout(30, read=None if follow else 30))

    def attachment(self, task: Task, file: str) -> ByteStream:
        """Authorized by the Task's attachment key, so that the pod's token never crosses the network unencrypted."""
        link = f"{self.namespace}/{task['metadata']['name']}/{task['status']['attachmentKey']}/{file}"
        return self._stream("Plenum's operator", "GET", f"{os.environ['PLENUM_API_URL']}/api/v1/links/{link}")

    async def _watch(self, name: str, on_change: Callable[[Task], None]) -> bool:
        """False if the watch ends before the Task does."""
        only = {"fieldSelector": f"metadata.name={name}"}
        found = await self._call("GET", self._tasks, params=only)
        for task in found["items"]:
            on_change(task)
        if all(has_finished(task) for task in found["items"]):
            return True

        since = {"resourceVersion": found["metadata"]["resourceVersion"], "timeoutSeconds": WATCH_SECONDS}
        params = {**only, **since, "watch": True}
        async with aclosing(self._kubernetes("GET", self._tasks, params=params, timeout=WATCH_SECONDS + 30)) as body:
            async for line in split_lines(body, max_bytes=math.inf, finished=False):
                event = json.loads(line)
                if event["type"] not in ("ADDED", "MODIFIED"):
                    return bool(event["type"] == "DELETED")
                on_change(event["object"])
                if has_finished(event["object"]):
                    return True
        return False

    async def _call_or_none(self, method: str, path: str, **options: Any) -> Task | None:
        try:
            return await self._call(method, path, **options)
        except QueueError as error:
            if error.status != 404:
                raise
            return None

    async def _call(self, method: str, path: str, **options: Any) -> dict[str, Any]:
        async def attempt() -> bytes:
            return b"".join([chunk async for chunk in self._kubernetes(method, path, **options)])

        answer: dict[str, Any] = json.loads(await with_retries(attempt))
        return answer

    def _kubernetes(self, method: str, path: str, headers: dict[str, str] | None = None, **options: Any) -> ByteStream:
        host, port = os.environ["KUBERNETES_SERVICE_HOST"], int(os.environ["KUBERNETES_SERVICE_PORT"])
        url = httpx.URL(scheme="https", host=host, port=port, path=path)
        # The kubelet renews the file.
        token = {"Authorization": f"Bearer {(SERVICE_ACCOUNT / 'token').read_text().strip()}"}
        return self._stream("Kubernetes", method, url, headers={**token, **(headers or {})}, **options)

    async def _stream(self, server: str, method: str, url: httpx.URL | str, **options: Any) -> ByteStream:
        # Error messages leave out the URL, because an attachment's URL is a credential.
        try:
            async with self._http.stream(method, url, **options) as response:
                if not response.is_success:
                    await response.aread()
                    raise QueueError(response.status_code, _error_message(server, response))
                async for chunk in response.aiter_bytes():
                    yield chunk
        except httpx.RequestError as error:
            raise QueueError(0, f"{server} can't be reached: {str(error) or type(error).__name__}") from None


def _error_message(server: str, response: httpx.Response) -> str:
    try:
        return str(response.json()["message"])
    except (KeyError, TypeError, ValueError):
        return f"{server} answered {response.status_code}"
