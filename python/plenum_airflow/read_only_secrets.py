"""Variables and connections for code that may read them, and must change nothing."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, TypedDict

from airflow.sdk.exceptions import ErrorType
from airflow.sdk.execution_time import comms
from cryptography.fernet import InvalidToken
from sqlalchemy import text

_CONNECTIONS = """
SELECT conn_id, conn_type, host, schema, login, port, password, is_encrypted, extra, is_extra_encrypted FROM connection
"""


class Secrets(TypedDict):
    variables: dict[str, str | None]
    connections: dict[str, dict[str, Any]]


def read_secrets(database: Any) -> Secrets:
    """With plain SQL, of columns that every Airflow 3 has. What can't be decrypted is left out."""
    return {"variables": dict(_variables(database)), "connections": dict(_connections(database))}


def _variables(database: Any) -> Iterator[tuple[str, str | None]]:
    for row in database.execute(text("SELECT key, val, is_encrypted FROM variable")):
        with suppress(InvalidToken):
            yield row.key, _plain(row.val, row.is_encrypted)


def _connections(database: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    for row in database.execute(text(_CONNECTIONS)):
        fields = {name: getattr(row, name) for name in ("conn_id", "conn_type", "host", "schema", "login", "port")}
        with suppress(InvalidToken):
            password, extra = _plain(row.password, row.is_encrypted), _plain(row.extra, row.is_extra_encrypted)
            yield row.conn_id, {**fields, "password": password, "extra": extra}


def _plain(value: str | None, is_encrypted: bool) -> str | None:
    from airflow.models.crypto import get_fernet

    return get_fernet().decrypt(value.encode()).decode() if value and is_encrypted else value


class ReadOnlySecrets:
    """Answers a DAG file's requests as the DAG processor would. A write lasts only as long as its process."""

    def __init__(self, secrets: Secrets) -> None:
        self._variables, self._connections = dict(secrets["variables"]), secrets["connections"]

    def send(self, msg: Any) -> Any:
        match msg:
            case comms.GetVariable(key=key) if key in self._variables:
                return comms.VariableResult(key=key, value=self._variables[key])
            case comms.GetVariable(key=key):
                return comms.ErrorResponse(error=ErrorType.VARIABLE_NOT_FOUND, detail={"key": key})
            case comms.GetConnection(conn_id=name) if name in self._connections:
                return comms.ConnectionResult(**self._connections[name])
            case comms.GetConnection(conn_id=name):
                return comms.ErrorResponse(error=ErrorType.CONNECTION_NOT_FOUND, detail={"conn_id": name})
            case comms.PutVariable(key=key, value=value):
                self._variables[key] = value
            case comms.DeleteVariable(key=key):
                self._variables.pop(key, None)
            # As if nothing had run yet.
            case comms.GetXCom(key=key):
                return comms.XComResult(key=key, value=None)
            case comms.GetXComSequenceSlice():
                return comms.XComSequenceSliceResult(root=[])
            case comms.GetTICount():
                return comms.TICount(count=0)
            case comms.GetTaskStates():
                return comms.TaskStatesResult(task_states={})
            case comms.GetPreviousDagRun():
                return comms.PreviousDagRunResult()
        return comms.OKResponse(ok=True)

    async def asend(self, msg: Any) -> Any:
        return self.send(msg)
