"""The migration's checks and repairs for a database that another Airflow installation has used."""

from airflow import __version__
from airflow.dag_processing.bundles.manager import DagBundlesManager
from airflow.models.dag import DagModel
from airflow.utils import db
from airflow.utils.session import create_session
from sqlalchemy import or_, update


class NewerSchema(Exception):
    pass


class OlderSchema(Exception):
    pass


def refuse_other_schema(*, may_upgrade: bool) -> None:
    """For a newer one, Alembic would only say that it can't locate a revision."""
    with create_session() as session:
        revision = db._get_current_revision(session)
    scripts = db._get_script_object()
    known = {script.revision for script in scripts.walk_revisions()}
    if revision and revision not in known:
        raise NewerSchema(
            f"Airflow {__version__} does not know the database's schema ({revision}), and has changed nothing. "
            "Set spec.version to the Airflow that last used it, or a later one; from Airflow 2, upgrade to 2.7 first."
        )
    # The catalog's default moves with Plenum's releases, and must not take a retained or restored database along.
    if revision and revision != scripts.get_current_head() and not may_upgrade:
        raise OlderSchema(
            f"The database is from an Airflow before {__version__}, the default, and nothing was changed. "
            f"Set spec.version to the Airflow that last used it, or to {__version__} to migrate it with no backup."
        )


def mark_foreign_dags_stale() -> None:
    """
    Marks DAGs of bundles that this cluster lacks, such as `dags-folder`, as stale until they are parsed again.

    Airflow would go on scheduling them, and each task would fail because its bundle is missing.
    """
    ours = list(DagBundlesManager()._bundle_config)
    foreign = or_(DagModel.bundle_name.is_(None), DagModel.bundle_name.not_in(ours))
    with create_session() as session:
        session.execute(update(DagModel).where(foreign, ~DagModel.is_stale).values(is_stale=True))
