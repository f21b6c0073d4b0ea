"""Words for how a process ended. Each completes a sentence that begins with its subject, such as "The task"."""

import signal


def describe(exit_code: int) -> str:
    """The code is negative after a signal, as Python reports it."""
    if -exit_code in signal.valid_signals() and -exit_code < signal.SIGRTMIN:
        return f"was killed by {signal.Signals(-exit_code).name}"
    return f"exited with code {exit_code}"


def out_of_memory(limit: str | None) -> str:
    if limit is None:
        return "was killed because its node ran out of memory"
    return f"was killed at its container's memory limit of {limit}. Raise the limit, or use less"
