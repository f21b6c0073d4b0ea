import getpass

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task
from airflow.version import version
from kubernetes.client import models as k

with DAG("other_pythons"):

    @task.virtualenv(system_site_packages=False, expect_airflow=False)
    def in_virtualenv(number):
        import importlib.util

        return [number + 1, importlib.util.find_spec("kubernetes") is None]

    @task.external_python(python="/usr/python/bin/python", expect_airflow=False)
    def in_external(number):
        import sys

        return [number + 1, sys.prefix]

    in_virtualenv(1), in_external(2)

with DAG("run_as_user"):
    capabilities = k.V1Capabilities(add=["SETUID", "SETGID", "AUDIT_WRITE", "KILL"])
    base = k.V1Container(
        name="base",
        image=f"plenum.local/test-sudo:{version}",
        security_context=k.V1SecurityContext(allow_privilege_escalation=True, capabilities=capabilities),
    )
    # Under Celery, the queue's workers have the same in their podTemplate.
    opt_in = {"queue": "sudo", "executor_config": {"pod_override": k.V1Pod(spec=k.V1PodSpec(containers=[base]))}}

    @task(run_as_user="analyst", **opt_in)
    def who():
        return getpass.getuser()

    who()

with DAG("run_as_user_without_sudo"):
    BashOperator(task_id="who", bash_command="id", run_as_user="analyst")
