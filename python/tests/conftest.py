import json
import os
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

# Airflow writes its configuration and logs there as soon as it is imported.
airflow_home = tempfile.TemporaryDirectory(prefix="plenum-airflow-home-")
os.environ["AIRFLOW_HOME"] = airflow_home.name

TOKEN = "dag-server-token"


def pytest_unconfigure():
    airflow_home.cleanup()


class DagServer(ThreadingHTTPServer):
    """A fake DAG server: it serves and stores bodies by path, and fails on demand."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.bodies = {}
        self.requests = []
        self.down = False
        # One for each coming request: a status to answer with, or a slice of the body to send before hanging up.
        self.faults = []

    def publish(self, version, archive, bundle="dags"):
        self.bodies[f"/bundles/{bundle}/versions/{version}"] = archive
        self.bodies[f"/bundles/{bundle}/current"] = json.dumps({"version": version}).encode()


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        server = self.server
        server.requests.append(self.path)
        upload = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        fault = server.faults.pop(0) if server.faults else None
        if server.down:
            return
        if self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.answer(401)
        elif isinstance(fault, int):
            self.answer(fault)
        elif self.command == "PUT":
            server.bodies[self.path] = upload
            self.answer(204)
        elif self.path in server.bodies:
            self.answer(200, server.bodies[self.path], fault)
        else:
            self.answer(404)

    do_GET = do_PUT = respond

    def answer(self, status, body=b"", part=None):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[part] if part else body)

    def log_message(self, *_):
        pass


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("PLENUM_CLUSTER", "demo")
    monkeypatch.setenv("PLENUM_DAG_SERVER_TOKEN", TOKEN)


@pytest.fixture
def server(monkeypatch):
    with DagServer() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}).start()
        monkeypatch.setenv("PLENUM_DAG_SERVER_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("PLENUM_DAG_SERVER_TOKEN", TOKEN)
        yield server
        server.shutdown()
