import pytest
from sqlalchemy import create_engine, text

from plenum_airflow.dag_processor.dry_run import import_files
from plenum_airflow.read_only_secrets import read_secrets

OLD_SCHEMA = [
    "CREATE TABLE variable AS SELECT 'region' AS key, 'north' AS val, 0 AS is_encrypted",
    """CREATE TABLE connection AS SELECT 'db' AS conn_id, 'postgres' AS conn_type, 'db.example.com' AS host,
    NULL AS schema, 'me' AS login, 5432 AS port, 'word' AS password, 0 AS is_encrypted, NULL AS extra,
    0 AS is_extra_encrypted""",
]


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("assert Variable.get('region') == 'north' and Variable.get('other', 1) == 1", ""),
        ("assert Connection.get('db').password == 'word'; Variable.set('region', 'south')", ""),
        ("Variable.set('new', 'value'); assert Variable.get('new') == 'value'", ""),
        ("from airflow.sdk import Asset; b = DAG('b', schedule=[Asset('продажи')])", "can't store the asset"),
        ("from airflow.removed import Operator", "No module named 'airflow.removed'"),
        ("import os; os.kill(os.getpid(), 9)", "was killed by SIGKILL"),
    ],
)
def test_a_file_is_imported_as_the_dag_processor_would(tmp_path, source, error):
    with create_engine("sqlite://").connect() as database:
        for statement in OLD_SCHEMA:
            database.execute(text(statement))
        secrets = read_secrets(database)
    (tmp_path / "a.py").write_text(f"from airflow.sdk import DAG, Connection, Variable\n{source}\ndag = DAG('a')")
    found = import_files(tmp_path, ["a.py"], secrets)["a.py"].error
    assert error in found if error else found == ""
