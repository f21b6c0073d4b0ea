import json

import pytest
from airflow.models import Base, Connection, Pool, Variable, import_all_models
from sqlalchemy import create_engine, select, text
from sqlalchemy.orm import Session

from plenum_airflow.api_server import declarations


@pytest.fixture
def session():
    import_all_models()
    engine = create_engine("sqlite://")
    Base.metadata.create_all(engine)
    with Session(engine) as session:
        session.add(Pool(pool="default_pool", slots=128, include_deferred=False, description="Default pool"))
        yield session


def declare(session, **sections):
    rejections = declarations.apply({"connections": {}, "variables": {}, "pools": {}, **sections}, session)
    session.commit()
    return [(each["kind"], each["name"], each["reason"]) for each in rejections]


def only(session, model):
    return session.scalars(select(model)).one()


def pool(slots):
    return {"slots": slots, "includeDeferred": False}


@pytest.mark.parametrize(
    "secret",
    [
        "postgresql://etl:p%40ss%2F@db:5433/dw?sslmode=require\n",
        json.dumps(
            {"conn_type": "postgres", "login": "etl", "password": "p@ss/", "host": "db", "port": "5433"}
            | {"schema": "dw", "extra": {"sslmode": "require"}},
            indent=2,
        ),
    ],
)
def test_a_connection_is_read_as_a_uri_or_as_json(session, secret):
    assert declare(session, connections={"warehouse": secret}) == []
    row = only(session, Connection)
    assert (row.conn_type, row.login, row.password, row.host, row.port) == ("postgres", "etl", "p@ss/", "db", 5433)
    assert (row.schema, row.extra_dejson) == ("dw", {"sslmode": "require"})


def test_a_removed_password_and_extra_are_cleared(session):
    declare(session, connections={"a": "ssh://me:secret@host?timeout=1"})
    declare(session, connections={"a": "ssh://me@host"})
    assert (only(session, Connection).password, only(session, Connection).extra) == (None, None)


@pytest.mark.parametrize("secret", [None, "", "hunter2", "{", '{"host": "h"}', '{"conn_type": "a", "x": 1}', "a://h:x"])
def test_a_missing_or_unreadable_secret_keeps_the_last_good_connection(session, secret):
    declare(session, connections={"a": "ssh://me:secret@host"})
    rejections = declare(session, connections={"a": secret})
    assert rejections == ([] if secret is None else [("connection", "a", "InvalidConnection")])
    assert only(session, Connection).password == "secret"


def test_what_users_made_is_neither_changed_nor_deleted(session):
    session.add_all([Connection("a", conn_type="ftp"), Variable("a", "theirs")])
    rejections = declare(session, connections={"a": "ssh://host"}, variables={"a": "ours"})
    assert rejections == [("connection", "a", "MadeByHand"), ("variable", "a", "MadeByHand")]
    declare(session)
    assert (only(session, Connection).conn_type, only(session, Variable).val) == ("ftp", "theirs")


def test_an_edit_is_put_back_and_what_the_spec_drops_is_deleted(session):
    spec = {"connections": {"a": "ssh://host"}, "variables": {"region": "eu"}, "pools": {"heavy": pool(4)}}
    declare(session, **spec)
    only(session, Variable).val = "us"
    declare(session, **spec)
    assert only(session, Variable).val == "eu"
    declare(session)
    assert [len(session.scalars(select(model)).all()) for model in (Connection, Variable, Pool)] == [0, 0, 1]


def test_the_same_declaration_writes_nothing(session):
    spec = {"connections": {"a": "ssh://me:secret@host?timeout=1"}, "variables": {"a": "b"}, "pools": {"p": pool(1)}}
    declare(session, **spec)
    changes = session.scalar(text("SELECT total_changes()"))
    declare(session, **spec)
    assert session.scalar(text("SELECT total_changes()")) == changes


def test_the_default_pool_is_resized_and_returns_to_its_own_size(session):
    assert declare(session, pools={"default_pool": pool(7)}) == []
    assert only(session, Pool).slots == 7
    declare(session)
    assert only(session, Pool).slots == 128
