"""Finds the pod of a running task, and reads its log. The API server calls this."""

from airflow.models.taskinstance import TaskInstance
from airflow.providers.cncf.kubernetes.kube_client import get_kube_client
from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator

from plenum_airflow.executor import cluster_pods, pod_logs
from plenum_airflow.task import task_pod
from plenum_airflow.workarounds import label_values


def read(ti: TaskInstance, try_number: int, namespace: str) -> tuple[list[str], list[str]]:
    """Returns where the log is from, and its text."""
    # The API server imports the provider only now.
    label_values.install()
    selector = PodGenerator.build_selector_for_k8s_executor_pod(
        dag_id=ti.dag_id, task_id=ti.task_id, run_id=ti.run_id, map_index=ti.map_index, try_number=try_number
    )
    client = get_kube_client()
    own = cluster_pods.find(client, namespace, selector)
    if not any(pod.status.phase == "Running" for pod in own) and try_number == ti.try_number:
        reused = cluster_pods.find(client, namespace, task_pod.SCHEDULER_LABEL)
        # With a `hostname_callable` of the user's, any may be the one.
        for pod in [pod for pod in reused if ti.hostname in cluster_pods.hosts_of(pod)] or reused:
            if lines := pod_logs.tail_of_task(client, pod.metadata.name, namespace, ti, ti.queued_dttm):
                return [f"Live from pod {pod.metadata.name}"], [lines]
    if not own:
        return ["No pod has a log of the task."], []
    # A task that was deferred has had several.
    name = max(own, key=lambda pod: (pod.status.phase == "Running", pod.metadata.creation_timestamp)).metadata.name
    return [f"Live from pod {name}"], [pod_logs.tail(client, name, namespace)]
