from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from kubernetes.client import models as k
from witness import callbacks


def override(*others, spec=None, metadata=None, **base):
    containers = [k.V1Container(name="base", **base), *others]
    return {"pod_override": k.V1Pod(metadata=metadata, spec=k.V1PodSpec(containers=containers, **(spec or {})))}


with DAG("pod_override"):
    BashOperator(
        task_id="with_more",
        bash_command="touch /scratch/file && echo $SIZE",
        executor_config=override(
            env=[k.V1EnvVar("SIZE", "big")],
            volume_mounts=[k.V1VolumeMount(name="scratch", mount_path="/scratch")],
            spec={"volumes": [k.V1Volume(name="scratch", empty_dir={})]},
            metadata=k.V1ObjectMeta(labels={"app.kubernetes.io/component": "etl"}),
        ),
    )
    BashOperator(
        task_id="own_python_path",
        bash_command="[[ $PYTHONPATH == */opt/libs* ]] && echo kept",
        executor_config=override(env=[k.V1EnvVar("PYTHONPATH", "/opt/libs")]),
    )

with DAG("pod_template_file"):
    beside = {"pod_template_file": str(Path(__file__).with_name("big_pod.yaml"))}
    BashOperator(task_id="beside_dag", bash_command="echo $SIZE", executor_config=beside)
    in_plugins = {"pod_template_file": "/opt/airflow/plugins/big_pod.yaml"}
    BashOperator(task_id="in_plugins", bash_command="echo $SIZE", executor_config=in_plugins)

with DAG("sidecar"):
    proxy = k.V1Container(
        name="proxy",
        image="plenum.local/toolbox",
        image_pull_policy="IfNotPresent",
        security_context=k.V1SecurityContext(run_as_user=1000),
        command=["sh", "-c", "trap exit TERM; while :; do sleep 1; done"],
    )
    BashOperator(task_id="succeeds", bash_command="true", executor_config=override(proxy))
    BashOperator(
        task_id="is_killed", bash_command="kill -9 $(cut -d' ' -f4 /proc/$PPID/stat)", executor_config=override(proxy)
    )

with DAG("never_starts"):
    BashOperator(task_id="work", bash_command="true", executor_config=override(image="No Such"), **callbacks("failure"))

with DAG("policies"):
    BashOperator(task_id="governed", bash_command="echo {{ task.owner }} {{ dag.tags | join }} ${MUTATED:-}")
