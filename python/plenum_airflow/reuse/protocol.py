"""
What a scheduler and a reused pod tell each other: a sealed request, and the pod's whole state in reply.

A request can be repeated, and the reply depends on no earlier one, so a lost message or a new scheduler needs no care.
"""

# Before Python 3.12, pydantic takes only this one.
from typing_extensions import TypedDict


class Request(TypedDict, total=False):
    # Workloads to start, by launch id. One that the pod has seen before is ignored.
    start: dict[str, str]
    # Launches whose end the scheduler has noted.
    forget: list[str]
    # The pod is to take no more, and to exit after its last task.
    retire: bool
    # The scheduler has tasks that wait for a slot, and so wants a signal at each end.
    is_waiting: bool


class Report(TypedDict):
    task_instance: str
    has_ended: bool
    # Why it ended without a result.
    cause: str | None
    # Its supervisor was killed before it could upload the log.
    lost_log: bool


class Reply(TypedDict):
    launches: dict[str, Report]
    is_retiring: bool
