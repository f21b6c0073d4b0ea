"""Reconciles the connections, variables and pools that the spec declares. Rows without our marker belong to users."""

from collections.abc import Iterator
from typing import Any

from airflow.configuration import conf
from airflow.models import Connection, Pool, Variable
from sqlalchemy import select
from sqlalchemy.orm import Session

# Stored in users' databases: never change it.
MANAGED_MARKER = "Managed by Plenum: change it in the AirflowCluster."
CONNECTION_FIELDS = ("conn_type", "host", "schema", "login", "password", "port", "extra")

Fields = dict[str, Any]
Rejection = dict[str, str]


def apply(declaration: dict[str, Any], session: Session) -> list[Rejection]:
    texts = declaration["connections"]
    connections = {name: _parse_connection(text) if text is not None else None for name, text in texts.items()}
    variables: dict[str, Fields | None] = {name: {"val": value} for name, value in declaration["variables"].items()}
    pools = {
        name: {"slots": pool["slots"], "include_deferred": pool["includeDeferred"]}
        for name, pool in declaration["pools"].items()
    }
    _size_default_pool(session, pools.pop(Pool.DEFAULT_POOL_NAME, None))

    unreadable = [name for name, text in texts.items() if text is not None and not connections[name]]
    return [
        *({"kind": "connection", "name": name, "reason": "InvalidConnection"} for name in unreadable),
        *_reconcile(session, Connection, "conn_id", connections),
        *_reconcile(session, Variable, "key", variables),
        *_reconcile(session, Pool, "pool", dict(pools)),
    ]


def _parse_connection(text: str) -> Fields | None:
    text = text.strip()
    try:
        parsed = Connection.from_json(text, "declared") if text.startswith("{") else Connection("declared", uri=text)
    except Exception:
        # Airflow's message would quote the password.
        return None
    fields = {field: getattr(parsed, field) for field in CONNECTION_FIELDS}
    description = f"{parsed.description}\n\n{MANAGED_MARKER}" if parsed.description else MANAGED_MARKER
    return {**fields, "description": description} if parsed.conn_type else None


def _reconcile(session: Session, model: Any, key: str, wanted: dict[str, Fields | None]) -> Iterator[Rejection]:
    """A row whose name maps to None in `wanted` is left unchanged."""
    column = getattr(model, key)
    query = select(model).where(column.in_(wanted) | model.description.contains(MANAGED_MARKER))
    rows = {getattr(row, key): row for row in session.scalars(query)}
    for name, row in rows.items():
        if name not in wanted and not (model is Pool and name == Pool.DEFAULT_POOL_NAME):
            session.delete(row)

    for name, fields in wanted.items():
        if name in rows and MANAGED_MARKER not in (rows[name].description or ""):
            yield {"kind": model.__name__.lower(), "name": name, "reason": "MadeByHand"}
        elif fields:
            row = rows.get(name) or model(**{key: name})
            _update(row, fields)
            session.add(row)


def _size_default_pool(session: Session, fields: Fields | None) -> None:
    """Airflow creates this pool itself, so it is never deleted, nor rejected as `MadeByHand`."""
    pool = session.scalars(select(Pool).where(Pool.pool == Pool.DEFAULT_POOL_NAME)).one()
    if fields:
        _update(pool, fields)
    elif pool.description == MANAGED_MARKER:
        slots = conf.getint("core", "default_pool_task_slot_count")
        _update(pool, {"slots": slots, "include_deferred": False, "description": "Default pool"})


def _update(row: Any, fields: Fields) -> None:
    for field, value in {"description": MANAGED_MARKER, **fields}.items():
        # Encryption gives new bytes each time, so an equal value would still be a write.
        if getattr(row, field) != value:
            setattr(row, field, value)
            if field == "password" and not value:
                # Airflow's setter ignores an empty one.
                row._password, row.is_encrypted = None, False
