"""One real Airflow start-up, which logs in each of the ways that a pod does."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from paths import PYTHON_ROOT

SCRIPT = """
import logging, os, sys, uuid
from plenum_airflow.logs import json_console
json_console.install()

import structlog
from airflow.executors.workloads import BundleInfo, TaskInstance
from airflow.jobs.triggerer_job_runner import TriggerLoggingFactory
from airflow.sdk.execution_time import supervisor
from airflow.sdk.log import configure_logging, logging_processors, mask_secret
from unittest.mock import Mock

try:
    raise KeyError("why")
except KeyError:
    logging.getLogger("airflow.jobs").exception("from a component: %s", 1)
loop = []
loop.append(loop)
structlog.get_logger().info("with a loop", value=loop)

ti = TaskInstance(
    id=uuid.uuid4(), dag_version_id=uuid.uuid4(), dag_id="d", task_id="t", run_id='r/"1"', try_number=2,
    pool_slots=1, queue="default", priority_weight=1,
)
trigger_log = TriggerLoggingFactory(log_path="trigger.log", ti=ti)
for _ in range(2):
    trigger_log(logging_processors(json_output=True)).info("from a trigger")


def task():
    print("the password is hunter2-hunter2")
    for _ in range(20):
        print("x" * 100_000)


# As a Celery worker does.
configure_logging(output=sys.stdout.buffer)
mask_secret("hunter2-hunter2")
supervisor.ActivitySubprocess._on_child_started = lambda self, ti, **_: setattr(self, "ti", ti)
sys.stdout.flush()
for number in range(3):
    if os.fork() == 0:
        logger, _ = supervisor._configure_logging(f"task-{number}.log", Mock())
        supervisor.ActivitySubprocess.start(
            what=ti.model_copy(update={"map_index": number}), dag_rel_path="d.py", bundle_info=BundleInfo(name="dags"),
            client=Mock(), target=task, logger=logger, subprocess_logs_to_stdout=True,
        ).wait()
        os._exit(0)
for _ in range(3):
    os.wait()
"""

TASK = {"dag_id": "d", "task_id": "t", "run_id": 'r/"1"', "try_number": 2}


@pytest.fixture(scope="module")
def lines():
    command = [sys.executable, "-c", SCRIPT]
    ended = subprocess.run(command, cwd=PYTHON_ROOT, capture_output=True, check=True, timeout=240)
    return [json.loads(line) for line in (ended.stdout + ended.stderr).splitlines()]


def starting_with(lines, text):
    return [line for line in lines if line["event"].startswith(text)]


def test_a_components_line_is_json_with_its_traceback(lines):
    [line] = starting_with(lines, "from a component: 1")
    assert (line["level"], line["logger"]) == ("error", "airflow.jobs")
    assert line["exception"].endswith("KeyError: 'why'")


def test_a_value_that_json_cannot_hold_becomes_text(lines):
    assert starting_with(lines, "with a loop")[0]["value"] == "[[...]]"


def test_a_triggers_lines_name_its_task(lines):
    assert [line.items() >= TASK.items() for line in starting_with(lines, "from a trigger")] == [True, True]


def test_a_tasks_line_comes_once_masked_and_names_its_task(lines):
    found = starting_with(lines, "the password is")
    assert sorted(line["map_index"] for line in found) == [0, 1, 2]
    assert all(line.items() >= (TASK | {"event": "the password is ***"}).items() for line in found)


def test_long_lines_of_tasks_that_run_at_once_stay_whole(lines):
    assert len(starting_with(lines, "x" * 100_000)) == 60


@pytest.mark.usefixtures("lines")
def test_the_tasks_own_log_is_unchanged():
    first = json.loads(Path(os.environ["AIRFLOW_HOME"], "logs/task-0.log").read_text().splitlines()[0])
    assert first["event"] == "the password is ***"
    assert "dag_id" not in first
