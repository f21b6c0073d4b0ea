"""Runs installers, and keeps passwords out of what they print."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path


class BuildError(Exception):
    """Its message is for the cluster's status."""


@dataclass(frozen=True)
class Result:
    ok: bool
    lines: list[str]


@dataclass(frozen=True)
class Runner:
    # A volume, so nothing in it ends up in the layer.
    scratch: Path
    secrets: Sequence[str]

    def redact(self, text: str) -> str:
        for secret in sorted(self.secrets, key=len, reverse=True):
            text = text.replace(secret, "****")
        return text

    def log(self, line: str) -> None:
        print(self.redact(line), flush=True)

    def run(self, command: Sequence[str], env: Mapping[str, str], *, uid: int = 0, quiet: bool = False) -> Result:
        """Files that a non-root uid creates are writable by gid 0, like the rest of the image's venv."""
        home = self.scratch / f"home-{uid}"
        home.mkdir(exist_ok=True)
        os.chown(home, uid, 0)
        own = {"HOME": str(home), "TMPDIR": str(self.scratch), "PYTHONPYCACHEPREFIX": str(home / "bytecode")}
        lines = []
        with subprocess.Popen(
            command,
            env={**os.environ, **own, **env},
            cwd=home,
            user=uid,
            group=0,
            umask=0o002 if uid else 0o022,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        ) as process:
            for line in process.stdout or ():
                lines.append(line.rstrip())
                if not quiet:
                    self.log(lines[-1])
        return Result(process.returncode == 0, lines)
