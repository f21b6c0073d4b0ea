"""
Deletes the launched pods that still run after their task instance has ended. It runs in the triggerer.

A task that is deferred, or was killed, has no process in which Airflow could call on_kill().
"""

import logging

from plenum_airflow.queue.abandoned_tasks import sweep_in_thread, task_instances_of
from plenum_airflow.queue.claims import Claim, claimed_selector
from plenum_airflow.queue.client import QueueError, TaskQueue

SWEEP_SECONDS = 10
# A task instance that is cleared or retried is not among them: its next try reattaches to the pod.
_ENDED_STATES = {"success", "failed", "skipped", "upstream_failed", "removed"}

log = logging.getLogger(__name__)


def start_sweeper() -> None:
    sweep_in_thread(sweep, SWEEP_SECONDS, "pods to delete")


async def sweep(queue: TaskQueue) -> None:
    selector = f"{claimed_selector()},kubernetes_pod_operator=True"
    if not (pods := await queue.unfinished_pods(selector)):
        return await queue.until_any_unfinished_pod(selector)
    claims = {
        pod["metadata"]["name"]: claim
        for pod in pods
        if "deletionTimestamp" not in pod["metadata"] and (claim := Claim.from_task(pod))
    }
    rows = task_instances_of(list(claims.values()))
    for name, claim in claims.items():
        if (row := rows.get(claim.instance)) and row.state not in _ENDED_STATES:
            continue
        try:
            await queue.delete_pod(name)
            log.info("Deleted the pod %s: %s.%s no longer waits for it", name, claim.dag_id, claim.task_id)
        except QueueError as error:
            log.warning("Could not delete the pod %s: %s", name, error)
