"""Imports DAG files as the DAG processor would, each in a process of its own, and stores nothing."""

import math
import multiprocessing
import os
import re
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import import_module
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from airflow.configuration import conf
from airflow.dag_processing.processor import _serialize_dags
from airflow.sdk._shared.secrets_masker import redact
from airflow.sdk.execution_time import supervisor, task_runner
from structlog import get_logger

from plenum_airflow import compat, exits
from plenum_airflow.bundle import dags_folder
from plenum_airflow.dag_processor import executor_names, memory_guard
from plenum_airflow.read_only_secrets import ReadOnlySecrets, Secrets
from plenum_airflow.workarounds import segfaults

_processes = multiprocessing.get_context("fork")
_AIRFLOW_IMPORT = re.compile(rb"^(?:from|import) (airflow(?:\.\w+)+)", re.MULTILINE)


@dataclass(frozen=True)
class Imported:
    dag_ids: list[str] = field(default_factory=list)
    error: str = ""


class OutOfTime(Exception):
    def __init__(self, files: list[str]) -> None:
        self.files = files


def prepare() -> None:
    """Call it once."""
    dags_folder.install()
    executor_names.install()
    segfaults.install()
    memory_guard.start()


def import_files(
    folder: Path, paths: Iterable[str], secrets: Secrets, deadline: float = math.inf
) -> dict[str, Imported]:
    """The deadline is in `time.monotonic()`."""
    queue, results = deque(paths), {}
    running: dict[Any, _Parser] = {}
    try:
        while queue or running:
            while queue and len(running) < conf.getint("dag_processor", "parsing_processes"):
                parser = _Parser(folder, queue.popleft(), secrets)
                running[parser.answer] = parser
            due = min(deadline, *(parser.due for parser in running.values()))
            ready = wait(running, timeout=max(0, due - time.monotonic()))
            if time.monotonic() >= deadline:
                raise OutOfTime([parser.path for parser in running.values()])
            for answer, parser in list(running.items()):
                if answer in ready or time.monotonic() >= parser.due:
                    results[parser.path] = running.pop(answer).finish()
    finally:
        for parser in running.values():
            parser.stop()
    return results


class _Parser:
    def __init__(self, folder: Path, path: str, secrets: Secrets) -> None:
        _share_imports(folder / path)
        self.path = path
        self.due = time.monotonic() + conf.getfloat("dag_processor", "dag_file_processor_timeout")
        self.answer, reply = _processes.Pipe(duplex=False)
        self._process = _processes.Process(target=_import, args=[folder, path, secrets, reply])
        self._process.start()
        self._pid = self._process.pid or 0
        memory_guard.watch(self._pid)
        reply.close()

    def finish(self) -> Imported:
        try:
            if self.answer.poll():
                return Imported(*self.answer.recv())
            end = "took longer than dag_processor.dag_file_processor_timeout"
        except EOFError:
            self._process.join(1)
            end = memory_guard.verdict_on(self._pid) or exits.describe(self._process.exitcode or 0)
        finally:
            self.stop()
        return Imported(error=f"The process that imports it {end}.")

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.answer.close()


def _share_imports(file: Path) -> None:
    """What is imported before the fork is there for all later files. None of it is the snapshot's code."""
    for module in _AIRFLOW_IMPORT.findall(file.read_bytes()):
        with suppress(Exception):
            import_module(module.decode())


def _import(folder: Path, path: str, secrets: Secrets, reply: Connection) -> None:
    # A file may print a secret, and nothing masks this pod's log.
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.environ.pop("PLENUM_DAG_SERVER_TOKEN", None)
    os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "client"
    supervisor.block_orm_access()
    task_runner.SUPERVISOR_COMMS = ReadOnlySecrets(secrets)  # type: ignore[assignment]
    bag = compat.dagbag().BundleDagBag(dag_folder=folder / path, bundle_path=folder, load_op_links=False)
    dags, unserializable = _serialize_dags(bag, get_logger())
    unstorable = [
        f"Airflow can't store the asset {uri!r}. Give it a uri in ASCII."
        for dag in dags
        for uri in _asset_uris(dag.data)
        if not uri.isascii()
    ]
    errors = [*{**bag.import_errors, **unserializable}.values(), *unstorable[:1]]
    reply.send((sorted(bag.dags), redact("\n".join(errors).replace(f"{folder}/", ""))))


def _asset_uris(node: object) -> Iterator[str]:
    if isinstance(node, dict) and node.get("__type") == "asset":
        yield str(node.get("__var", node).get("uri"))
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _asset_uris(child)
