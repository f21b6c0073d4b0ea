"""The secrets backend of a user's tests, which run with no database and no supervisor to ask."""

import json
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from airflow.secrets.base_secrets import BaseSecretsBackend


class Backend(BaseSecretsBackend):
    """It takes the place of the user's own backend, and so asks that first."""

    def __init__(self, file: str) -> None:
        given = json.loads(Path(file).read_text())
        self._variables, self._connections = given["variables"], given["connections"]
        self._theirs = given["backend"] and resolve_name(given["backend"])(**given["backend_options"])

    def get_variable(self, key: str, **_: Any) -> str | None:
        value: str | None = self._theirs.get_variable(key=key) if self._theirs else None
        return self._variables.get(key) if value is None else value

    def get_connection(self, conn_id: str, **_: Any) -> Any:
        from airflow.sdk import Connection

        if self._connections is None:
            return None
        theirs = self._theirs and self._theirs.get_connection(conn_id=conn_id)
        fields = self._connections.get(conn_id)
        return theirs or (fields and Connection(**fields))
