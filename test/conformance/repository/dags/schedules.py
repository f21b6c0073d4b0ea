from datetime import datetime, timezone

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, task
from airflow.timetables.events import EventsTimetable
from airflow.timetables.interval import CronDataIntervalTimetable


def day(number):
    return datetime(2024, 3, number, tzinfo=timezone.utc)


# Its intervals span the start of summer time.
nightly = CronDataIntervalTimetable("30 2 * * *", timezone="America/New_York")
with DAG("catch_up", schedule=nightly, start_date=day(9), end_date=day(12), catchup=True):
    EmptyOperator(task_id="nothing")

with DAG("timetable", schedule=EventsTimetable([day(2), day(5)]), start_date=day(1), catchup=True):
    EmptyOperator(task_id="nothing")

with DAG("backfill", schedule="@daily", start_date=day(1), end_date=day(9), catchup=False):
    EmptyOperator(task_id="nothing")

orders = Asset("orders")

with DAG("asset_producer"):

    @task(outlets=[orders])
    def produce(outlet_events=None):
        outlet_events[orders].extra = {"rows": 3}

    produce()

with DAG("asset_consumer", schedule=[orders]):

    @task
    def consume(triggering_asset_events=None):
        return [event.extra for event in triggering_asset_events[orders]]

    consume()
