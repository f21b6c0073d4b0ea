import socket
from contextlib import closing

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from plenum_airflow.warm import handover, pod

# The first test vector of RFC 8032. src/airflow/keys/handover-keys.test.ts has it too.
KEY = "9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60"
PUBLIC_KEY = "d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a"
WORKLOAD = '{"token": "the-task-token", "run_id": "é"}'


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    monkeypatch.setenv("PLENUM_HANDOVER_KEY", KEY)
    monkeypatch.setenv("PLENUM_HANDOVER_PUBLIC_KEY", PUBLIC_KEY)
    monkeypatch.setenv("PLENUM_DAG_SERVER_TOKEN", "read-token")


@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()


@pytest.fixture
def receiver(address):
    with closing(handover.FirstWorkload("pod", socket.create_server(address))) as receiver:
        yield receiver


def send(address, message):
    with socket.create_connection(address) as connection:
        connection.sendall(message)


def test_a_message_that_arrives_before_the_first_wait_is_kept(receiver, address):
    send(address, handover.seal(WORKLOAD, "pod"))
    assert receiver.wait(30) == WORKLOAD


def test_only_the_first_task_is_taken(receiver, address):
    send(address, handover.seal("first", "pod"))
    assert receiver.wait(30) == "first"
    send(address, handover.seal("second", "pod"))
    assert receiver.wait(30) == "first"


def test_no_key_that_a_task_pod_has_can_seal_a_message(monkeypatch):
    for known in (PUBLIC_KEY, Ed25519PrivateKey.generate().private_bytes_raw().hex()):
        monkeypatch.setenv("PLENUM_HANDOVER_KEY", known)
        assert handover.unseal(handover.seal(WORKLOAD, "pod"), "pod") is None


def test_a_message_opens_only_in_its_own_pod_and_cluster(monkeypatch):
    message = handover.seal(WORKLOAD, "pod")
    assert b"the-task-token" not in message
    assert handover.unseal(message, "another pod") is None
    monkeypatch.setenv("PLENUM_DAG_SERVER_TOKEN", "another cluster's")
    assert handover.unseal(message, "pod") is None


def test_other_connections_neither_stop_the_pod_nor_block_its_task(receiver, address, monkeypatch):
    monkeypatch.setattr(handover, "MAX_MESSAGE_BYTES", 2**16)
    silent = [socket.create_connection(address) for _ in range(handover.MAX_CONNECTIONS + 1)]
    cut_short = handover.seal("half", "pod")[:-1]
    for message in (b"", b"GET / HTTP/1.1\r\n\r\n", cut_short, bytes(handover.MAX_MESSAGE_BYTES + 1)):
        send(address, message)
        assert receiver.wait(0) is None
    send(address, handover.seal(WORKLOAD, "pod"))
    assert receiver.wait(30) == WORKLOAD
    for connection in silent:
        connection.close()


def test_a_claimed_pod_whose_task_never_comes_gives_up(receiver, monkeypatch):
    monkeypatch.setattr(pod, "HANDOVER_TIMEOUT_SECONDS", 0.1)
    assert pod.await_task(receiver, is_claimed=lambda: True, while_idle=pytest.fail) is None


def test_a_task_that_arrives_after_the_pod_has_seen_its_claim_is_taken(receiver, address):
    def is_claimed():
        send(address, handover.seal(WORKLOAD, "pod"))
        return True

    assert pod.await_task(receiver, is_claimed=is_claimed, while_idle=pytest.fail) == WORKLOAD
