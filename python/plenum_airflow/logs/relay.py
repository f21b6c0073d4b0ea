"""
Copies all that Airflow's processes print to files for the log shipper, as JSON lines.

It is a process of its own, Airflow's parent, so it also has the last words of one that crashes, and can hold the
container open for the shipper however Airflow ends. It imports nothing of Airflow's.
"""

import json
import os
import select
import signal
import time
from contextlib import suppress
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from plenum_airflow.logs.rotating_files import LogFiles

PASSED_ON = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
LONGEST_LINE_BYTES = 4 * 2**20
# No pipe holds more, so one read empties it.
READ_BYTES = 2**20


class _Stream:
    """Airflow's stdout or stderr, on its way to the container's."""

    def __init__(self, console: int, fields: dict[str, str]) -> None:
        self.console = console
        self.outlet, self.inlet = os.pipe()
        os.set_blocking(self.outlet, False)
        self.ended = False
        self._fields = fields
        self._unfinished = b""

    def pass_on(self, *, last: bool = False) -> bytes:
        """Returns the lines that are now whole, as JSON."""
        chunk = b""
        with suppress(BlockingIOError):
            chunk = os.read(self.outlet, READ_BYTES)
            self.ended = not chunk
        with suppress(OSError), open(self.console, "wb", closefd=False) as console:
            console.write(chunk)
        *lines, self._unfinished = (self._unfinished + chunk).split(b"\n")
        if last or len(self._unfinished) > LONGEST_LINE_BYTES:
            lines.append(self._unfinished)
            self._unfinished = b""
        return b"".join(self._as_json(line.decode(errors="replace")) for line in lines if line.strip())

    def _as_json(self, line: str) -> bytes:
        # The levels are those that Airflow gives to what a task prints.
        logger, level = ("stdout", "info") if self.console == 1 else ("stderr", "error")
        now = datetime.now(timezone.utc).isoformat().replace("+00:00", "Z")
        plain = {"timestamp": now, "level": level, "event": line, "logger": logger}
        with suppress(ValueError, RecursionError):
            record = json.loads(line, parse_constant=str)
            if isinstance(record, dict) and "event" in record:
                return _encode(plain | record | self._fields)
        return _encode(plain | self._fields)


def _encode(record: dict[str, Any]) -> bytes:
    text = json.dumps(record, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return text.encode(errors="replace") + b"\n"


def start(folder: Path, fields: dict[str, str], flush_seconds: float) -> None:
    """Forks, and returns in the child alone. The parent relays its output, and ends with its exit code."""
    streams = [_Stream(1, fields), _Stream(2, fields)]
    # Held back until the parent can pass them on.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {*PASSED_ON, signal.SIGCHLD})
    child = os.fork()
    if child == 0:
        for stream in streams:
            os.dup2(stream.inlet, stream.console)
            os.close(stream.inlet)
            os.close(stream.outlet)
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
        return

    for stream in streams:
        os.close(stream.inlet)
    code, last_line_at = _relay(child, streams, LogFiles(folder))
    # Kubernetes stops the sidecar as soon as this container ends.
    time.sleep(max(0, last_line_at + flush_seconds - time.monotonic()))
    os._exit(code if code >= 0 else 128 - code)


def _relay(child: int, streams: list[_Stream], files: LogFiles) -> tuple[int, float]:
    signals = _signals_as_bytes({*PASSED_ON, signal.SIGCHLD})
    last_line_at = float("-inf")
    while True:
        # Not until the pipes close: a process that Airflow leaves behind would hold them, and so the pod, open.
        over, status = os.waitpid(child, os.WNOHANG)
        for stream in streams:
            if lines := stream.pass_on(last=bool(over)):
                files.append(lines)
                last_line_at = time.monotonic()
        if over:
            return os.waitstatus_to_exitcode(status), last_line_at
        readable, _, _ = select.select([signals, *(stream.outlet for stream in streams if not stream.ended)], [], [])
        for number in os.read(signals, 64) if signals in readable else b"":
            if number in PASSED_ON:
                os.kill(child, number)


def _signals_as_bytes(numbers: set[signal.Signals]) -> int:
    outlet, inlet = os.pipe()
    os.set_blocking(inlet, False)
    signal.set_wakeup_fd(inlet)
    for number in numbers:
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, numbers)
    return outlet
