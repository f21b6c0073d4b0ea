import json
import time

import pytest
from kubernetes.client import ApiException
from urllib3.exceptions import ProtocolError

from plenum_airflow.executor.refusal import MAX_BACKOFF_SECONDS, Backoff, Refusal

QUOTA = 'pods "a" is forbidden: exceeded quota: team, requested: {}, used: pods=1,requests.memory=1Gi, limited: {}'


def api_error(status, message, headers=None):
    error = ApiException(status, "Refused")
    error.body, error.headers = json.dumps({"message": message}).encode(), headers
    return error


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        (api_error(403, QUOTA.format("pods=1,requests.memory=384Mi", "pods=1,requests.memory=1Gi")), "quota"),
        (api_error(403, QUOTA.format("pods=1,requests.memory=1500Mi", "pods=1,requests.memory=1Gi")), "oversized"),
        (api_error(403, "status unknown for quota: team"), "transient"),
        (
            api_error(409, 'Operation cannot be fulfilled on resourcequotas "team": the object has been modified'),
            "transient",
        ),
        (api_error(429, "Too many requests"), "transient"),
        (api_error(500, "failed calling webhook"), "transient"),
        (ProtocolError("Connection aborted"), "transient"),
        (api_error(403, 'violates PodSecurity "restricted"'), "final"),
        (api_error(403, "failed quota: team: must specify limits.cpu"), "final"),
        (api_error(422, "spec.containers[0].image: Required value"), "final"),
    ],
)
def test_only_a_refusal_of_the_pod_itself_is_final(error, kind):
    assert Refusal.of(error).kind == kind


def test_an_answer_that_is_not_json_still_has_a_message():
    error = ApiException(429, "Too Many Requests")
    error.body = b"Please try again later."
    assert Refusal.of(error) == Refusal("transient", "Too Many Requests")


def test_a_quoted_token_is_hidden():
    assert Refusal.of(api_error(400, "denied: eyJhbGc.eyJzdWI.c2ln-_ in env")).message == "denied: *** in env"


def test_the_backoff_doubles_up_to_a_limit():
    backoff, pauses = None, []
    for _ in range(7):
        backoff = Backoff.after(Refusal("quota", ""), backoff)
        pauses.append(backoff.seconds)
    assert pauses == [0.5, 1, 2, 4, 8, MAX_BACKOFF_SECONDS, MAX_BACKOFF_SECONDS]


def test_retry_after_is_obeyed():
    before = time.monotonic()
    assert Backoff.after(Refusal.of(api_error(429, "", {"Retry-After": "30"})), None).until >= before + 30
