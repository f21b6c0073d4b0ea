"""A warm pod's process: it preloads Airflow, waits for the scheduler to hand over a task, and runs that one task."""

import gc
import os
import sys
import time
from collections.abc import Callable
from contextlib import closing

from plenum_airflow.task import task_pod
from plenum_airflow.warm import handover

# The handover follows the claim within milliseconds, unless the scheduler has died or the message was lost.
HANDOVER_TIMEOUT_SECONDS = 10
SNAPSHOT_INTERVAL_SECONDS = 5


def main() -> None:
    gc.disable()
    # Listens before importing Airflow: even a pod that is still starting is faster for a task than a new one.
    with closing(handover.FirstWorkload(os.environ["PLENUM_POD_UID"], handover.listen(handover.PORT))) as receiver:
        from plenum_airflow.task import quick_start

        quick_start.import_airflow()
        from plenum_airflow.task import supervisor
        from plenum_airflow.warm import preload

        for step in preload.STEPS:
            if not receiver.wait(0):
                preload.try_step(step)
        supervisor.prepare_to_fork()
        # Open to the end, because the probe may come only once the task runs.
        ready = handover.listen(handover.READY_PORT)
        workload = await_task(
            receiver, is_claimed=task_pod.is_claimed, while_idle=lambda: preload.try_step(preload.sync_snapshots)
        )
    if workload is None:
        sys.exit("This pod was claimed, but no task has reached it. The scheduler will start another.")
    with ready:
        supervisor.run(workload)


def await_task(
    receiver: handover.FirstWorkload, *, is_claimed: Callable[[], bool], while_idle: Callable[[], None]
) -> str | None:
    """Returns the workload, or None if the pod was claimed and none arrived. The caller must then exit."""
    due = time.monotonic() + SNAPSHOT_INTERVAL_SECONDS
    while not (workload := receiver.wait(1)):
        if is_claimed():
            return receiver.wait(HANDOVER_TIMEOUT_SECONDS)
        if time.monotonic() >= due:
            while_idle()
            due = time.monotonic() + SNAPSHOT_INTERVAL_SECONDS
    return workload
