"""
Serves a task's log in constant memory, because the same process serves the running tasks.

Airflow holds 5,000 lines of any length in two buffers, and builds a JSON answer whole.
"""

import heapq
import json
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import IO, Any

from airflow.api_fastapi.core_api.routes.public import log as route
from airflow.utils.log import file_task_handler
from airflow.utils.log.file_task_handler import StructuredLogMessage
from airflow.utils.log.log_reader import TaskLogReader
from starlette.responses import StreamingResponse

from plenum_airflow.logs.lines import lines_of

CHUNK_CHARACTERS = 2**18
# Airflow counts a log's lines before it answers, and spools all but this many to a file.
LINES_IN_MEMORY = 32


def install() -> None:
    file_task_handler.HEAP_DUMP_SIZE = LINES_IN_MEMORY
    file_task_handler._stream_lines_by_chunk = _lines_in  # type: ignore[assignment]
    file_task_handler._interleave_logs = _interleave  # type: ignore[assignment]
    route.TaskLogReader = _Reader  # type: ignore[attr-defined]
    route.TaskInstancesLogResponse = _JsonResponse  # type: ignore[assignment, attr-defined]


def _lines_in(log_io: IO[str]) -> Iterator[str]:
    # An HTTP response closes itself at its end.
    with closing(log_io):
        try:
            yield from lines_of(iter(lambda: "" if log_io.closed else log_io.read(CHUNK_CHARACTERS), ""))
        except Exception as error:
            yield f"The rest of this log could not be read: {error}"


def _interleave(*sources: Any) -> Iterator[StructuredLogMessage]:
    """By time. Two sources may both have a line, as when a worker still has a log that it has uploaded."""
    parsed = map(file_task_handler._log_stream_to_parsed_log_stream, sources)
    previous = None
    for time, _, line in heapq.merge(*parsed, key=lambda each: each[0].timestamp() if each[0] else 0):
        if line != previous or time is None:
            yield line
        previous = line


class _Reader(TaskLogReader):
    """The route makes a list of the lines for a JSON answer. With this, the list has one item: their iterator."""

    def read_log_chunks(self, *args: Any, **options: Any) -> Any:
        lines, metadata = super().read_log_chunks(*args, **options)
        return [lines], metadata

    def read_log_stream(self, *args: Any, **options: Any) -> Iterator[str]:
        return TaskLogReader().read_log_stream(*args, **options)


class _JsonResponse:
    @staticmethod
    def model_construct(
        *, continuation_token: str | None, content: list[Iterable[StructuredLogMessage]]
    ) -> StreamingResponse:
        return StreamingResponse(_as_json(content[0], continuation_token), media_type="application/json")


def _as_json(lines: Iterable[StructuredLogMessage], continuation_token: str | None) -> Iterator[str]:
    chunk = '{"content":['
    for index, line in enumerate(lines):
        chunk += ("," if index else "") + line.model_dump_json(exclude_unset=True)
        if len(chunk) >= CHUNK_CHARACTERS:
            yield chunk
            chunk = ""
    yield f'{chunk}],"continuation_token":{json.dumps(continuation_token)}}}'
