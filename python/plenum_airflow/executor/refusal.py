"""Classifies the errors from creating a task's pod, and backs off before the next try."""

import json
import random
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from kubernetes.client import ApiException
from kubernetes.utils import parse_quantity

from plenum_airflow.task.sealed_token import without_tokens

INITIAL_BACKOFF_SECONDS = 0.5
MAX_BACKOFF_SECONDS = 15

_TRANSIENT = re.compile("status unknown for quota|not yet ready to handle|error looking up service account")


@dataclass(frozen=True)
class Refusal:
    # Only `final`, a rejection of the pod itself, fails the task. An `oversized` pod exceeds even an unused quota.
    kind: Literal["quota", "oversized", "transient", "final"]
    message: str
    retry_after: float = 0

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        if not isinstance(error, ApiException):
            return cls("transient", f"The Kubernetes API did not answer: {error}")
        message = _message_of(error)
        if error.status == 403 and "exceeded quota" in message:
            return cls("oversized" if _exceeds_limit(message) else "quota", message)
        if error.status in (400, 403, 404, 413, 422) and not _TRANSIENT.search(message):
            return cls("final", message)
        wait = (error.headers or {}).get("Retry-After", "")
        return cls("transient", message, int(wait) if wait.isdigit() else 0)


@dataclass
class Backoff:
    refusal: Refusal
    seconds: float
    until: float

    @classmethod
    def after(cls, refusal: Refusal, previous: "Backoff | None") -> "Backoff":
        seconds = min(previous.seconds * 2, MAX_BACKOFF_SECONDS) if previous else INITIAL_BACKOFF_SECONDS
        return cls(refusal, seconds, time.monotonic() + max(seconds * random.uniform(0.75, 1), refusal.retry_after))


def _message_of(error: ApiException) -> str:
    message = str(error.reason)
    with suppress(ValueError, KeyError, TypeError):
        message = json.loads(error.body)["message"]
    # A policy engine may quote the pod that it refuses, including the task's token.
    return without_tokens(message)


def _exceeds_limit(message: str) -> bool:
    found = re.search(r"requested: (\S+), used: \S+, limited: (\S+)", message)
    if not found:
        return False
    requested, limited = (dict(pair.split("=") for pair in part.split(",")) for part in found.groups())
    return any(parse_quantity(amount) > parse_quantity(limited[name]) for name, amount in requested.items())
