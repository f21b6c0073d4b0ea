"""
Cancels the Tasks that no task instance waits for any more. It runs in the triggerer, which has the database.

A trigger can't do this: it isn't told why it is stopped, and none runs while the triggerer is down.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import cache
from itertools import islice
from threading import Thread
from typing import Any

from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from sqlalchemy import select, tuple_

from plenum_airflow.queue.claims import Claim, claimed_selector
from plenum_airflow.queue.client import QueueError, TaskQueue, open_queue

SWEEP_SECONDS = 3
CLAIMS_PER_QUERY = 500

log = logging.getLogger(__name__)


def start_sweeper() -> None:
    sweep_in_thread(_sweep_when_needed, SWEEP_SECONDS, "Tasks to cancel")


async def _sweep_when_needed(queue: TaskQueue) -> None:
    if not await sweep(queue):
        await queue.until_any_task(claimed_selector())


@cache
def sweep_in_thread(once: Callable[[TaskQueue], Awaitable[None]], seconds: float, sought: str) -> None:
    """Starts a thread, once. Call it only after the process has forked its children."""

    async def forever() -> None:
        while True:
            try:
                async with open_queue() as queue:
                    while True:
                        await once(queue)
                        await asyncio.sleep(seconds)
            except Exception as error:
                log.warning("Could not look for %s: %s", sought, error)
                await asyncio.sleep(seconds * 5)

    Thread(target=lambda: asyncio.run(forever()), name=sought, daemon=True).start()


async def sweep(queue: TaskQueue) -> bool:
    """Returns whether it found any claimed Task."""
    # The Tasks are listed before the database is read, so that no Task is newer than its task instance's row.
    tasks = await queue.find(claimed_selector(), metadata_only=True)
    claims = {task["metadata"]["name"]: claim for task in tasks if (claim := Claim.from_task(task))}
    active = _active_claims(list(claims.values()))
    for name, claim in claims.items():
        try:
            if claim not in active and await queue.release(name):
                log.info("Canceled the Task %s: %s.%s no longer waits for it", name, claim.dag_id, claim.task_id)
        except QueueError as error:
            # An admission policy may protect this Task. The others must still be canceled.
            log.warning("Could not cancel the Task %s: %s", name, error)
    return bool(tasks)


def _active_claims(claims: list[Claim]) -> set[Claim]:
    """The claims whose task instances still wait for their Tasks."""
    rows = task_instances_of(claims)
    return {
        claim
        for claim in claims
        if (row := rows.get(claim.instance)) and claim.is_active(state=row.state, max_tries=row.max_tries)
    }


def task_instances_of(claims: list[Claim]) -> dict[tuple[Any, ...], Any]:
    """Each one's state and max_tries, by `Claim.instance`."""
    key = (TaskInstance.dag_id, TaskInstance.run_id, TaskInstance.task_id, TaskInstance.map_index)
    query = select(*key, TaskInstance.state, TaskInstance.max_tries)
    rows: dict[tuple[Any, ...], Any] = {}
    remaining = iter(claims)
    while batch := list(islice(remaining, CLAIMS_PER_QUERY)):
        with create_session() as session:
            found = session.execute(query.where(tuple_(*key).in_([claim.instance for claim in batch])))
            rows |= {tuple(row[:4]): row for row in found}
    return rows
