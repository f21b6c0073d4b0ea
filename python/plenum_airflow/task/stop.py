"""
A try that was told to stop is never a success.

On SIGTERM, Airflow calls the operator's on_kill() and lets execute() go on. Many operators then return, and the try
would succeed with its work half done. Here the supervisor kills a task that claims any such outcome, before it can run
a callback. The try then ends as any other that dies: see death.py.
"""

import mmap
import os
import signal
from contextlib import suppress
from enum import IntEnum
from functools import wraps
from typing import Any

import psutil
from airflow.sdk.api.datamodels._generated import TaskInstanceState
from airflow.sdk.execution_time import comms, task_runner
from airflow.sdk.execution_time.supervisor import ActivitySubprocess


class Cause(IntEnum):
    NONE = 0
    SIGTERM = 1
    SUPERVISOR = 2
    EVICTION = 3


# Shared with the task's process, where the signal handler runs.
_cause = mmap.mmap(-1, 1)


def cause() -> Cause:
    return Cause(_cause[0])


def note(reason: Cause) -> None:
    _cause[0] = max(_cause[0], reason)


def install() -> None:
    _start_each_try_afresh()
    _note_signals()
    _refuse_good_outcomes()


def _start_each_try_afresh() -> None:
    start = ActivitySubprocess.start

    @wraps(start)
    def start_afresh(**options: Any) -> ActivitySubprocess:
        # A Celery worker's processes are all forked from the one that made the first.
        global _cause
        _cause = mmap.mmap(-1, 1)
        return start(**options)

    ActivitySubprocess.start = staticmethod(start_afresh)  # type: ignore[method-assign]


def _note_signals() -> None:
    kill = ActivitySubprocess.kill
    prepare = task_runner._prepare

    def note_and_kill(self: ActivitySubprocess, *args: Any, **options: Any) -> None:
        note(Cause.SUPERVISOR)
        kill(self, *args, **options)

    def prepare_and_listen(*args: Any, **options: Any) -> Any:
        """Airflow has just set its own handler."""
        call_on_kill: Any = signal.getsignal(signal.SIGTERM)
        task = os.getpid()

        def on_terminate(*arguments: object) -> None:
            # The task's own children inherit this, and it may stop them as it likes.
            if os.getpid() == task:
                note(Cause.SIGTERM)
            call_on_kill(*arguments)

        signal.signal(signal.SIGTERM, on_terminate)
        return prepare(*args, **options)

    ActivitySubprocess.kill = note_and_kill  # type: ignore[assignment, method-assign]
    task_runner._prepare = prepare_and_listen


def _refuse_good_outcomes() -> None:
    handle = ActivitySubprocess._handle_request

    def handle_or_kill(self: ActivitySubprocess, msg: Any, *args: Any, **options: Any) -> None:
        if cause() and _claims_work_is_done(msg):
            kill_tree(self.pid)
        else:
            handle(self, msg, *args, **options)

    ActivitySubprocess._handle_request = handle_or_kill  # type: ignore[method-assign]


def _claims_work_is_done(message: object) -> bool:
    if isinstance(message, comms.TaskState):
        return message.state != TaskInstanceState.FAILED
    return isinstance(message, (comms.SucceedTask, comms.SkipDownstreamTasks, comms.DeferTask))


def kill_tree(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            # Those of another user end with the pod.
            with suppress(psutil.Error):
                process.kill()
