"""
What ties a Task to the task instance that submitted it.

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
# On a Task for as long as it is claimed, so that no query has to wade through the finished ones.
CLAIM_LABEL = "plenum.dev/claim"
CLAIM_ANNOTATION = "plenum.dev/task-instance"

_ENDED = {"success", "failed", "skipped", "upstream_failed", "removed", "restarting"}


@dataclass(frozen=True)
class Claim:
    dag_id: str
    run_id: str
    task_id: str
    map_index: int
    try_number: int
    # Clearing raises it and a retry doesn't, which is the only lasting trace of the difference.
    max_tries: int

    @classmethod
    def of(cls, ti: RuntimeTaskInstanceProtocol) -> "Claim":
        map_index = -1 if ti.map_index is None else ti.map_index
        return cls(ti.dag_id, ti.run_id, ti.task_id, map_index, ti.try_number, ti.max_tries)

    @classmethod
    def on(cls, task: dict[str, Any]) -> "Claim | None":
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

    def holds(self, *, state: str | None, max_tries: int) -> bool:
        return state not in _ENDED and max_tries == self.max_tries

    def passes_to(self, later: "Claim") -> bool:
        return later.try_number > self.try_number and later.max_tries == self.max_tries

    def task_metadata(self, try_id: str) -> dict[str, Any]:
        """The name follows from the try, so however often a submission is repeated it makes one Task."""
        cluster = os.environ["PLENUM_CLUSTER"]
        words = re.sub(r"[^a-z0-9]+", "-", f"{self.dag_id}-{self.task_id}".lower()).strip("-")
        owner = {
            "apiVersion": "plenum.dev/v1alpha1",
            "kind": "AirflowCluster",
            "name": cluster,
            "uid": os.environ["PLENUM_CLUSTER_UID"],
        }
        return {
            "name": f"{words[:46].rstrip('-') or 'task'}-{_digest(try_id)}",
            "labels": {LAUNCHED_BY_LABEL: cluster, CLAIM_LABEL: _digest(self.instance)},
            "annotations": {CLAIM_ANNOTATION: json.dumps(asdict(self))},
            "ownerReferences": [owner],
        }


def all_claimed() -> str:
    """Selects the Tasks that this cluster has a claim on."""
    return f"{LAUNCHED_BY_LABEL}={os.environ['PLENUM_CLUSTER']},{CLAIM_LABEL}"


def _digest(value: object) -> str:
    # A cluster that is restored from a backup has the same ids as its original.
    return hashlib.sha256(json.dumps([os.environ["PLENUM_CLUSTER_UID"], value]).encode()).hexdigest()[:16]
