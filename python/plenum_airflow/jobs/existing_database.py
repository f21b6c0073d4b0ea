"""The migration's checks and repairs for a database that has been used before."""

from airflow import __version__
from airflow.dag_processing.bundles.manager import DagBundlesManager
from airflow.models.dag import DagModel
from airflow.utils import db
from airflow.utils.db_manager import RunDBManager
from airflow.utils.session import create_session
from sqlalchemy import or_, update

from plenum_airflow.jobs import schema_record


class NewerSchema(Exception):
    pass


def loss(expected_history: str) -> str | None:
    """For a cluster that had history. Its id is empty if the operator had yet to learn it."""
    if _revision() is None:
        return "The database is empty."
    if expected_history and str(schema_record.read("plenum.history", "id")) != expected_history:
        return "The database was replaced by another."
    return None


def is_half_migrated() -> bool:
    """A migration was left unfinished, and this Airflow can't take the schema as it is."""
    revision = _revision()
    is_usable = revision is None or revision == db._get_script_object().get_current_head()
    return not is_usable and bool(schema_record.read("plenum.airflow", "migrating"))


def older_version() -> str | None:
    """The Airflow that left the database, if this one would change its schema."""
    revision, scripts = _revision(), db._get_script_object()
    if revision is None:
        return None
    # The newest first. Alembic would only say that it can't locate a revision.
    known = [script.revision for script in scripts.walk_revisions()]
    if revision not in known:
        raise NewerSchema(
            f"Airflow {__version__} does not know the database's schema ({revision}), and has changed nothing. "
            "Set spec.version to the Airflow that last used it, or a later one; from Airflow 2, upgrade to 2.7 first."
        )
    if revision == known[0]:
        return __version__ if _has_older_provider_tables() else None
    versions = {head: version for version, head in db._REVISION_HEADS_MAP.items()}
    released = next((versions[each] for each in known[known.index(revision) :] if each in versions), "2.6.0")
    return schema_record.last_version() or released


def _revision() -> str | None:
    with create_session() as session:
        revision: str | None = db._get_current_revision(session)
        return revision


def _has_older_provider_tables() -> bool:
    with create_session() as session:
        managers = [manager(session) for manager in RunDBManager()._managers]  # type: ignore[operator]  # Classes.
        return any(each.get_current_revision() and not each.check_migration() for each in managers)


def mark_foreign_dags_stale() -> None:
    """
    Marks DAGs of bundles that this cluster lacks, such as `dags-folder`, as stale until they are parsed again.

    Airflow would go on scheduling them, and each task would fail because its bundle is missing.
    """
    ours = list(DagBundlesManager()._bundle_config)
    foreign = or_(DagModel.bundle_name.is_(None), DagModel.bundle_name.not_in(ours))
    with create_session() as session:
        session.execute(update(DagModel).where(foreign, ~DagModel.is_stale).values(is_stale=True))
