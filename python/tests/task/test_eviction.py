import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

from paths import PYTHON_ROOT

# Like Airflow's, this supervisor forks the task and has work left when the task has ended.
SUPERVISOR = """
import os, signal, subprocess, sys, time
from plenum_airflow.task.eviction import Eviction

def say(text):
    os.write(1, f"{{text}}\\n".encode())

eviction = Eviction(grace_seconds={grace_seconds})
{before_task}
if (task := os.fork()) == 0:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    {task}
    os._exit(0)
# It polls, as Airflow's does: Python can miss a signal that comes just before a blocking call.
while not (ended := os.waitpid(task, os.WNOHANG))[0]:
    time.sleep(0.01)
code = os.waitstatus_to_exitcode(ended[1])
say(f"task ended with {{code}}, evicted: {{eviction.began}}")
"""
AFTER_FORK = 'os.register_at_fork(after_in_parent=lambda: say("ready"))'
WORK = 'say("ready"); time.sleep(60)'
ON_KILL = 'signal.signal(signal.SIGTERM, lambda *_: say("on_kill"))'


@contextmanager
def supervisor(task, *, grace_seconds=60, before_task=AFTER_FORK, ready=2):
    """Yields once the supervisor and its task have each said that they are ready."""
    code = SUPERVISOR.format(task=task, grace_seconds=grace_seconds, before_task=before_task)
    with subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=PYTHON_ROOT,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            assert [process.stdout.readline() for _ in range(ready)] == ["ready\n"] * ready
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def test_a_task_that_is_left_alone_is_not_evicted():
    with supervisor('say("ready")') as process:
        assert process.stdout.read() == "task ended with 0, evicted: False\n"


def test_the_supervisor_outlives_its_evicted_task():
    with supervisor(WORK) as process:
        process.terminate()
        assert process.stdout.read() == "task ended with -15, evicted: True\n"
        assert process.wait() == 0


def test_a_task_that_goes_on_is_killed_after_its_grace_with_all_it_started():
    child = 'subprocess.Popen(["sh", "-c", "sleep 60; echo survived"])'
    with supervisor(f"{ON_KILL}; {child}; {WORK}", grace_seconds=2) as process:
        process.terminate()
        assert process.stdout.readline() == "on_kill\n"
        # A second signal must neither repeat on_kill nor end the supervisor.
        process.terminate()
        # This reads until every process that holds the pipe has ended.
        assert process.stdout.read() == "task ended with -9, evicted: True\n"


def test_an_eviction_before_the_task_starts_ends_the_pod_at_once():
    with supervisor('say("started")', before_task=WORK, ready=1) as process:
        process.terminate()
        assert process.stdout.read() == ""
        assert process.wait() == 143
