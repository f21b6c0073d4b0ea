"""
For `run_as_user`, Airflow starts the task again through sudo, which drops PYTHONPATH and with it this package.

Here the new process gets the package and its patches, and a pod in which sudo can't work says what it lacks.
"""

import os
import shutil
import subprocess
from pathlib import Path
from typing import Any, NoReturn

from airflow.sdk.execution_time import task_runner

from plenum_airflow.registry import patches

_RESTART = """
import os, sys
os.environ["PYTHONPATH"] = sys.argv[1]
sys.path[1:1] = sys.argv[1].split(os.pathsep)
from plenum_airflow.task import impersonation
impersonation.main()
"""


def install() -> None:
    startup = task_runner.startup

    def startup_through_sudo(*args: Any, **options: Any) -> Any:
        execvp, os.execvp = os.execvp, _exec_sudo  # type: ignore[assignment]
        try:
            return startup(*args, **options)
        finally:
            os.execvp = execvp

    task_runner.startup = startup_through_sudo


def _exec_sudo(program: str, command: list[str]) -> NoReturn:
    if program == "sudo":
        *sudo, python, _, _ = command
        _check(sudo, python)
        python_path = os.environ.get("PYTHONPATH", str(Path(__file__).parents[2]))
        command = [*sudo, python, "-c", _RESTART, python_path]
    os.execvpe(program, command, os.environ)


def _check(sudo: list[str], python: str) -> None:
    problem = "The image has no sudo."
    if shutil.which("sudo"):
        trial = subprocess.run(["sudo", "-n", *sudo[1:], python, "-Sc", ""], capture_output=True, text=True)
        if trial.returncode == 0:
            return
        problem = trial.stderr.strip()
    raise RuntimeError(
        f"run_as_user needs an image in which sudo lets this user become {sudo[-1]}, and a podTemplate that sets "
        f"allowPrivilegeEscalation and adds the capabilities SETUID and SETGID. {problem}"
    )


def main() -> None:
    patches.apply("task")
    task_runner.main()
