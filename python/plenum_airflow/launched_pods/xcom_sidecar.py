"""
The container from which KubernetesPodOperator reads its XCom, by running a shell there.

Admission can't see the labels of the pod that a command is for, only the container's name. So the sidecar is named
after its cluster, and the cluster's tasks may run commands in containers of that name alone.
"""

import json
import os

from airflow.providers.cncf.kubernetes.utils.xcom_sidecar import PodDefaults
from kubernetes.client import V1EnvVar, V1Pod, V1SecurityContext

_STOCK = PodDefaults.SIDECAR_CONTAINER
# The provider stops the sidecar with pgrep, which Airflow's image lacks. Kubernetes reads $$ as $.
_PGREP = f"{PodDefaults.XCOM_MOUNT_PATH}/pgrep"
_WRITE_PGREP = f"printf '#!/bin/sh\\necho %s\\n' $$$$ >{_PGREP}; chmod +x {_PGREP}"


def adapt(pod: V1Pod) -> None:
    sidecar = next((each for each in pod.spec.containers if each.name in (_STOCK.name, _own_name())), None)
    if sidecar is None:
        return
    sidecar.name = _own_name()
    follow_name(pod)
    base = pod.spec.containers[0]
    sidecar.security_context = sidecar.security_context or base.security_context
    if sidecar.image != _STOCK.image:
        return

    # Docker Hub may be out of reach, and the node has this image already.
    airflow = json.loads(os.environ["PLENUM_SIDECAR_IMAGE"])
    sidecar.image = airflow["image"]
    pod.spec.image_pull_secrets = [*(pod.spec.image_pull_secrets or []), *airflow["pullSecrets"]] or None
    sidecar.command = ["sh", "-c", f"{_WRITE_PGREP}; {PodDefaults.XCOM_CMD}"]
    sidecar.env = [V1EnvVar("PATH", f"/usr/bin:/bin:{PodDefaults.XCOM_MOUNT_PATH}")]
    if not sidecar.security_context and not pod.spec.security_context:
        # As the provider's own image does, so that it can read a file that root has written.
        sidecar.security_context = V1SecurityContext(run_as_user=0)


def follow_name(pod: V1Pod) -> None:
    """Has the provider look for the sidecar under our name, if the pod's has it."""
    if any(container.name == _own_name() for container in pod.spec.containers):
        PodDefaults.SIDECAR_CONTAINER_NAME = _own_name()


def _own_name() -> str:
    return f"airflow-xcom-{os.environ['PLENUM_CLUSTER']}"
