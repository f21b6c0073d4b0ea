"""Which of a run's tasks will soon need a pod. A wrong guess costs a pod that waits, or a task that starts cold."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

# Well over a pod's start, also on a busy node.
HORIZON_SECONDS = 20
# A task that is this late may go on for hours, and a run in which nothing has happened for this long is held up.
OVERDUE_SECONDS = 600
STALLED_SECONDS = 60

_ACTIVE = {"queued", "running"}
_NOT_BEGUN = {None, "scheduled"}
_FINISHED = {"success", "failed", "skipped", "upstream_failed", "removed"}


@dataclass(frozen=True)
class Step:
    # None if it needs no pod, or one of its own.
    queue: str | None
    upstream: frozenset[str]
    # How long it took in the last run that succeeded.
    seconds: float | None = None


@dataclass(frozen=True)
class Outline:
    # By task id, each after those upstream of it.
    steps: Mapping[str, Step]
    max_active_tasks: int


@dataclass(frozen=True)
class Instance:
    state: str | None = None
    # For how long it has run, and for how long nothing about it has changed.
    elapsed: float = 0
    unchanged: float = 0


@dataclass(frozen=True)
class Coming:
    queue: str
    # Whether it adds to how many tasks run at once.
    is_parallel: bool


def coming(outline: Outline, run: Mapping[str, Sequence[Instance]], starts_in: float = 0) -> Iterator[Coming]:
    """`run` has the instances by task id. It is empty for a run that is still to be created."""
    everyone = [(outline.steps[task], each) for task in run.keys() & outline.steps.keys() for each in run[task]]
    active = [(step, each) for step, each in everyone if each.state in _ACTIVE]
    if not active and min((each.unchanged for _, each in everyone), default=0) > STALLED_SECONDS:
        return
    # With no history, tasks are taken to be as slow as those that are running have been so far.
    pace = max((each.elapsed for _, each in active), default=0)
    free_slots = outline.max_active_tasks - len(active)
    first_slot = starts_in if free_slots > 0 else min((_time_left(*each) for each in active), default=math.inf)

    ends: dict[str, float] = {}
    has_begun: dict[str, bool] = {}
    for task, step in outline.steps.items():
        start = max([first_slot, *(ends[parent] for parent in step.upstream)])
        is_next = all(has_begun[parent] for parent in step.upstream)
        instances = run.get(task, [Instance()])
        ends[task] = 0
        has_begun[task] = not any(each.state in _NOT_BEGUN for each in instances) or (is_next and step.queue is None)
        for each in instances:
            if each.state in _NOT_BEGUN:
                ends[task] = max(ends[task], start + (pace if step.seconds is None else step.seconds))
                if step.queue is not None and start <= HORIZON_SECONDS:
                    yield Coming(step.queue, is_parallel=is_next and free_slots > 0)
                    free_slots -= is_next
            elif each.state not in _FINISHED:
                ends[task] = max(ends[task], _time_left(step, each))


def _time_left(step: Step, instance: Instance) -> float:
    left = (step.seconds or 0) - instance.elapsed
    # Nothing says when a deferred task, or one that waits for its retry, will end.
    return max(0, left) if instance.state in _ACTIVE and left > -OVERDUE_SECONDS else math.inf
