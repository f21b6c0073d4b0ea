"""An Airflow listener that adapts each KubernetesPodOperator to its cluster, through the operator's own arguments."""

import os
import sys

from airflow.listeners import hookimpl
from airflow.sdk.types import RuntimeTaskInstanceProtocol

from plenum_airflow import compat
from plenum_airflow.queue.claims import LAUNCHED_BY_LABEL


def listen() -> None:
    """Call it in the process that tasks are forked from."""
    compat.task_listeners().add_listener(sys.modules[__name__])


@hookimpl
def on_task_instance_running(task_instance: RuntimeTaskInstanceProtocol) -> None:
    # The provider takes seconds to import, and a DAG that uses it has already imported it.
    provider = sys.modules.get("airflow.providers.cncf.kubernetes.operators.pod")
    if not provider or not isinstance(task_instance.task, provider.KubernetesPodOperator):
        return
    operator = task_instance.task

    # It finds its pod by DAG, task, run and these labels, so it could otherwise reattach to another cluster's.
    operator.labels = {**operator.labels, LAUNCHED_BY_LABEL: os.environ["PLENUM_CLUSTER"]}

    # The operator falls back on the pod's own credentials, but its trigger must be told to. A subclass that overrides
    # execute() is left alone, because it may target another Kubernetes cluster.
    if operator.deferrable and operator.in_cluster is None:
        stock = type(operator).execute is provider.KubernetesPodOperator.execute
        if stock and operator.hook.is_in_cluster:
            operator.in_cluster = True
