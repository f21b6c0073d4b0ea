"""Prepares a cluster's database in one Airflow start-up: the schema, the admin, and the bytecode cache."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NoReturn

from plenum_airflow import bytecode
from plenum_airflow.registry.patches import ImageDoesNotFit
from plenum_airflow.trial import version

# src/airflow/upgrade/findings.ts is the other side.
FINDING_EXIT_CODE = 3


def main() -> None:
    version.check()
    with tempfile.NamedTemporaryFile("r") as misfits, tempfile.NamedTemporaryFile("r") as for_tasks:
        command = [sys.executable, "-m", "plenum_airflow.jobs.precompile", misfits.name, for_tasks.name]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as precompile:
            if finding := _migrate():
                precompile.kill()
                _report(finding)
        # Otherwise the components would start, and crash on it again and again.
        if message := misfits.read():
            raise ImageDoesNotFit(message)
        bytecode.publish(for_tasks.read().splitlines())


def _migrate() -> dict[str, object] | None:
    """Returns what keeps it from changing anything, if anything does."""
    # Imported after the precompile process has started, so that the two compile in parallel.
    from airflow.providers_manager import ProvidersManager
    from airflow.utils.db import upgradedb

    from plenum_airflow.database import wait_for_database
    from plenum_airflow.jobs import existing_database, schema_record
    from plenum_airflow.jobs.admin import ensure_admin

    ProvidersManager().initialize_providers_configuration()
    wait_for_database()
    history = os.environ.get("PLENUM_HISTORY_ID")
    if history is not None and (loss := existing_database.loss(history)):
        return {"loss": loss}
    if history is None and "PLENUM_BACKUP" not in os.environ and existing_database.is_half_migrated():
        return {"loss": "The database is half migrated.", "halfMigrated": True}
    if (older := existing_database.older_version()) and "PLENUM_BACKUP" not in os.environ:
        return {"olderVersion": older}
    with schema_record.migrating():
        upgradedb()
    existing_database.mark_foreign_dags_stale()
    ensure_admin()
    return None


def _report(finding: dict[str, object]) -> NoReturn:
    print(f"Nothing was migrated: {finding}")
    Path("/dev/termination-log").write_text(json.dumps(finding))
    sys.exit(FINDING_EXIT_CODE)
