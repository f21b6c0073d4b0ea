"""
Keeps a task's token from those who may read its pod but not the cluster's Secrets: viewers, and other clusters' tasks.

The cluster's own tasks have the key, as they must to open theirs.
"""

import hmac
import json
import os
import re
from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet

from plenum_airflow.task.task_pod import SEALED_TOKEN_VARIABLE, WORKLOAD_VARIABLE


def to_variables(workload: str) -> dict[str, str]:
    fields = json.loads(workload)
    sealed = cipher("task token").encrypt(fields.pop("token").encode())
    return {WORKLOAD_VARIABLE: json.dumps(fields), SEALED_TOKEN_VARIABLE: sealed.decode()}


def pop_workload() -> str:
    """During a rollout, the scheduler of the release before leaves the token in the workload."""
    fields = json.loads(os.environ.pop(WORKLOAD_VARIABLE))
    if sealed := os.environ.pop(SEALED_TOKEN_VARIABLE, None):
        fields["token"] = cipher("task token").decrypt(sealed).decode()
    return json.dumps(fields)


def without_tokens(text: str) -> str:
    return re.sub(r"eyJ[\w-]+\.[\w-]+\.[\w-]+", "***", text)


def cipher(purpose: str) -> Fernet:
    """From the one key that the scheduler and every task's pod have."""
    shared = os.environ["PLENUM_DAG_SERVER_TOKEN"].encode()
    return Fernet(urlsafe_b64encode(hmac.digest(shared, purpose.encode(), "sha256")))
