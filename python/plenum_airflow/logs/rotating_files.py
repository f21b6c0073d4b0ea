import os
import sys
from pathlib import Path

FILE_BYTES = 10 * 2**20
FILES_KEPT = 10


class RotatingFiles:
    """Numbered files, of which the newest are kept. None is renamed or truncated, so a reader's offset holds."""

    def __init__(self, folder: Path, file_bytes: int = FILE_BYTES) -> None:
        self._folder = folder
        self._file_bytes = file_bytes
        self._file: int | None = None
        self._size = 0
        self._failing = False

    def append(self, lines: bytes) -> None:
        """On a full disk the lines are dropped, and Airflow keeps running."""
        try:
            self._write(lines)
            self._failing = False
        except OSError as error:
            if not self._failing:
                print(f"Lines for the log shipper are being lost: {error}", file=sys.stderr)
            self._failing = True
            # The file may end in half a line. Starting a new one may also delete the oldest, and free space.
            if self._size:
                self._close()

    def _write(self, lines: bytes) -> None:
        if self._size >= self._file_bytes:
            self._close()
        if self._file is None:
            self._file = self._open_next()
        while lines:
            written = os.write(self._file, lines)
            self._size += written
            lines = lines[written:]

    def _open_next(self) -> int:
        # Read each time, so that a container that restarts goes on where the last one stopped.
        present = sorted(self._folder.glob("[0-9]" * 8 + ".jsonl"))
        for old in present[: 1 - FILES_KEPT]:
            old.unlink(missing_ok=True)
        number = int(present[-1].stem) + 1 if present else 1
        return os.open(self._folder / f"{number:08}.jsonl", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644)

    def _close(self) -> None:
        if self._file is not None:
            os.close(self._file)
        self._file, self._size = None, 0
