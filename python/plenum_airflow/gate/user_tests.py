"""Runs the command in `gate.tests`."""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from airflow.configuration import conf
from airflow.sdk._shared.secrets_masker import redact

from plenum_airflow import bytecode, exits
from plenum_airflow.bundle import home, snapshots
from plenum_airflow.dag_processor import memory_guard
from plenum_airflow.gate.protocol import Order, Problem
from plenum_airflow.read_only_secrets import Secrets

# Far more than a status shows, so that no secret is cut in two before it is masked.
READ_BYTES = 2**16
SHOWN_CHARACTERS = 6000


def run(order: Order, folder: Path, secrets: Secrets, deadline: float) -> list[Problem]:
    bytecode.unpack()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryDirectory() as scratch:
        shell = subprocess.Popen(
            ["sh", "-c", order["tests"]],
            cwd=snapshots.root_of(folder),
            env=_environment(folder, secrets, Path(scratch), with_connections=order["testsUseConnections"]),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        memory_guard.watch(shell.pid)
        try:
            if (code := shell.wait(deadline - time.monotonic())) == 0:
                return []
            end = memory_guard.verdict_on(shell.pid) or exits.describe(code)
        except subprocess.TimeoutExpired:
            end = "took longer than gate.timeout"
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
        output.seek(max(0, output.seek(0, os.SEEK_END) - READ_BYTES))
        text = str(redact(output.read().decode(errors="replace")))
    return [{"message": f"The command in gate.tests {end}.\n{text[-SHOWN_CHARACTERS:]}"}]


def _environment(folder: Path, secrets: Secrets, scratch: Path, *, with_connections: bool) -> dict[str, str]:
    withheld = (
        "PLENUM_DAG_SERVER_TOKEN",
        "AIRFLOW__WORKERS__SECRETS_",
        *([] if with_connections else ["AIRFLOW_CONN_"]),
    )
    env = {name: value for name, value in os.environ.items() if not name.startswith(withheld)}
    given = {
        "variables": secrets["variables"],
        "connections": secrets["connections"] if with_connections else None,
        "backend": conf.get("secrets", "backend", fallback=""),
        "backend_options": conf.getjson("secrets", "backend_kwargs") or {},
    }
    (scratch / "secrets.json").write_text(json.dumps(given))
    airflow_home = home.home_of(folder)
    roots = [env.get("PYTHONPATH"), folder, airflow_home, snapshots.root_of(folder)]
    return env | {
        "AIRFLOW_HOME": str(airflow_home),
        "AIRFLOW__CORE__DAGS_FOLDER": str(folder),
        "AIRFLOW__SECRETS__BACKEND": "plenum_airflow.gate.tests_backend.Backend",
        "AIRFLOW__SECRETS__BACKEND_KWARGS": json.dumps({"file": str(scratch / "secrets.json")}),
        "PYTHONPATH": os.pathsep.join(map(str, filter(None, roots))),
    }
