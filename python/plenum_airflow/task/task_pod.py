"""What the scheduler and a task's pod agree on."""

import os
from typing import Any

Manifest = dict[str, Any]

CLUSTER_LABEL = "plenum.dev/cluster"
COMPONENT_LABEL = "app.kubernetes.io/component"
WORKLOAD_VARIABLE = "PLENUM_WORKLOAD"
SEALED_TOKEN_VARIABLE = "PLENUM_SEALED_TOKEN"
# The supervisor's exit code after the task died. The termination message then has the cause.
TASK_DIED = 70


def namespace() -> str:
    return os.environ["AIRFLOW__KUBERNETES_EXECUTOR__NAMESPACE"]


def within_cluster(label_selector: str) -> str:
    return f"{label_selector},{CLUSTER_LABEL}={os.environ['PLENUM_CLUSTER']}"


def query_within_cluster(query: dict[str, Any]) -> dict[str, Any]:
    return {**query, "label_selector": within_cluster(query["label_selector"])}
