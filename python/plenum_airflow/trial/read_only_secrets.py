from typing import Any

from airflow.models.crypto import get_fernet
from airflow.sdk.exceptions import ErrorType
from airflow.sdk.execution_time import comms
from sqlalchemy import text

_CONNECTIONS = """
SELECT conn_id, conn_type, host, schema, login, port, password, is_encrypted, extra, is_extra_encrypted FROM connection
"""


class ReadOnlySecrets:
    """Answers a DAG file's requests for variables and connections, as the DAG processor would. Writes are dropped."""

    def __init__(self, database: Any) -> None:
        self._variables = {
            row.key: row for row in database.execute(text("SELECT key, val, is_encrypted FROM variable"))
        }
        self._connections = {row.conn_id: row for row in database.execute(text(_CONNECTIONS))}

    def send(self, msg: Any) -> Any:
        if isinstance(msg, comms.GetVariable):
            if not (row := self._variables.get(msg.key)):
                return comms.ErrorResponse(error=ErrorType.VARIABLE_NOT_FOUND, detail={"key": msg.key})
            return comms.VariableResult(key=msg.key, value=_plain(row.val, row.is_encrypted))
        if isinstance(msg, comms.GetConnection):
            if not (row := self._connections.get(msg.conn_id)):
                return comms.ErrorResponse(error=ErrorType.CONNECTION_NOT_FOUND, detail={"conn_id": msg.conn_id})
            fields = {name: getattr(row, name) for name in ("conn_id", "conn_type", "host", "schema", "login", "port")}
            password, extra = _plain(row.password, row.is_encrypted), _plain(row.extra, row.is_extra_encrypted)
            return comms.ConnectionResult(**fields, password=password, extra=extra)
        return comms.OKResponse(ok=True)

    async def asend(self, msg: Any) -> Any:
        return self.send(msg)


def _plain(value: str | None, is_encrypted: bool) -> str | None:
    return get_fernet().decrypt(value.encode()).decode() if value and is_encrypted else value
