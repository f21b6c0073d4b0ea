"""Builds pydantic's validators before the fork. Airflow would build the same ones in each task, several times over."""

from functools import cache

from airflow.sdk.execution_time import comms, task_runner
from pydantic import JsonValue, TypeAdapter


def install() -> None:
    adapter_of = cache(TypeAdapter)
    vars(comms)["TypeAdapter"] = vars(task_runner)["TypeAdapter"] = adapter_of
    for kind in (comms.ToTask, JsonValue):
        adapter_of(kind)
