"""An Airflow listener that adapts each KubernetesPodOperator to its cluster."""

import os
import sys
from typing import Any

from airflow.listeners import hookimpl
from airflow.sdk.types import RuntimeTaskInstanceProtocol

from plenum_airflow import compat
from plenum_airflow.queue.claims import LAUNCHED_BY_LABEL, Claim, cluster_as_owner
from plenum_airflow.task import task_pod


def install() -> None:
    listeners, ours = compat.task_listeners(), sys.modules[__name__]
    listeners.get_listener_manager().add_listener(ours)
    integrate = listeners.integrate_listener_plugins

    def integrate_with_ours(manager: Any) -> None:
        integrate(manager)
        manager.add_listener(ours)

    # A task makes the manager again if a plugin failed to load ahead of it.
    listeners.integrate_listener_plugins = integrate_with_ours


@hookimpl
def on_task_instance_running(task_instance: RuntimeTaskInstanceProtocol) -> None:
    # The provider takes seconds to import, and a DAG that uses it has already imported it.
    provider = sys.modules.get("airflow.providers.cncf.kubernetes.operators.pod")
    if not provider or not isinstance(task_instance.task, provider.KubernetesPodOperator):
        return
    from plenum_airflow.workarounds import label_values

    label_values.install()
    operator = task_instance.task

    # It finds its pod by DAG, task, run and these labels, so it could otherwise reattach to another cluster's.
    operator.labels = {**operator.labels, LAUNCHED_BY_LABEL: os.environ["PLENUM_CLUSTER"]}

    # A subclass with a hook of its own targets another Kubernetes cluster.
    if type(operator).hook is not provider.KubernetesPodOperator.hook:
        return
    # The operator falls back on the pod's own credentials, but its trigger must be told to. A subclass that overrides
    # execute() is left alone, because it may set its credentials only there.
    is_stock = type(operator).execute is provider.KubernetesPodOperator.execute
    if is_stock and operator.deferrable and operator.in_cluster is None and operator.hook.is_in_cluster:
        operator.in_cluster = True
    _adapt_pod(operator, Claim.from_task_instance(task_instance) if is_stock else None)
    if is_stock and operator.deferrable and operator.do_xcom_push:
        _keep_early_xcom(operator)


def _adapt_pod(operator: Any, claim: Claim | None) -> None:
    from plenum_airflow.launched_pods import xcom_sidecar

    build, find = operator.build_pod_request_obj, operator.extract_xcom

    def build_for_cluster(*args: Any, **options: Any) -> Any:
        pod = build(*args, **options)
        if operator.hook.is_in_cluster and pod.metadata.namespace == task_pod.namespace():
            pod.metadata.owner_references = [*(pod.metadata.owner_references or []), cluster_as_owner()]
            if claim and operator.on_finish_action != "keep_pod":
                pod.metadata.labels.update(claim.labels)
                pod.metadata.annotations = {**(pod.metadata.annotations or {}), **claim.annotations}
            xcom_sidecar.adapt(pod)
        return pod

    def find_in_sidecar(pod: Any) -> Any:
        xcom_sidecar.follow_name(pod)
        return find(pod)

    operator.build_pod_request_obj, operator.extract_xcom = build_for_cluster, find_in_sidecar


def _keep_early_xcom(operator: Any) -> None:
    """If the pod has ended by the time that the operator would defer, it finishes at once, but drops the result."""
    execute, reenter = operator.execute, operator.trigger_reentry
    early = None

    def reenter_and_keep(*args: Any, **options: Any) -> Any:
        nonlocal early
        early = reenter(*args, **options)
        return early

    def execute_or_early(context: Any) -> Any:
        result = execute(context)
        return early if result is None else result

    operator.execute, operator.trigger_reentry = execute_or_early, reenter_and_keep
