"""
Compiles the modules that components and tasks will import, for the bytecode cache. Runs beside the migration.

With those imported, it also checks the patches, and writes what doesn't fit to the file that it is given.
"""

import compileall
import gc
import os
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
    # A task has no database, so Airflow sets up its default one.
    "aiosqlite",
    "cadwyn",
    "uvicorn",
    "plenum_airflow.executor",
    "plenum_airflow.task.supervisor",
    "plenum_airflow.warm.pod",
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
    with suppress(Exception):
        from plenum_airflow.task import supervisor
        from plenum_airflow.warm import preload

        for step in (*preload.IMPORTING_STEPS, supervisor.load_plugins):
            preload.try_step(step)
    # Tearing all those modules down would take seconds.
    os._exit(0)
