import subprocess
import sys
import time
from pathlib import Path

from paths import PYTHON_ROOT

from plenum_airflow.logs.one_writer import turn_at

SECOND = """
from plenum_airflow.logs.one_writer import turn_at
with turn_at("another.log"), turn_at("attempt=1.log"):
    print("my turn")
"""


def test_a_second_supervisor_waits_for_the_same_log_and_no_other():
    with turn_at("attempt=1.log"):
        second = subprocess.Popen([sys.executable, "-c", SECOND], cwd=PYTHON_ROOT, stdout=subprocess.PIPE, text=True)
        while not any(
            "->" in line and f" {second.pid} " in line for line in Path("/proc/locks").read_text().split("\n")
        ):
            assert second.poll() is None
            time.sleep(0.02)
    assert second.communicate()[0].endswith("my turn\n")
