"""
Applies Plenum's wiring to a pod last, so that nothing which a DAG or a policy sets undoes it.

Airflow merges pods by appending lists. Here items are also merged by name, so that the wiring undoes nothing of theirs.
"""

import os
import re
from typing import Any

from plenum_airflow.task import sealed_token
from plenum_airflow.task.task_pod import CLUSTER_LABEL, COMPONENT_LABEL, Manifest

_WIRED_VARIABLE = re.compile(
    r"PLENUM_.*|DUMB_INIT_SETSID|AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST"
    r"|AIRFLOW__CORE__(EXECUTOR|AUTH_MANAGER|EXECUTION_API_SERVER_URL)|AIRFLOW__KUBERNETES_EXECUTOR__NAMESPACE"
)
_MERGE_KEYS = {
    "containers": "name",
    "initContainers": "name",
    "env": "name",
    "volumes": "name",
    "imagePullSecrets": "name",
    "volumeMounts": "mountPath",
}
_THEIR_PYTHONPATH = "PLENUM_TASK_PYTHONPATH"


def merged(base: Any, patch: Any, field: str = "") -> Any:
    """As a strategic merge patch, except that a variable, volume or mount replaces its namesake whole."""
    if isinstance(base, dict) and isinstance(patch, dict):
        return base | {key: merged(base.get(key), value, key) for key, value in patch.items()}
    if not (isinstance(base, list) and isinstance(patch, list) and field in _MERGE_KEYS):
        return patch
    items: dict[str, Manifest] = {}
    for item in base + patch:
        key = item[_MERGE_KEYS[field]]
        items[key] = merged(items.get(key), item) if field.lower().endswith("containers") else item
    return list(items.values())


def wire(pod: Manifest, template: Manifest, identity: Manifest) -> Manifest:
    """The template is the cluster's. The identity is the metadata by which the executor will know the pod."""
    ours = template["spec"]["containers"][0]
    theirs = _base_first(pod)
    env = [each for each in ours["env"] if _WIRED_VARIABLE.fullmatch(each["name"])]
    mounts = [each for each in ours.get("volumeMounts", []) if each["name"].startswith("plenum-")]
    labels = {
        CLUSTER_LABEL: os.environ["PLENUM_CLUSTER"],
        COMPONENT_LABEL: "task",
        "app.kubernetes.io/managed-by": "plenum",
    }
    wiring = {
        "metadata": {"labels": labels},
        "spec": {
            "restartPolicy": "Never",
            "containers": [{"name": "base", "env": env, "volumeMounts": mounts}],
            "volumes": [each for each in template["spec"].get("volumes", []) if each["name"].startswith("plenum-")],
        },
    }
    wired: Manifest = merged(merged(pod, wiring), {"metadata": identity})
    owners = template["metadata"].get("ownerReferences", [])
    others = [each for each in wired["metadata"].get("ownerReferences", []) if each not in owners]
    wired["metadata"]["ownerReferences"] = owners + others
    base = wired["spec"]["containers"][0]
    base["env"] = _with_python_path(base["env"], ours["env"])
    if theirs.get("args", [])[-2:-1] == ["--json-string"]:
        run_workload(base, theirs["args"][-1])
    return wired


def run_workload(base: Manifest, workload: str) -> None:
    """In variables, so that the token is in no argument list. Kubernetes would expand $(NAME) in a run id."""
    for name, value in sealed_token.to_variables(workload).items():
        base["env"].append({"name": name, "value": value.replace("$", "$$")})
    base["args"] = ["python", "-m", "plenum_airflow", "task"]


def _base_first(pod: Manifest) -> Manifest:
    """Airflow takes the first container of an override for the task's, whatever its name. A hook may reorder them."""
    containers: list[Manifest] = pod["spec"]["containers"]
    containers.sort(key=lambda container: container["name"] != "base")
    containers[0]["name"] = "base"
    return containers[0]


def _with_python_path(env: list[Manifest], template_env: list[Manifest]) -> list[Manifest]:
    ours, theirs = (next((v for v in each if v["name"] == "PYTHONPATH"), None) for each in (template_env, env))
    if ours is None or theirs == ours:
        return env
    rest = [each for each in env if each is not theirs]
    if theirs is None:
        return [*rest, ours]
    # A variable can refer only to those before it.
    package_root = ours["value"].split(":")[0]
    both = {"name": "PYTHONPATH", "value": f"{package_root}:$({_THEIR_PYTHONPATH})"}
    return [*rest, theirs | {"name": _THEIR_PYTHONPATH}, both]
