"""
Compiles the modules that components and tasks will import, for the bytecode cache. Runs beside the migration.

With those imported, it also checks the patches, and writes what doesn't fit to the first file that it is given.
The second gets the list of task_modules.py.
"""

import compileall
import gc
import os
import subprocess
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from plenum_airflow.registry.patches import ImageDoesNotFit
from plenum_airflow.trial import fit

# Modules that the migration doesn't import come first, so that little is compiled twice.
IMPORTED = (
    "kubernetes",
    "kubernetes_asyncio",
    "boto3",
    "cadwyn",
    "uvicorn",
    "plenum_airflow.executor",
    "plenum_airflow.reuse.parent",
    "plenum_airflow.gate.check",
    "airflow.cli.cli_config",
    "airflow.cli.commands.dag_processor_command",
    "airflow.cli.commands.scheduler_command",
    "airflow.cli.commands.triggerer_command",
    "airflow.providers.amazon.aws.log.s3_task_handler",
    "airflow.providers.fab.www.app",
)

# Importing the API's routes takes several times as long as compiling them.
COMPILED = ("airflow.api_fastapi",)

if __name__ == "__main__":
    gc.disable()
    for module in IMPORTED + COMPILED:
        # Another Airflow version may lack one; it is then compiled where it is used.
        with suppress(Exception):
            imported = import_module(module)
            if module in COMPILED:
                compileall.compile_dir(imported.__path__[0], quiet=2)
    try:
        fit.check()
    except ImageDoesNotFit as error:
        Path(sys.argv[1]).write_text(str(error))
    # In a process of its own, which has imported nothing else, and with no database.
    env = {name: value for name, value in os.environ.items() if not name.startswith("AIRFLOW__DATABASE__")}
    subprocess.run([sys.executable, "-m", "plenum_airflow.jobs.task_modules", sys.argv[2]], env=env, check=False)
    # Tearing all those modules down would take seconds.
    os._exit(0)
