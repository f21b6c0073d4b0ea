"""
A claim links a Task to the Airflow task instance that submitted it, through a label and an annotation.

A claim outlasts a retry, so the next try finds the Task. It ends when the task instance is cleared or has finished.
"""

import hashlib
import json
import os
import re
from dataclasses import asdict, dataclass
from typing import Any

from airflow.sdk.types import RuntimeTaskInstanceProtocol

LAUNCHED_BY_LABEL = "plenum.dev/launched-by"
# Removed when the claim ends, so that queries skip the Tasks that nothing waits for.
CLAIM_LABEL = "plenum.dev/claim"
CLAIM_ANNOTATION = "plenum.dev/task-instance"

_ENDED_STATES = {"success", "failed", "skipped", "upstream_failed", "removed", "restarting"}


@dataclass(frozen=True)
class Claim:
    dag_id: str
    run_id: str
    task_id: str
    map_index: int
    try_number: int
    # Clearing a task instance raises max_tries and a retry doesn't. Nothing else tells the two apart.
    max_tries: int

    @classmethod
    def from_task_instance(cls, ti: RuntimeTaskInstanceProtocol) -> "Claim":
        map_index = -1 if ti.map_index is None else ti.map_index
        return cls(ti.dag_id, ti.run_id, ti.task_id, map_index, ti.try_number, ti.max_tries)

    @classmethod
    def from_task(cls, task: dict[str, Any]) -> "Claim | None":
        """A launched pod has the same annotation."""
        try:
            return cls(**json.loads(task["metadata"]["annotations"][CLAIM_ANNOTATION]))
        except (KeyError, TypeError, ValueError):
            return None

    @property
    def instance(self) -> tuple[str, str, str, int]:
        return self.dag_id, self.run_id, self.task_id, self.map_index

    @property
    def selector(self) -> str:
        """Finds the Tasks of any try of this task instance."""
        return f"{CLAIM_LABEL}={_digest(self.instance)}"

    @property
    def labels(self) -> dict[str, str]:
        return {LAUNCHED_BY_LABEL: os.environ["PLENUM_CLUSTER"], CLAIM_LABEL: _digest(self.instance)}

    @property
    def annotations(self) -> dict[str, str]:
        return {CLAIM_ANNOTATION: json.dumps(asdict(self))}

    def is_active(self, *, state: str | None, max_tries: int) -> bool:
        return state not in _ENDED_STATES and max_tries == self.max_tries

    def is_inherited_by(self, later: "Claim") -> bool:
        return later.try_number > self.try_number and later.max_tries == self.max_tries

    def task_metadata(self, try_id: str) -> dict[str, Any]:
        """The name is derived from the try's id, so submitting is idempotent."""
        prefix = re.sub(r"[^a-z0-9]+", "-", f"{self.dag_id}-{self.task_id}".lower()).strip("-")
        return {
            "name": f"{prefix[:46].rstrip('-') or 'task'}-{_digest(try_id)}",
            "labels": self.labels,
            "annotations": self.annotations,
            "ownerReferences": [cluster_as_owner()],
        }


def cluster_as_owner() -> dict[str, str]:
    cluster = {"name": os.environ["PLENUM_CLUSTER"], "uid": os.environ["PLENUM_CLUSTER_UID"]}
    return {"apiVersion": "plenum.dev/v1alpha1", "kind": "AirflowCluster", **cluster}


def claimed_selector() -> str:
    """Selects the Tasks and pods that this cluster has a claim on."""
    return f"{LAUNCHED_BY_LABEL}={os.environ['PLENUM_CLUSTER']},{CLAIM_LABEL}"


def _digest(value: object) -> str:
    # A cluster that is restored from a backup has the same ids as its original.
    return hashlib.sha256(json.dumps([os.environ["PLENUM_CLUSTER_UID"], value]).encode()).hexdigest()[:16]
