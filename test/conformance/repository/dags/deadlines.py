from datetime import timedelta

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
from airflow.sdk.definitions.deadline import AsyncCallback, DeadlineAlert, DeadlineReference, SyncCallback
from airflow.version import version

CALLBACKS = {"async_deadline": AsyncCallback("conformance_plugin.note_later", {"to": "async_deadline"})}
if not version.startswith("3.1."):
    CALLBACKS["sync_deadline"] = SyncCallback("witness.note", {"to": "sync_deadline", "text": "missed"})

for name, callback in CALLBACKS.items():
    alert = DeadlineAlert(
        reference=DeadlineReference.DAGRUN_QUEUED_AT, interval=timedelta(seconds=2), callback=callback
    )
    with DAG(name, deadline=alert):
        EmptyOperator(task_id="never", pool="closed", on_execute_callback=print)
