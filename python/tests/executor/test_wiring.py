import json
import os
import re
from unittest import mock

import pytest
from airflow.executors.workloads import ExecuteTask
from airflow.providers.cncf.kubernetes import pod_generator
from archives import archive
from cryptography.fernet import InvalidToken
from kubernetes.client import models as k
from workloads import TOKEN, workload

from plenum_airflow.bundle import SnapshotBundle, home, snapshots
from plenum_airflow.executor.task_template import TaskTemplate
from plenum_airflow.executor.template_file import SnapshotUnavailable
from plenum_airflow.task import sealed_token, task_pod
from plenum_airflow.workarounds import label_values

pytestmark = pytest.mark.usefixtures("cluster")

OWNER = {"apiVersion": "plenum.dev/v1alpha1", "kind": "AirflowCluster", "name": "demo", "uid": "1"}
PACKAGE = {"name": "plenum-python", "mountPath": "/opt/plenum/python/plenum_airflow"}
ENV = {"PLENUM_CLUSTER": "demo", "SIZE": "small", "PYTHONPATH": "/opt/plenum/python"}
BASE = {
    "name": "base",
    "image": "airflow",
    "env": [{"name": name, "value": value} for name, value in ENV.items()],
    "volumeMounts": [PACKAGE],
}
POD = {
    "metadata": {"ownerReferences": [OWNER]},
    "spec": {"containers": [BASE], "volumes": [{"name": "plenum-python", "configMap": {"name": "ours"}}]},
}


def override(metadata=None, spec=None, name="base", **container):
    pod_spec = k.V1PodSpec(containers=[k.V1Container(name=name, **container)], **(spec or {}))
    return workload(executor_config={"pod_override": k.V1Pod(metadata=metadata, spec=pod_spec)})


def pod_of(task):
    return TaskTemplate({"pod.json": json.dumps(POD)}, "team", "1").new_pod(task, "hello-greet")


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


def received(env):
    """The workload that the supervisor runs in this environment."""
    with mock.patch.dict(os.environ, env):
        task = ExecuteTask.model_validate_json(sealed_token.pop_workload())
        assert not {task_pod.WORKLOAD_VARIABLE, task_pod.SEALED_TOKEN_VARIABLE} & set(os.environ)
        return task


def test_the_token_is_nowhere_in_the_pod_but_reaches_the_supervisor():
    pod = pod_of(workload())
    assert base_of(pod)["args"] == ["python", "-m", "plenum_airflow", "task"]
    assert TOKEN not in json.dumps(pod)
    assert received(env_of(pod)).token == TOKEN


def test_another_clusters_key_does_not_open_the_token():
    with pytest.raises(InvalidToken):
        received(env_of(pod_of(workload())) | {"PLENUM_DAG_SERVER_TOKEN": "another cluster's"})


def test_the_token_of_a_workload_that_is_no_task_is_sealed_too():
    task = workload()
    pod = TaskTemplate({"pod.json": json.dumps(POD)}, "team", "1").other_pod(task, {"name": "callback"})
    assert TOKEN not in json.dumps(pod)
    assert received(env_of(pod)) == task


def test_a_pod_from_the_scheduler_of_the_release_before_runs():
    task = workload()
    assert received({task_pod.WORKLOAD_VARIABLE: task.model_dump_json()}) == task


@pytest.mark.parametrize("run_id", ["$(PLENUM_CLUSTER)", "$$(PLENUM_CLUSTER)", "costs $5 or $$", "продажи"])
def test_a_run_id_stays_text(run_id):
    task = workload(run_id)
    assert received(env_of(pod_of(task))) == task


def test_the_arguments_of_an_override_stay():
    assert base_of(pod_of(override(args=["echo", "hello"])))["args"] == ["echo", "hello"]


def test_an_override_undoes_none_of_the_wiring():
    labels = {"plenum.dev/cluster": "other", "airflow-worker": "9", "team": "data"}
    other = k.V1OwnerReference(api_version="v1", kind="ConfigMap", name="theirs", uid="2")
    pod = pod_of(
        override(
            k.V1ObjectMeta(name="fixed", labels=labels, annotations={"dag_id": "other"}, owner_references=[other]),
            {"restart_policy": "Always", "volumes": [k.V1Volume(name="plenum-python", empty_dir={})]},
            name="main",
            env=[k.V1EnvVar("PLENUM_CLUSTER", "other"), k.V1EnvVar("PYTHONPATH", "/libs"), k.V1EnvVar("SIZE", "big")],
        )
    )
    metadata = pod["metadata"]
    assert [metadata["labels"][name] for name in labels] == ["demo", "1", "data"]
    assert (metadata["name"], metadata["annotations"]["dag_id"]) == ("hello-greet", "hello")
    assert [owner["uid"] for owner in metadata["ownerReferences"]] == ["1", "2"]
    assert (pod["spec"]["restartPolicy"], pod["spec"]["volumes"]) == ("Never", POD["spec"]["volumes"])
    assert base_of(pod)["name"] == "base"
    assert [env_of(pod)[name] for name in ENV] == ["demo", "big", "/opt/plenum/python:/libs"]


@pytest.mark.parametrize("text", ["продажи", "数据_1", "_", "é" * 200, "-" + "a" * 100])
def test_any_id_makes_a_valid_label(text):
    label_values.install()
    assert re.fullmatch(r"[a-zA-Z0-9]([-\w.]{0,61}[a-zA-Z0-9])?", pod_generator.make_safe_label_value(text), re.ASCII)


@pytest.fixture
def repository(server, tmp_path, monkeypatch):
    """The run began on v1, and v2 is current. Returns the DAG folder as the DAG processor sees it."""
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH", str(tmp_path / "bundles"))
    monkeypatch.setattr(home, "REAL_HOME", tmp_path / "home")
    home.REAL_HOME.mkdir()
    for version in ("v1", "v2"):
        text = f"\ufeffspec:\r\n  containers: [{{name: main, env: [{{name: SIZE, value: {version}}}]}}]\r\n"
        files = {"dags/pod.yaml": text, "include/pod.yaml": text}
        server.publish(version, archive(files, links={snapshots.DAG_FOLDER_LINK: "dags"}))
    processor = SnapshotBundle(name="dags")
    processor.initialize()
    return processor.path


@pytest.mark.parametrize(
    "place",
    [
        lambda dags: dags,
        lambda dags: dags.resolve(),
        lambda dags: dags.parent / "include",
        lambda dags: home.home_of(dags) / "include",
        lambda _: home.REAL_HOME / "dags",
        lambda _: "dags",
    ],
    ids=["beside the DAG", "resolved", "included", "by $AIRFLOW_HOME", "by the real home", "relative"],
)
def test_a_template_file_comes_from_the_runs_snapshot_and_keeps_the_wiring(repository, place):
    pod = pod_of(workload(executor_config={"pod_template_file": f"{place(repository)}/pod.yaml"}))
    assert (env_of(pod)["SIZE"], env_of(pod)["PLENUM_CLUSTER"]) == ("v1", "demo")
    assert [(each["name"], each["image"]) for each in pod["spec"]["containers"]] == [("base", "airflow")]
    assert base_of(pod)["volumeMounts"] == [PACKAGE]


def test_a_missing_template_file_is_named_and_an_outage_is_waited_out(repository, server):
    task = workload(executor_config={"pod_template_file": str(repository / "other.yaml")})
    server.down = True
    with pytest.raises(SnapshotUnavailable):
        pod_of(task)
    server.down = False
    with pytest.raises(FileNotFoundError, match=r"other\.yaml does not exist"):
        pod_of(task)
