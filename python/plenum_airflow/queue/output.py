"""
Splits a Task's output between two readers, with no line lost or repeated.

The trigger logs the beginning, from the pod, and returns a bookmark. The worker logs the rest, from the stored log.
"""

import zlib
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator
from typing import NamedTuple

MAX_LINE_BYTES = 16 * 1024
# What Airflow's record adds to each line.
RECORD_OVERHEAD_BYTES = 200
# The UI holds a whole log in memory to show it.
MAX_REMAINDER_BYTES = 32 * 2**20


class Bookmark(NamedTuple):
    """A position in a log. The checksum of the lines before it detects that the kubelet has rotated the log."""

    lines: int = 0
    checksum: int = 0

    def after(self, line: bytes) -> "Bookmark":
        # Plenum adds these lines to the stored log only, so they don't count.
        if line.startswith(b"[plenum] "):
            return self
        return Bookmark(self.lines + 1, zlib.crc32(line, self.checksum))


class Remainder(NamedTuple):
    lines: deque[bytes]
    # How many earlier lines were dropped to stay within the size limit.
    omitted: int
    # The bookmark wasn't found, so the lines start from the beginning.
    repeats: bool


def record_size(line: bytes) -> int:
    return len(line) + RECORD_OVERHEAD_BYTES


def decode_line(line: bytes) -> str:
    return line.decode(errors="backslashreplace").rstrip("\r\n")


async def split_lines(
    chunks: AsyncIterable[bytes], *, finished: bool, max_bytes: float = MAX_LINE_BYTES
) -> AsyncIterator[bytes]:
    """Yields lines with their newlines, however the bytes are chunked. A partial last line only if `finished`."""
    pending = b""
    async for chunk in chunks:
        pending += chunk
        start = 0
        while True:
            limit = int(min(start + max_bytes, len(pending)))
            end = pending.find(b"\n", start, limit) + 1
            if not end and limit == len(pending):
                break
            end = end or _character_start(pending, limit)
            yield pending[start:end]
            start = end
        pending = pending[start:]
    if finished and pending:
        yield pending


def _character_start(data: bytes, index: int) -> int:
    return next((at for at in range(index, index - 4, -1) if data[at] & 0xC0 != 0x80), index)


async def read_remainder(
    lines: AsyncIterable[bytes], shown: Bookmark, max_bytes: int = MAX_REMAINDER_BYTES
) -> Remainder:
    """The lines after the bookmark. If they exceed `max_bytes` it keeps the last, which explain a failure."""
    kept: deque[bytes] = deque()
    position, size, omitted = Bookmark(), 0, 0
    async for line in lines:
        if position.lines < shown.lines and (position := position.after(line)) == shown:
            kept, size, omitted = deque(), 0, 0
            continue
        kept.append(line)
        size += record_size(line)
        while size > max_bytes:
            size -= record_size(kept.popleft())
            omitted += 1
    return Remainder(kept, omitted, repeats=position != shown)
