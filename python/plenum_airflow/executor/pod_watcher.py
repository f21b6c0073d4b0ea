"""Airflow's watch on task pods, restricted to this cluster. It tells a failed pod from an evicted or deleted one."""

import signal
from datetime import datetime, timedelta, timezone
from typing import Any

from airflow.providers.cncf.kubernetes.executors.kubernetes_executor_types import (
    POD_REVOKED_KEY,
    FailureDetails,
    KubernetesWatch,
)
from airflow.providers.cncf.kubernetes.executors.kubernetes_executor_utils import KubernetesJobWatcher
from airflow.utils.state import TaskInstanceState
from kubernetes.client import CoreV1Api, V1Pod

from plenum_airflow.task import task_pod

INTERRUPTED = "interrupted"
IMAGE_PULL_GRACE = timedelta(minutes=2)


class PodWatcher(KubernetesJobWatcher):
    def run(self) -> None:
        # It inherits the scheduler's handler, which ignores the signal in a child and so delays each shutdown by 20 s.
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        super().run()

    def _pod_events(self, kube_client: CoreV1Api, query_kwargs: dict[str, Any]) -> Any:
        return super()._pod_events(kube_client, task_pod.query_within_cluster(query_kwargs))

    def process_status(
        self, pod_name: str, namespace: str, status: str, annotations: dict[str, str], resource_version: str, event: Any
    ) -> None:
        pod = event["object"]

        def report(state: str, reason: str) -> None:
            details = FailureDetails(pod_status=status, pod_reason=reason, pod_message=pod.status.message)
            self.watcher_queue.put(KubernetesWatch(pod_name, namespace, state, annotations, resource_version, details))

        if POD_REVOKED_KEY in pod.metadata.labels:
            return
        if cause := interruption_reason(pod, gone=event["type"] == "DELETED"):
            report(INTERRUPTED, cause)
        elif status != "Pending" or event["type"] == "DELETED":
            super().process_status(pod_name, namespace, status, annotations, resource_version, event)
        elif cause := fatal_pending_reason(pod, self.kube_config.worker_pod_pending_fatal_container_state_reasons):
            report(TaskInstanceState.FAILED, cause)


def interruption_reason(pod: V1Pod, *, gone: bool) -> str | None:
    """Why Kubernetes or a user terminated the pod, or None if neither did."""
    phase = pod.status.phase
    if pod.metadata.deletion_timestamp and (phase == "Failed" or (gone and phase != "Succeeded")):
        return "its deletion"
    # The kubelet sets status.reason when it evicts or rejects a pod, or when the node shuts down.
    return str(pod.status.reason) if phase == "Failed" and pod.status.reason else None


def fatal_pending_reason(pod: V1Pod, fatal_reasons: list[str]) -> str | None:
    """Why a pending pod should fail its task, if it should. Airflow would give up on the first failed image pull."""
    now = datetime.now(timezone.utc)
    in_grace = now - (pod.status.start_time or now) < IMAGE_PULL_GRACE
    for container in [*(pod.status.init_container_statuses or []), *(pod.status.container_statuses or [])]:
        waiting = container.state.waiting
        if waiting and waiting.reason in fatal_reasons and not (in_grace and waiting.reason == "ErrImagePull"):
            return f"{waiting.reason} in container {container.name}: {waiting.message}"
    return None
