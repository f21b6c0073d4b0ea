"""
Puts all of Airflow's logs on the console as JSON lines, for `relay` to pick up.

Airflow 3.1 has no setting for this: components print text, and the logs of tasks, triggers and DAG files go
to files that may be deleted as soon as they are uploaded. Lines are taken after Airflow has masked them.
"""

import fcntl
import json
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import structlog
import wrapt

Wrapped = Callable[..., Any]


def install() -> None:
    """Imports nothing of Airflow's: each module is patched if and when a role imports it."""
    structlog.dev.ConsoleRenderer.__call__ = _render  # type: ignore[method-assign]
    name_tasks()
    _wrap("airflow.dag_processing.processor", "DagFileProcessorProcess.start", _start_parse)
    _wrap("airflow.jobs.triggerer_job_runner", "TriggerLoggingFactory.__call__", _open_trigger_log)


@cache
def name_tasks() -> None:
    """Has each line of a task on the console say whose it is."""
    _wrap("airflow.sdk.execution_time.supervisor", "ActivitySubprocess.start", _start_task)


def _wrap(module: str, name: str, wrapper: Wrapped) -> None:
    wrapt.register_post_import_hook(lambda loaded: wrapt.wrap_function_wrapper(loaded, name, wrapper), module)


def _render(self: object, logger: Any, name: str, event_dict: Any) -> str:
    event = structlog.processors.format_exc_info(logger, name, event_dict)
    try:
        return json.dumps(event, default=str)
    except (TypeError, ValueError):
        # A value has a circular reference, or keys that JSON doesn't allow.
        return json.dumps({key: str(value) for key, value in event.items()})


def _start_task(start: Wrapped, _: object, args: Any, kwargs: Any) -> Any:
    if kwargs.get("logger") is not None:
        _copy_to_stdout(kwargs["logger"], task_fields(kwargs["what"]))
        # Airflow's own copy doesn't say which task a line is from.
        kwargs = {**kwargs, "subprocess_logs_to_stdout": False}
    return start(*args, **kwargs)


def _start_parse(start: Wrapped, _: object, args: Any, kwargs: Any) -> Any:
    _copy_to_stdout(kwargs["logger"], {"dag_file": os.path.relpath(kwargs["path"], kwargs["bundle_path"])})
    return start(*args, **kwargs)


def _open_trigger_log(open_log: Wrapped, factory: Any, args: Any, kwargs: Any) -> Any:
    is_new = not hasattr(factory, "bound_logger")
    logger = open_log(*args, **kwargs)
    if is_new:
        _copy_to_stdout(logger, task_fields(factory.ti))
    return logger


def task_fields(ti: Any) -> dict[str, Any]:
    return {name: getattr(ti, name) for name in ("dag_id", "task_id", "run_id", "try_number", "map_index")}


def _copy_to_stdout(logger: Any, fields: dict[str, Any]) -> None:
    file_logger = logger._logger
    write = file_logger._write

    def write_both(line: bytes) -> None:
        write(line)
        _print_atomically(json.dumps(json.loads(line) | fields).encode() + b"\n")

    file_logger._write = write_both


def _print_atomically(line: bytes) -> None:
    """The tasks of a Celery worker or a reused pod share one pipe, which interleaves lines of over 4 KiB."""
    with suppress(OSError):
        fcntl.lockf(1, fcntl.LOCK_EX)
    try:
        sys.stdout.flush()
        with open(1, "wb", closefd=False) as stdout:
            stdout.write(line)
    finally:
        with suppress(OSError):
            fcntl.lockf(1, fcntl.LOCK_UN)
