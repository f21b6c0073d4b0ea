import json

import pytest
from airflow import policies
from kubernetes.client import V1Container, V1Pod, V1PodSpec
from workloads import workload

from plenum_airflow import compat
from plenum_airflow.executor.task_template import TaskTemplate

COMPONENT = "app.kubernetes.io/component"
POD = {
    "metadata": {"labels": {COMPONENT: "task"}, "annotations": {"evict": "no"}},
    "spec": {
        "containers": [{"name": "base", "image": "airflow", "env": [{"name": "PLENUM_CLUSTER", "value": "demo"}]}]
    },
}


pytestmark = pytest.mark.usefixtures("cluster")


def template(placed_apart=()):
    pool = {"revision": "1", "claim": POD["metadata"], "placedApart": list(placed_apart)}
    return TaskTemplate({"pod.json": json.dumps(POD), "pool.json": json.dumps(pool)}, "team", "7")


def image_of(pod):
    return pod["spec"]["containers"][0]["image"]


@pytest.mark.parametrize("task", [workload(), workload("scheduled__2026-01-01T00:00:00+00:00", map_index=3)])
def test_a_claim_gives_a_warm_pod_what_airflow_gives_a_new_one(task):
    new = template().new_pod(task, "name")["metadata"]
    claim = template().claim_metadata(task)
    assert claim["annotations"] == new["annotations"]
    inherited = {"plenum.dev/cluster": "demo", "app.kubernetes.io/managed-by": "plenum"}
    assert claim["labels"] | inherited == new["labels"]


def test_a_task_with_a_pod_of_its_own_gets_that_pod(tmp_path):
    own = tmp_path / "pod.yaml"
    own.write_text("{metadata: {}, spec: {containers: [{name: base, image: own}]}}")
    override = V1Pod(spec=V1PodSpec(containers=[V1Container(name="base", image="own")]))
    for config in ({"pod_override": override}, {"pod_template_file": str(own)}, {"image": "own"}):
        task = workload(executor_config=config)
        assert template().claim_metadata(task) is None
        assert image_of(template().new_pod(task, "name")) == "own"


def test_other_executor_config_keeps_the_warm_pod():
    assert template().claim_metadata(workload(executor_config={"note": "for another executor"}))


def test_without_a_pool_nothing_is_claimed():
    assert TaskTemplate({"pod.json": json.dumps(POD)}, "team", "7").claim_metadata(workload()) is None


def test_a_task_that_a_placement_policy_picks_gets_a_new_pod():
    picking = template([{"labels": {"dag_id": "hello", "task_id": "train"}, "annotations": {}}])
    assert picking.claim_metadata(workload(task_id="train")) is None
    assert picking.claim_metadata(workload())


def test_a_task_whose_pod_the_mutation_hook_changes_gets_a_new_pod():
    class Policy:
        @policies.hookimpl
        def pod_mutation_hook(self, pod):
            if pod.metadata.labels["task_id"] == "train":
                pod.spec.containers[0].image = "mutated"

    policy = Policy()
    compat.policy_manager().register(policy)
    try:
        assert template().claim_metadata(workload())
        assert template().claim_metadata(workload(task_id="train")) is None
        assert image_of(template().new_pod(workload(task_id="train"), "name")) == "mutated"
    finally:
        compat.policy_manager().unregister(policy)
