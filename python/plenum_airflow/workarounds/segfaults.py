"""
Lets a segmentation fault end its process.

Before it imports a DAG file, Airflow sets a Python handler for SIGSEGV, and leaves it there. Python runs such a handler
only after the faulting instruction, which faults again: the parse or the task spins for ever, and seems to be at work.
"""

import signal
from typing import Any

from plenum_airflow import compat


def install() -> None:
    bag = compat.dagbag().BundleDagBag
    load = bag.__init__
    set_handler = signal.signal

    def set_unless_segfault(number: int, handler: Any) -> Any:
        return signal.getsignal(number) if number == signal.SIGSEGV else set_handler(number, handler)

    def load_without_handler(self: Any, *args: Any, **options: Any) -> None:
        signal.signal = set_unless_segfault  # type: ignore[assignment]
        try:
            load(self, *args, **options)
        finally:
            signal.signal = set_handler

    bag.__init__ = load_without_handler
