import subprocess
import sys

from archives import archive
from paths import PYTHON_ROOT

# libc's resolver holds its lock too briefly to aim at, so this one is held until a fork has begun.
FORK_DURING_LOOKUP = """
import os, socket, threading
from plenum_airflow.bundle import follower

resolver, is_looking_up, is_forking = threading.Lock(), threading.Event(), threading.Event()
look_up = socket.getaddrinfo

def look_up_slowly(*args):
    with resolver:
        is_looking_up.set()
        is_forking.wait()
        return look_up(*args)

follower.POLL_SECONDS = 0.01
follower.start(importable=False)
os.register_at_fork(before=is_forking.set)
socket.getaddrinfo = look_up_slowly
is_looking_up.wait()
if os.fork() == 0:
    print("locked" if resolver.locked() else "free", flush=True)
    # A pool process forks in turn, for each task.
    if os.fork() == 0:
        print("forked again", flush=True)
    os._exit(0)
os.wait()
is_looking_up.clear()
is_looking_up.wait()
"""


def test_a_fork_inherits_no_lock_and_the_follower_goes_on(server, tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH", str(tmp_path / "bundles"))
    monkeypatch.setenv("PLENUM_REAL_HOME", str(tmp_path))
    server.publish("v1", archive({"a.py": ""}))
    output = subprocess.check_output(
        [sys.executable, "-c", FORK_DURING_LOOKUP], cwd=PYTHON_ROOT, text=True, timeout=300
    )
    assert output.splitlines()[-2:] == ["free", "forked again"]
