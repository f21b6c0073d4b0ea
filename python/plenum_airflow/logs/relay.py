"""
Copies all that Airflow's processes print to files for the log shipper, as JSON lines.

It runs as Airflow's parent process, so it also gets the last output before a crash, and can keep the container
running for the shipper however Airflow exits. It doesn't import Airflow.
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

from plenum_airflow.logs.rotating_files import RotatingFiles

FORWARDED_SIGNALS = {signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
MAX_LINE_BYTES = 4 * 2**20
# No pipe holds more, so one read empties it.
READ_BYTES = 2**20


class _Stream:
    """A pipe from Airflow's stdout or stderr to the container's."""

    def __init__(self, console: int, fields: dict[str, str]) -> None:
        self.console = console
        self.read_fd, self.write_fd = os.pipe()
        os.set_blocking(self.read_fd, False)
        self.ended = False
        self._fields = fields
        self._partial_line = b""

    def forward(self, *, last: bool = False) -> bytes:
        """Copies what has arrived to the console, and returns the lines that are now complete, as JSON."""
        chunk = b""
        with suppress(BlockingIOError):
            chunk = os.read(self.read_fd, READ_BYTES)
            self.ended = not chunk
        with suppress(OSError), open(self.console, "wb", closefd=False) as console:
            console.write(chunk)
        *lines, self._partial_line = (self._partial_line + chunk).split(b"\n")
        if last or len(self._partial_line) > MAX_LINE_BYTES:
            lines.append(self._partial_line)
            self._partial_line = b""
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
    # Signals are blocked until the parent is ready to forward them.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {*FORWARDED_SIGNALS, signal.SIGCHLD})
    child = os.fork()
    if child == 0:
        for stream in streams:
            os.dup2(stream.write_fd, stream.console)
            os.close(stream.write_fd)
            os.close(stream.read_fd)
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
        return

    for stream in streams:
        os.close(stream.write_fd)
    code, last_line_at = _relay(child, streams, RotatingFiles(folder))
    # Kubernetes stops the sidecar as soon as this container ends.
    time.sleep(max(0, last_line_at + flush_seconds - time.monotonic()))
    os._exit(code if code >= 0 else 128 - code)


def _relay(child: int, streams: list[_Stream], files: RotatingFiles) -> tuple[int, float]:
    signals = _signal_pipe({*FORWARDED_SIGNALS, signal.SIGCHLD})
    last_line_at = float("-inf")
    while True:
        # Waits for the child, not for the pipes to close: an orphaned process could keep them open forever.
        exited, status = os.waitpid(child, os.WNOHANG)
        for stream in streams:
            if lines := stream.forward(last=bool(exited)):
                files.append(lines)
                last_line_at = time.monotonic()
        if exited:
            return os.waitstatus_to_exitcode(status), last_line_at
        readable, _, _ = select.select([signals, *(stream.read_fd for stream in streams if not stream.ended)], [], [])
        for number in os.read(signals, 64) if signals in readable else b"":
            if number in FORWARDED_SIGNALS:
                os.kill(child, number)


def _signal_pipe(numbers: set[signal.Signals]) -> int:
    read_fd, write_fd = os.pipe()
    os.set_blocking(write_fd, False)
    signal.set_wakeup_fd(write_fd)
    for number in numbers:
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, numbers)
    return read_fd
