"""
Imports each DAG file that imports today, on the new image.

The database still has the old schema, which this Airflow's models can't read. So it is read with plain SQL, of
columns that every Airflow 3 has.
"""

import multiprocessing
import os
from multiprocessing.connection import Connection
from pathlib import Path

from airflow import settings
from airflow.dag_processing.bundles.manager import DagBundlesManager
from airflow.sdk.execution_time import supervisor, task_runner
from sqlalchemy import text

from plenum_airflow import compat, exits
from plenum_airflow.bundle import dags_folder
from plenum_airflow.dag_processor import executor_names
from plenum_airflow.database import wait_for_database
from plenum_airflow.trial.read_only_secrets import ReadOnlySecrets
from plenum_airflow.workarounds import segfaults

_GOOD_FILES = """
SELECT DISTINCT bundle_name, relative_fileloc FROM dag
WHERE NOT is_stale AND relative_fileloc IS NOT NULL AND NOT EXISTS (
  SELECT FROM import_error WHERE import_error.bundle_name = dag.bundle_name AND filename = relative_fileloc
)
ORDER BY 1, 2
"""
NAMED_FILES = 3


class DagsWouldNotImport(Exception):
    pass


def check() -> None:
    wait_for_database()
    with settings.engine.connect() as database:
        rows = list(database.execute(text(_GOOD_FILES)))
        secrets = ReadOnlySecrets(database)
    settings.engine.dispose()
    dags_folder.install()
    executor_names.install()
    segfaults.install()

    failures = []
    for bundle in DagBundlesManager().get_all_dag_bundles():
        paths = sorted({_outside_archives(path) for name, path in rows if name == bundle.name})
        if paths:
            bundle.initialize()
        # A file that a commit has just removed is no loss.
        for path in (path for path in paths if (bundle.path / path).exists()):
            if error := error_of(bundle.path, path, secrets):
                print(f"{path} of the source {bundle.name} would not import:\n{error}", flush=True)
                failures.append(f"{path} ({error.strip().splitlines()[-1][:120]})")
    if failures:
        more = f" and {len(failures) - NAMED_FILES} more" if len(failures) > NAMED_FILES else ""
        raise DagsWouldNotImport(
            f"Mend or remove what imports today, but not on Airflow {os.environ['PLENUM_AIRFLOW_VERSION']}: "
            f"{', '.join(failures[:NAMED_FILES])}{more}."
        )


def _outside_archives(path: str) -> str:
    archive, found, _ = path.partition(".zip/")
    return f"{archive}.zip" if found else path


def error_of(folder: Path, path: str, secrets: object) -> str:
    """Empty if the file imports. Each gets a process of its own, as in the DAG processor."""
    processes = multiprocessing.get_context("fork")
    answer, reply = processes.Pipe(duplex=False)
    child = processes.Process(target=_import, args=[folder, path, secrets, reply])
    child.start()
    reply.close()
    try:
        return str(answer.recv())
    except EOFError:
        child.join()
        return f"The process that imports it {exits.describe(child.exitcode or 0)}."
    finally:
        child.kill()
        child.join()


def _import(folder: Path, path: str, secrets: object, reply: Connection) -> None:
    from airflow.dag_processing.processor import _serialize_dags
    from structlog import get_logger

    os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "client"
    supervisor.block_orm_access()
    task_runner.SUPERVISOR_COMMS = secrets  # type: ignore[assignment]
    bag = compat.dagbag().BundleDagBag(dag_folder=folder / path, bundle_path=folder, load_op_links=False)
    _, unserializable = _serialize_dags(bag, get_logger())
    reply.send("\n".join({**bag.import_errors, **unserializable}.values()))
