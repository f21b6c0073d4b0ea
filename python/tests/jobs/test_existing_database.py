import pytest
from airflow.utils import db
from airflow.utils.session import create_session
from sqlalchemy import text

from plenum_airflow.jobs.existing_database import NewerSchema, OlderSchema, refuse_other_schema


def stamp(revision):
    with create_session() as session:
        session.execute(text("DROP TABLE IF EXISTS alembic_version"))
        session.execute(text("CREATE TABLE alembic_version AS SELECT :revision AS version_num"), {"revision": revision})


def test_only_a_version_that_the_spec_names_migrates_an_older_database():
    head, older, *_ = (script.revision for script in db._get_script_object().walk_revisions())
    stamp(head)
    refuse_other_schema(may_upgrade=False)
    stamp(older)
    refuse_other_schema(may_upgrade=True)
    with pytest.raises(OlderSchema, match="nothing was changed"):
        refuse_other_schema(may_upgrade=False)
    stamp("unknown")
    with pytest.raises(NewerSchema):
        refuse_other_schema(may_upgrade=True)
