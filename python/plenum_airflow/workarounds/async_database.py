"""Connection arguments for Airflow's async engine, which would otherwise pass libpq's parameters to asyncpg."""

import os
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import uuid4

# asyncpg reads these from a URI, and would send any other to the server as a setting.
ASYNCPG_PARAMETERS = {"sslmode", "sslrootcert", "options", "application_name", "target_session_attrs"}

_uri = urlsplit(os.environ["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"])
_query = urlencode([(name, value) for name, value in parse_qsl(_uri.query) if name in ASYNCPG_PARAMETERS])

CONNECT_ARGS = {
    "dsn": _uri._replace(query=_query).geturl(),
    # Behind PgBouncer each transaction may get another server connection, so prepared statements can't be reused.
    "statement_cache_size": 0,
    "prepared_statement_cache_size": 0,
    "prepared_statement_name_func": lambda: f"plenum_{uuid4().hex}",
}
