"""Imports what every task's pod does, and writes the paths of those .pyc files to the file that it is given."""

import compileall
import os
import sys
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from py_compile import PycInvalidationMode

from plenum_airflow.task import quick_start

# A task's pod has no database, so Airflow sets up its default one.
IMPORTED = ("aiosqlite", "plenum_airflow.logs.plain_s3", "plenum_airflow.task.pod", "plenum_airflow.warm.pod")

if __name__ == "__main__":
    quick_start.import_airflow()
    from plenum_airflow.task import supervisor
    from plenum_airflow.warm import preload

    for step in (*preload.IMPORTING_STEPS, supervisor.prepare_to_fork):
        preload.try_step(step)
    for module in IMPORTED:
        with suppress(ImportError):
            import_module(module)
    # Each pod's copy of this package has times of its own, so its bytecode must be checked by content.
    for folder, _, names in os.walk(Path(__file__).parents[1], followlinks=True):
        for name in names if "/.." not in folder else ():
            compileall.compile_file(
                Path(folder, name), force=True, quiet=2, invalidation_mode=PycInvalidationMode.CHECKED_HASH
            )
    loaded = (getattr(getattr(each, "__spec__", None), "cached", None) for each in list(sys.modules.values()))
    Path(sys.argv[1]).write_text("\n".join(filter(None, loaded)))
    os._exit(0)
