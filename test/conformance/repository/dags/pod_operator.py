from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG
from witness import callbacks


def pod(task_id, script, **options):
    """With only what Pod Security `restricted` asks for."""
    return KubernetesPodOperator(
        task_id=task_id,
        image="plenum.local/toolbox",
        image_pull_policy="IfNotPresent",
        cmds=["sh", "-c", script],
        security_context={"runAsNonRoot": True, "runAsUser": 65532, "seccompProfile": {"type": "RuntimeDefault"}},
        container_security_context={"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
        startup_check_interval_seconds=1,
        startup_timeout_seconds=600,
        **options,
    )


FOREVER = "trap 'sleep 3; exit 143' TERM; while :; do echo step; sleep 1; done"

with DAG("pod_operator"):
    for name in ("attended", "deferred"):
        pod(name, "sleep 5; echo [1,2] >/airflow/xcom/return.json", do_xcom_push=True, deferrable=name == "deferred")

with DAG("pod_operator_evicted"):
    pod("work", FOREVER, queue="fragile", **callbacks("success", "failure")) >> EmptyOperator(task_id="publish")

with DAG("pod_operator_marked_failed"):
    pod("work", FOREVER, deferrable=True)
