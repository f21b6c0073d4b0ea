"""Prepares a cluster's database in one Airflow start-up: the schema, the admin, and the bytecode cache."""

import subprocess
import sys

from plenum_airflow import bytecode
from plenum_airflow.jobs import version_check


def main() -> None:
    version_check.main()
    with subprocess.Popen([sys.executable, "-m", "plenum_airflow.jobs.precompile"], stdout=subprocess.DEVNULL):
        _migrate()
    bytecode.publish()


def _migrate() -> None:
    # Imported after the precompile process has started, so that the two compile in parallel.
    from airflow.providers_manager import ProvidersManager
    from airflow.utils.db import upgradedb

    from plenum_airflow.database import wait_for_database
    from plenum_airflow.jobs.admin import ensure_admin
    from plenum_airflow.jobs.existing_database import mark_foreign_dags_stale, refuse_newer_schema

    ProvidersManager().initialize_providers_configuration()
    wait_for_database()
    refuse_newer_schema()
    upgradedb()
    mark_foreign_dags_stale()
    ensure_admin()
