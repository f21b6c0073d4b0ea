"""DAGs that fail, catch up, and ask for what they may not have."""

from datetime import UTC, datetime

from airflow.providers.amazon.aws.hooks.s3 import S3Hook
from airflow.providers.cncf.kubernetes.operators.pod import KubernetesPodOperator
from airflow.sdk import dag, task
from kubernetes.client import models as k8s

from plenum_airflow.operators import TaskOperator

TOOLBOX = "plenum.local/toolbox"


def mounting(secret):
    volume = k8s.V1Volume(name="wanted", secret=k8s.V1SecretVolumeSource(secret_name=secret))
    mount = k8s.V1VolumeMount(name="wanted", mount_path="/wanted")
    spec = k8s.V1PodSpec(volumes=[volume], containers=[k8s.V1Container(name="base", volume_mounts=[mount])])
    return {"pod_override": k8s.V1Pod(spec=spec)}


@dag(is_paused_upon_creation=False)
def raises():
    @task
    def work():
        raise ValueError("the ledger does not add up")

    work()


@dag(
    schedule="@daily",
    start_date=datetime(2024, 1, 1, tzinfo=UTC),
    end_date=datetime(2024, 1, 2, tzinfo=UTC),
    catchup=True,
)
def payroll():
    @task
    def pay():
        pass

    pay()


@dag(is_paused_upon_creation=False)
def greedy():
    def read():
        with open("/wanted/value") as file:
            return file.read()

    task(read, task_id="override", executor_config=mounting("team-fernet-key"))()
    task(read, task_id="own_secret", executor_config=mounting("warehouse"))()
    KubernetesPodOperator(
        task_id="pod_operator",
        image=TOOLBOX,
        cmds=["env"],
        env_from=[k8s.V1EnvFromSource(secret_ref=k8s.V1SecretEnvSource(name="team-admin"))],
    )
    TaskOperator(
        task_id="task_operator",
        container={"image": TOOLBOX, "command": ["env"], "envFrom": [{"secretRef": {"name": "team-database"}}]},
    )

    @task
    def delete_log():
        from airflow.configuration import conf

        bucket, _ = S3Hook.parse_s3_url(conf.get("logging", "remote_base_log_folder") + "/x")
        client = S3Hook("plenum_logs").get_conn()
        key = client.list_objects_v2(Bucket=bucket)["Contents"][0]["Key"]
        client.delete_object(Bucket=bucket, Key=key)

    @task
    def delete_database():
        from kubernetes import client, config

        config.load_incluster_config()
        with open("/var/run/secrets/kubernetes.io/serviceaccount/namespace") as file:
            client.CoreV1Api().delete_namespaced_pod("team-database-0", file.read())

    delete_log()
    delete_database()


raises()
payroll()
greedy()
