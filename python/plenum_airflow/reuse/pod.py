"""A reused pod's process: it preloads as a warm pod does, and then forks for each task."""

import gc
import os

from plenum_airflow.task import quick_start, task_pod
from plenum_airflow.warm import handover


def main() -> None:
    gc.disable()
    quick_start.import_airflow()
    from plenum_airflow.bundle import follower
    from plenum_airflow.logs import json_console
    from plenum_airflow.reuse.parent import Parent
    from plenum_airflow.task import supervisor
    from plenum_airflow.warm import preload

    # A task's live log is its lines in the pod's.
    json_console.name_tasks()
    for step in (follower.sync, *preload.STEPS):
        preload.try_step(step)
    supervisor.prepare_to_fork()
    follower.fork()
    parent = Parent(os.environ["PLENUM_POD_UID"], handover.listen(handover.PORT), task_pod.is_claimed)
    with handover.listen(handover.READY_PORT):
        deaths = parent.serve()
    if deaths:
        supervisor.tell_kubernetes(" Or: ".join(sorted(deaths)))
    supervisor.exit_without_teardown(task_pod.TASK_DIED if deaths else 0)
