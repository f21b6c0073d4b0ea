"""What a DAG may assume if it was written for the official chart or for Astronomer."""

from pathlib import Path

from airflow.configuration import conf
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, BaseOperator, task

QUERY = Path(conf.get("core", "dags_folder"), "jobs/q.txt")


class Defers(BaseOperator):
    def execute(self, context):
        from include.triggers import Prompt

        self.defer(trigger=Prompt(), method_name="resume")

    def resume(self, context, event):
        return event


with DAG("dags_folder", description=QUERY.read_text().strip() if QUERY.exists() else None):

    @task
    def by_setting():
        return QUERY.read_text()

    @task
    def by_file():
        here = Path(__file__).parent
        (here / "jobs/out.txt").write_text("written")
        return (here / "jobs/q.txt").read_text()

    by_setting(), by_file()
    BashOperator(task_id="by_home", bash_command="cat $AIRFLOW_HOME/dags/jobs/q.txt")

with DAG("include_folder"):

    @task
    def imported():
        from dags.edition import EDITION
        from include.words import WORD

        return [WORD, bool(EDITION)]

    imported(), Defers(task_id="trigger")
    BashOperator(task_id="by_home", bash_command="cat $AIRFLOW_HOME/include/words.py")

with DAG("linked_folder"):

    @task
    def through_link():
        from common.linked_words import WORD

        return WORD

    through_link()
