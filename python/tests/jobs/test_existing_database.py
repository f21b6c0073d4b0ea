import pytest
from airflow.utils import db
from airflow.utils.session import create_session
from sqlalchemy import text

from plenum_airflow.jobs import schema_record
from plenum_airflow.jobs.existing_database import NewerSchema, loss, older_version


def stamp(revision):
    with create_session() as session:
        session.execute(text("DROP TABLE IF EXISTS alembic_version"))
        session.execute(text("CREATE TABLE alembic_version AS SELECT :revision AS version_num"), {"revision": revision})


def test_the_old_version_is_read_from_the_database(monkeypatch):
    # The record needs PostgreSQL, and the tests on real pods cover it.
    monkeypatch.setattr(schema_record, "last_version", lambda: None)
    stamp(db._get_script_object().get_current_head())
    assert older_version() is None
    stamp(db._REVISION_HEADS_MAP["3.0.3"])
    assert older_version() == "3.0.3"
    monkeypatch.setattr(schema_record, "last_version", lambda: "3.0.6")
    assert older_version() == "3.0.6"
    stamp("unknown")
    with pytest.raises(NewerSchema, match="changed nothing"):
        older_version()


def test_a_database_with_no_tables_has_lost_its_history():
    stamp("any")
    assert loss("") is None
    with create_session() as session:
        session.execute(text("DROP TABLE alembic_version"))
    assert loss("") == "The database is empty."
    assert older_version() is None
