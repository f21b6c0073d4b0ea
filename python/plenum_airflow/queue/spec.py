"""Turns a TaskOperator's rendered arguments into a Task's spec. The Kubernetes API validates it."""

import math
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from typing import Any

from plenum_airflow.operators import TaskOperator

_SPEC_FIELDS = {"pod_template": "podTemplate", "task_retries": "retries", "task_timeout": "timeout"}


def spec_of(operator: TaskOperator) -> dict[str, Any]:
    """Raises ValueError, naming the argument, for what can't be sent."""
    spec = {}
    for argument in TaskOperator.template_fields:
        if (value := getattr(operator, argument)) is None:
            continue
        if argument in ("priority", "task_retries"):
            value = _whole_number(argument, value)
        spec[_SPEC_FIELDS.get(argument, argument)] = _as_json(argument, value)
    if isinstance(container := spec.get("container"), dict):
        _stringify_numbers(container)
    return spec


def _whole_number(argument: str, value: object) -> int:
    try:
        return int(str(value))
    except ValueError:
        raise ValueError(f"{argument} must be a whole number, and is {value!r}.") from None


def _as_json(path: str, value: object) -> Any:
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, timedelta):
        minutes, seconds = divmod(math.ceil(value.total_seconds()), 60)
        return f"{minutes}m{seconds}s"
    if isinstance(value, Mapping):
        return {str(key): _as_json(f"{path}.{key}", inner) for key, inner in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [_as_json(f"{path}[{index}]", inner) for index, inner in enumerate(value)]
    what = value if isinstance(value, float) else f"of type {type(value).__name__}"
    raise ValueError(f"{path} is {what}, which JSON can't hold. Use dicts, lists, text and numbers, as in a manifest.")


def _stringify_numbers(container: dict[str, Any]) -> None:
    """XComs and native rendering give numbers where Kubernetes takes only strings."""

    def text(value: object) -> object:
        return str(value) if isinstance(value, int | float) else value

    for field in ("command", "args"):
        if isinstance(container.get(field), list):
            container[field] = [text(word) for word in container[field]]
    for variable in container.get("env") or []:
        if isinstance(variable, dict) and "value" in variable:
            variable["value"] = text(variable["value"])
