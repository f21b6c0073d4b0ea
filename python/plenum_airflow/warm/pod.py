"""A warm pod: it does all that precedes any task, waits to be handed one, and runs that one."""

import gc
import os
import sys
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from plenum_airflow.warm import handover

# Between a claim and its handover lie milliseconds, unless the scheduler has died or the message was lost.
HANDOVER_PATIENCE_SECONDS = 10
SNAPSHOT_INTERVAL_SECONDS = 5


def main() -> None:
    gc.disable()
    # Before Airflow is imported, so that a task can have this pod's head start instead of a new pod.
    with closing(handover.Inbox(os.environ["PLENUM_POD_UID"], (os.environ["PLENUM_POD_IP"], handover.PORT))) as inbox:
        from plenum_airflow.task import supervisor
        from plenum_airflow.warm import preload

        for step in preload.STEPS:
            if not inbox.wait(0):
                preload.attempt(step)
        supervisor.prepare_to_fork()
        Path(os.environ["PLENUM_WARM_FILE"]).touch()
        component = Path(os.environ["PLENUM_COMPONENT_FILE"])
        workload = await_task(
            inbox,
            is_claimed=lambda: component.read_text(encoding="utf-8") != "warm",
            meanwhile=lambda: preload.attempt(preload.hold_current_snapshots),
        )
    if workload is None:
        sys.exit("This pod was claimed, but no task has reached it. The scheduler will start another.")
    supervisor.run(workload)


def await_task(inbox: handover.Inbox, *, is_claimed: Callable[[], bool], meanwhile: Callable[[], None]) -> str | None:
    """The pod alone decides whether a handover has happened: it runs the task, or it ends without having begun."""
    due = time.monotonic() + SNAPSHOT_INTERVAL_SECONDS
    while not (workload := inbox.wait(1)):
        if is_claimed():
            return inbox.wait(HANDOVER_PATIENCE_SECONDS)
        if time.monotonic() >= due:
            meanwhile()
            due = time.monotonic() + SNAPSHOT_INTERVAL_SECONDS
    return workload
