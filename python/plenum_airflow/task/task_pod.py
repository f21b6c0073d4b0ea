"""What Plenum changes in the pod that Airflow has built for a task."""

import os
from typing import Any

Manifest = dict[str, Any]

CLUSTER_LABEL = "plenum.dev/cluster"
COMPONENT_LABEL = "app.kubernetes.io/component"
WORKLOAD_VARIABLE = "PLENUM_WORKLOAD"


def within_cluster(label_selector: str) -> str:
    return f"{label_selector},{CLUSTER_LABEL}={os.environ['PLENUM_CLUSTER']}"


def query_within_cluster(query: dict[str, Any]) -> dict[str, Any]:
    return {**query, "label_selector": within_cluster(query["label_selector"])}


def prepare(pod: Manifest) -> None:
    """Labels the pod as this cluster's, and runs our supervisor in it, with the token moved out of its arguments."""
    pod["metadata"]["labels"] |= {
        CLUSTER_LABEL: os.environ["PLENUM_CLUSTER"],
        COMPONENT_LABEL: "task",
        "app.kubernetes.io/managed-by": "plenum",
    }
    base = pod["spec"]["containers"][0]
    # A task's own pod_template_file lacks this package, and a pod_override may bring its own arguments.
    has_package = any(variable["name"] == "PLENUM_CLUSTER" for variable in base["env"])
    if has_package and base["args"][-2:-1] == ["--json-string"]:
        # Kubernetes would expand $(NAME) in a run id.
        base["env"].append({"name": WORKLOAD_VARIABLE, "value": base["args"][-1].replace("$", "$$")})
        base["args"] = ["python", "-m", "plenum_airflow", "task"]
