"""How Airflow's async engine reaches a user's own database. Left alone, it hands libpq's parameters to asyncpg."""

import os
from urllib.parse import parse_qsl, urlencode, urlsplit
from uuid import uuid4

# asyncpg reads these from a URI, and would send any other to the server as a setting.
UNDERSTOOD = {"sslmode", "sslrootcert", "options", "application_name", "target_session_attrs"}

_uri = urlsplit(os.environ["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"])
_query = urlencode([(name, value) for name, value in parse_qsl(_uri.query) if name in UNDERSTOOD])

CONNECT_ARGS = {
    "dsn": _uri._replace(query=_query).geturl(),
    # Behind PgBouncer, each transaction may meet a session with another client's prepared statements, and none of ours.
    "statement_cache_size": 0,
    "prepared_statement_cache_size": 0,
    "prepared_statement_name_func": lambda: f"plenum_{uuid4().hex}",
}
