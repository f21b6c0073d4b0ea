"""Prepares a cluster's database in one Airflow start-up: the schema, the admin, and the bytecode cache."""

import os
import subprocess
import sys
import tempfile

from plenum_airflow import bytecode
from plenum_airflow.registry.patches import ImageDoesNotFit
from plenum_airflow.trial import version


def main() -> None:
    version.check()
    with tempfile.NamedTemporaryFile("r") as misfits:
        command = [sys.executable, "-m", "plenum_airflow.jobs.precompile", misfits.name]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL):
            _migrate()
        # Otherwise the components would start, and crash on it again and again.
        if message := misfits.read():
            raise ImageDoesNotFit(message)
    bytecode.publish()


def _migrate() -> None:
    # Imported after the precompile process has started, so that the two compile in parallel.
    from airflow.providers_manager import ProvidersManager
    from airflow.utils.db import upgradedb

    from plenum_airflow.database import wait_for_database
    from plenum_airflow.jobs.admin import ensure_admin
    from plenum_airflow.jobs.existing_database import mark_foreign_dags_stale, refuse_other_schema

    ProvidersManager().initialize_providers_configuration()
    wait_for_database()
    refuse_other_schema(may_upgrade="PLENUM_VERSION_IS_CHOSEN" in os.environ)
    upgradedb()
    mark_foreign_dags_stale()
    ensure_admin()
