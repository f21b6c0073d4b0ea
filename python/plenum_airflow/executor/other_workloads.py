"""
Pods for the workloads that are not tasks: from Airflow 3.3 on, deadlines' callbacks and connection tests.

The stock executor crashes the scheduler on the first, and refuses the second. These pods have no task instance, so
Airflow's watch must not see them. They are few and short, and are polled.
"""

import logging
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from kubernetes.client import ApiException, CoreV1Api
from urllib3.exceptions import HTTPError

from plenum_airflow.executor import pod_ends
from plenum_airflow.executor.pod_watcher import fatal_pending_reason
from plenum_airflow.executor.refusal import Backoff, Refusal
from plenum_airflow.task import task_pod
from plenum_airflow.task.task_pod import Manifest
from plenum_airflow.warm.pool import API_TIMEOUT_SECONDS

WORKLOAD_LABEL = "plenum.dev/workload"
POLL_SECONDS = 1
_FATAL_REASONS = ["ErrImagePull", "ImagePullBackOff", "InvalidImageName", "CreateContainerConfigError"]

log = logging.getLogger(__name__)


@dataclass
class _Run:
    workload: Any
    has_pod: bool = False
    backoff: Backoff | None = None


class OtherWorkloads:
    def __init__(self, client: CoreV1Api, namespace: str, build_pod: Callable[[Any, Manifest], Manifest]) -> None:
        self._client = client
        self._namespace = namespace
        self._build_pod = build_pod
        # By the pod's name, which follows from the workload, so that a repeated request can't make a second pod.
        self._runs: dict[str, _Run] = {}
        self._poll_due = 0.0

    def add(self, workload: Any) -> None:
        kind = "callback" if workload.type == "ExecuteCallback" else "connection-test"
        self._runs[f"{kind}-{workload.key.id}"] = _Run(workload)

    def ended(self) -> Iterator[tuple[Any, str | None]]:
        """Creates what pods it can. Yields each workload that has ended, with its error if it failed."""
        if not self._runs or time.monotonic() < self._poll_due:
            return
        self._poll_due = time.monotonic() + POLL_SECONDS
        try:
            selector = task_pod.within_cluster(WORKLOAD_LABEL)
            listed = self._client.list_namespaced_pod(
                self._namespace, label_selector=selector, _request_timeout=API_TIMEOUT_SECONDS
            )
            pods = {pod.metadata.name: pod for pod in listed.items}
            for name, run in list(self._runs.items()):
                has_ended, error = self._follow(name, pods[name]) if name in pods else self._create(name, run)
                run.has_pod |= name in pods
                if has_ended:
                    del self._runs[name]
                    yield run.workload, error
        except (ApiException, HTTPError) as error:
            log.warning("Callbacks and connection tests wait: %s", Refusal.of(error).message)

    def _create(self, name: str, run: _Run) -> tuple[bool, str | None]:
        if run.has_pod:
            return True, "Its pod was deleted or evicted."
        if run.backoff and time.monotonic() < run.backoff.until:
            return False, None
        try:
            pod = self._build_pod(run.workload, {"name": name, "labels": {WORKLOAD_LABEL: run.workload.type}})
            self._client.create_namespaced_pod(self._namespace, pod, _request_timeout=API_TIMEOUT_SECONDS)
            run.has_pod = True
        except Exception as error:
            refusal = Refusal.of(error)
            if refusal.kind in ("final", "oversized"):
                return True, refusal.message
            log.warning("No pod for %s yet: %s", name, refusal.message)
            run.backoff = Backoff.after(refusal, run.backoff)
        return False, None

    def _follow(self, name: str, pod: Any) -> tuple[bool, str | None]:
        ended = pod_ends.base_exit(pod)
        stuck = fatal_pending_reason(pod, _FATAL_REASONS)
        if not (ended or stuck or pod.status.phase == "Failed"):
            return False, None
        succeeded = ended is not None and ended.exit_code == 0
        # The operator removes a failed pod later, once a person has had time to read its log.
        if succeeded or stuck or pod_ends.has_lingering_sidecar(pod):
            self._client.delete_namespaced_pod(name, self._namespace, _request_timeout=API_TIMEOUT_SECONDS)
        return True, None if succeeded else stuck or pod_ends.cause_of(pod)
