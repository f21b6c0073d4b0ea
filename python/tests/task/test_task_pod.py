import json
import re

import pytest
from airflow.executors.workloads import ExecuteTask
from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator, workload_to_command_args
from kubernetes.client import ApiClient, V1Container, V1EnvVar, V1ObjectMeta, V1Pod, V1PodSpec
from workloads import TOKEN, workload

from plenum_airflow.task import task_pod

pytestmark = pytest.mark.usefixtures("cluster")


def pod_with(**container):
    return V1Pod(metadata=V1ObjectMeta(), spec=V1PodSpec(containers=[V1Container(name="base", **container)]))


def prepared(task, template=None, override=None):
    """The pod as Airflow builds it, and Plenum then changes it."""
    pod = PodGenerator.construct_pod(
        dag_id=task.ti.dag_id,
        task_id=task.ti.task_id,
        run_id=task.ti.run_id,
        pod_id="hello-greet",
        try_number=1,
        kube_image="apache/airflow:3.1.8",
        date=None,
        args=workload_to_command_args(task),
        pod_override_object=override,
        base_worker_pod=template or pod_with(env=[V1EnvVar("PLENUM_CLUSTER", "demo")]),
        namespace="team",
        scheduler_job_id="1",
    )
    manifest = ApiClient().sanitize_for_serialization(pod)
    task_pod.prepare(manifest)
    return manifest


def base_of(pod):
    return pod["spec"]["containers"][0]


def env_of(pod):
    """The environment after the kubelet's expansion of `$(NAME)` and `$$`."""
    env = {}
    for variable in base_of(pod)["env"]:
        env[variable["name"]] = re.sub(
            r"\$\$|\$\((\w+)\)", lambda found: env.get(found[1], found[0]) if found[1] else "$", variable["value"]
        )
    return env


def test_the_token_leaves_the_arguments():
    pod = prepared(workload())
    assert base_of(pod)["args"] == ["python", "-m", "plenum_airflow", "task"]
    assert json.loads(env_of(pod)[task_pod.WORKLOAD_VARIABLE])["token"] == TOKEN
    assert json.dumps(pod).count(TOKEN) == 1


@pytest.mark.parametrize("run_id", ["$(PLENUM_CLUSTER)", "$$(PLENUM_CLUSTER)", "costs $5 or $$"])
def test_a_run_id_stays_text(run_id):
    task = workload(run_id)
    assert ExecuteTask.model_validate_json(env_of(prepared(task))[task_pod.WORKLOAD_VARIABLE]) == task


def test_a_foreign_template_keeps_airflows_entry_point_but_joins_the_cluster():
    task = workload()
    pod = prepared(task, template=pod_with())
    assert base_of(pod)["args"] == workload_to_command_args(task)
    assert task_pod.WORKLOAD_VARIABLE not in env_of(pod)
    assert pod["metadata"]["labels"]["plenum.dev/cluster"] == "demo"


def test_the_arguments_of_an_override_stay():
    assert base_of(prepared(workload(), override=pod_with(args=["echo", "hello"])))["args"] == ["echo", "hello"]


def test_an_override_cannot_move_the_pod_to_another_cluster():
    override = pod_with()
    override.metadata.labels = {"plenum.dev/cluster": "other", "team": "data"}
    labels = prepared(workload(), override=override)["metadata"]["labels"]
    assert (labels["plenum.dev/cluster"], labels["team"], labels["dag_id"]) == ("demo", "data", "hello")


def test_a_selector_is_narrowed_to_the_cluster():
    assert task_pod.within_cluster("airflow-worker=1") == "airflow-worker=1,plenum.dev/cluster=demo"
