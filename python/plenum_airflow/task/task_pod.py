"""What the scheduler and a task's pod agree on."""

import os
from pathlib import Path
from typing import Any

Manifest = dict[str, Any]

CLUSTER_LABEL = "plenum.dev/cluster"
COMPONENT_LABEL = "app.kubernetes.io/component"
# On a reused pod: the id of the scheduler that gives it tasks.
SCHEDULER_LABEL = "plenum.dev/scheduler"
WORKLOAD_VARIABLE = "PLENUM_WORKLOAD"
SEALED_TOKEN_VARIABLE = "PLENUM_SEALED_TOKEN"
# The supervisor's exit code after the task died. The termination message then has the cause.
TASK_DIED = 70


def namespace() -> str:
    return os.environ["AIRFLOW__KUBERNETES_EXECUTOR__NAMESPACE"]


def is_claimed() -> bool:
    """For a pod that was started ahead. The kubelet keeps its component label in that file."""
    return Path(os.environ["PLENUM_COMPONENT_FILE"]).read_text(encoding="utf-8") != "warm"


def within_cluster(label_selector: str) -> str:
    return f"{label_selector},{CLUSTER_LABEL}={os.environ['PLENUM_CLUSTER']}"


def query_within_cluster(query: dict[str, Any]) -> dict[str, Any]:
    return {**query, "label_selector": within_cluster(query["label_selector"])}
