"""What it means when Kubernetes does not create a task's pod."""

import json
import random
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from kubernetes.client import ApiException
from kubernetes.utils import parse_quantity

FIRST_WAIT_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 15

_PASSING = re.compile("status unknown for quota|not yet ready to handle|error looking up service account")


@dataclass(frozen=True)
class Refusal:
    # Only a refusal of the pod itself fails the task. `oversized` exceeds a quota even when that is unused.
    kind: Literal["quota", "oversized", "passing", "final"]
    message: str
    retry_after: float = 0

    @classmethod
    def of(cls, error: Exception) -> "Refusal":
        if not isinstance(error, ApiException):
            return cls("passing", f"The Kubernetes API did not answer: {error}")
        message = _message_of(error)
        if error.status == 403 and "exceeded quota" in message:
            return cls("oversized" if _exceeds_limit(message) else "quota", message)
        if error.status in (400, 403, 404, 413, 422) and not _PASSING.search(message):
            return cls("final", message)
        wait = (error.headers or {}).get("Retry-After", "")
        return cls("passing", message, int(wait) if wait.isdigit() else 0)


@dataclass
class Backoff:
    refusal: Refusal
    seconds: float
    until: float

    @classmethod
    def after(cls, refusal: Refusal, previous: "Backoff | None") -> "Backoff":
        seconds = min(previous.seconds * 2, LONGEST_WAIT_SECONDS) if previous else FIRST_WAIT_SECONDS
        return cls(refusal, seconds, time.monotonic() + max(seconds * random.uniform(0.75, 1), refusal.retry_after))


def _message_of(error: ApiException) -> str:
    message = str(error.reason)
    with suppress(ValueError, KeyError, TypeError):
        message = json.loads(error.body)["message"]
    # A policy engine may quote the pod that it refuses, token and all.
    return re.sub(r"eyJ[\w-]+\.[\w-]+\.[\w-]+", "***", message)


def _exceeds_limit(message: str) -> bool:
    found = re.search(r"requested: (\S+), used: \S+, limited: (\S+)", message)
    if not found:
        return False
    requested, limited = (dict(pair.split("=") for pair in part.split(",")) for part in found.groups())
    return any(parse_quantity(amount) > parse_quantity(limited[name]) for name, amount in requested.items())
