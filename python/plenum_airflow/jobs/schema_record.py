"""
What Plenum notes in the database about Airflow's schema: whose version it is, and whether a migration is unfinished.

Several versions share one Alembic revision, and a migration that fails leaves no mark of its own.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from airflow import __version__
from airflow.utils.session import create_session
from sqlalchemy import text
from sqlalchemy.orm import Session

# The DAG server's, which may be creating the same schema.
_WRITE_LOCK = 0x706C656E756D


def read(table: str, column: str) -> Any:
    """None if there is no such table yet."""
    with create_session() as session:
        if session.scalar(text("SELECT to_regclass(:table)"), {"table": table}) is None:
            return None
        return session.scalar(text(f"SELECT {column} FROM {table} LIMIT 1"))


def last_version() -> str | None:
    version: str | None = read("plenum.airflow", "version")
    return version


@contextmanager
def migrating() -> Iterator[None]:
    """No backup is taken meanwhile, nor afterwards if the block fails."""
    _write(last_version(), is_migrating=True)
    yield
    _write(__version__, is_migrating=False)


def lock_schema(session: Session) -> None:
    """Makes the schema `plenum` if need be, and keeps others from changing it until the transaction ends."""
    session.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": _WRITE_LOCK})
    # Even IF NOT EXISTS needs a right that the user of an external database may lack.
    # to_regnamespace() answers from the connection's cache, which misses what the lock's last holder made.
    if not session.scalar(text("SELECT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'plenum')")):
        session.execute(text("CREATE SCHEMA plenum"))


def _write(version: str | None, *, is_migrating: bool) -> None:
    with create_session() as session:
        lock_schema(session)
        session.execute(text("CREATE TABLE IF NOT EXISTS plenum.airflow (version text, migrating boolean NOT NULL)"))
        session.execute(text("DELETE FROM plenum.airflow"))
        row = {"version": version, "migrating": is_migrating}
        session.execute(text("INSERT INTO plenum.airflow VALUES (:version, :migrating)"), row)
