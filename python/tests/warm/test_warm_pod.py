"""A whole warm pod's process, with the real Airflow, between a DAG server and an execution API on loopback."""

import json
import os
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from airflow.sdk.api.datamodels._generated import DagRun
from archives import archive
from paths import PYTHON_ROOT
from test_handover import KEY, PUBLIC_KEY
from workloads import TOKEN, workload

from plenum_airflow.warm import handover

ADDRESS = "127.0.0.96"

DAG = """
import json, os, sys
from pathlib import Path

home = Path(os.environ["AIRFLOW_HOME"])
(home / "parsed").touch()

from airflow.sdk import dag, task

@dag
def hello():
    @task
    def greet():
        late = set(sys.modules) - set(json.loads((home / "preloaded").read_text())) - {__name__}
        (home / "ran").write_text(json.dumps(sorted(late)))

    greet()

hello()
"""

NOTE_MODULES = """
import json, os, pathlib, sys
note = pathlib.Path(os.environ["AIRFLOW_HOME"], "preloaded")
os.register_at_fork(before=lambda: note.write_text(json.dumps(list(sys.modules))))
"""


class ExecutionApi(BaseHTTPRequestHandler):
    def respond(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.states.append((self.headers["Authorization"], sent.get("state")))
        times = dict.fromkeys(("logical_date", "run_after", "start_date"), "2026-01-01T00:00:00Z")
        run = {"dag_id": "hello", "run_id": "manual", "run_type": "manual", "state": "running", **times}
        run |= dict.fromkeys(name for name in DagRun.model_fields if name not in run)
        body = json.dumps({"dag_run": {**run, "consumed_asset_events": []}, "max_tries": 0}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_PATCH = do_PUT = respond

    def log_message(self, *_):
        pass


@pytest.fixture
def api():
    with ThreadingHTTPServer(("127.0.0.1", 0), ExecutionApi) as api:
        api.states = []
        threading.Thread(target=api.serve_forever, kwargs={"poll_interval": 0.01}).start()
        yield api
        api.shutdown()


@pytest.fixture
def pod(server, api, tmp_path, monkeypatch):
    monkeypatch.setenv("PLENUM_HANDOVER_KEY", KEY)
    server.publish("v1", archive({"hello.py": DAG}))
    (tmp_path / "component").write_text("warm")
    (tmp_path / "plugins").mkdir()
    (tmp_path / "plugins" / "note_modules.py").write_text(NOTE_MODULES)
    server.publish("b1", archive({"other.py": ""}), bundle="team-b")
    bundle = {"classpath": "plenum_airflow.bundle.SnapshotBundle", "kwargs": {}}
    bundles = [{"name": name, **bundle} for name in ("dags", "never-synced", "team-b")]
    env = {
        **os.environ,
        "AIRFLOW_HOME": str(tmp_path),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"http://127.0.0.1:{api.server_port}/execution/",
        "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_CONFIG_LIST": json.dumps(bundles),
        "AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH": str(tmp_path / "bundles"),
        "PLENUM_BYTECODE_KEY": "none",
        "PLENUM_CLUSTER": "demo",
        "PLENUM_COMPONENT_FILE": str(tmp_path / "component"),
        "PLENUM_HANDOVER_PUBLIC_KEY": PUBLIC_KEY,
        "PLENUM_POD_IP": ADDRESS,
        "PLENUM_POD_UID": "pod",
        "PLENUM_PRELOAD": "no_such_module,colorsys",
    }
    with subprocess.Popen(
        [sys.executable, "-m", "plenum_airflow", "warm"],
        cwd=PYTHON_ROOT,
        env=env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        yield process
        process.kill()


def until(pod, holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert pod.poll() is None, pod.stdout.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_ready():
    with socket.socket() as connection:
        return connection.connect_ex((ADDRESS, handover.READY_PORT)) == 0


def hand_over():
    with socket.socket() as connection:
        if connection.connect_ex((ADDRESS, handover.PORT)):
            return False
        connection.sendall(handover.seal(workload().model_dump_json(), "pod"))
        return True


def test_it_follows_the_snapshot_without_running_it_and_leaves_its_task_nothing_to_import(pod, server, api, tmp_path):
    def held():
        return sorted(folder.name for folder in (tmp_path / "bundles/dags/versions").iterdir())

    until(pod, is_ready)
    assert held() == ["v1"]
    assert (tmp_path / "bundles/team-b/versions/b1/other.py").exists()
    server.publish("v2", archive({"hello.py": DAG}))
    until(pod, lambda: held() == ["v2"])
    assert not (tmp_path / "parsed").exists()
    assert api.states == []

    # Its run began before that change.
    assert hand_over()
    log = pod.stdout.read()
    assert pod.wait() == 0, log
    assert held() == ["v1", "v2"]
    assert (f"Bearer {TOKEN}", "success") in api.states, log
    assert json.loads((tmp_path / "ran").read_text()) == []
    assert TOKEN not in log
    assert "Could not preload no_such_module. ModuleNotFoundError" in log
    assert "colorsys" in json.loads((tmp_path / "preloaded").read_text())


def test_a_task_that_comes_during_the_imports_runs(pod, api, tmp_path):
    until(pod, hand_over)
    assert not is_ready()
    log = pod.stdout.read()
    assert pod.wait() == 0, log
    assert [state for _, state in api.states if state] == ["running", "success"]
