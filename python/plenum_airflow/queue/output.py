"""
How a Task's output is shared out between two readers with no line lost or repeated.

The trigger shows its beginning, from the pod, and leaves a bookmark. The worker shows the rest, from the store.
"""

import zlib
from collections import deque
from collections.abc import AsyncIterable, AsyncIterator
from typing import NamedTuple

LONGEST_LINE_BYTES = 16 * 1024
# What Airflow's record adds to each line.
RECORD_BYTES = 200
# A worker holds its whole log in memory to upload it, and the UI to show it.
LONGEST_REST_BYTES = 32 * 2**20


class Bookmark(NamedTuple):
    """A place in a log. The checksum tells whether two readers mean the same lines, for the kubelet rotates logs."""

    lines: int = 0
    checksum: int = 0

    def after(self, line: bytes) -> "Bookmark":
        # Only the stored log has Plenum's remarks.
        if line.startswith(b"[plenum] "):
            return self
        return Bookmark(self.lines + 1, zlib.crc32(line, self.checksum))


class Rest(NamedTuple):
    lines: deque[bytes]
    # How many earlier ones there was no room for.
    left_out: int
    # The bookmark wasn't found, so the lines start from the beginning.
    repeats: bool


def weight_of(line: bytes) -> int:
    return len(line) + RECORD_BYTES


def text_of(line: bytes) -> str:
    return line.decode(errors="backslashreplace").rstrip("\r\n")


async def split_lines(
    chunks: AsyncIterable[bytes], *, finished: bool, longest: float = LONGEST_LINE_BYTES
) -> AsyncIterator[bytes]:
    """Lines with their ends, the same however the bytes arrive. Unless `finished`, an unended one may yet grow."""
    pending = b""
    async for chunk in chunks:
        pending += chunk
        start = 0
        while True:
            limit = int(min(start + longest, len(pending)))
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


async def rest_of(lines: AsyncIterable[bytes], shown: Bookmark, room: int = LONGEST_REST_BYTES) -> Rest:
    """What follows the bookmark. Of too much it keeps the end, which is where a failure is explained."""
    kept: deque[bytes] = deque()
    place, weight, left_out = Bookmark(), 0, 0
    async for line in lines:
        if place.lines < shown.lines and (place := place.after(line)) == shown:
            kept, weight, left_out = deque(), 0, 0
            continue
        kept.append(line)
        weight += weight_of(line)
        while weight > room:
            weight -= weight_of(kept.popleft())
            left_out += 1
    return Rest(kept, left_out, repeats=place != shown)
