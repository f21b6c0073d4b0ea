"""
How a task travels from the scheduler to a warm pod: one message over TCP, and no answer that could get lost.

The scheduler signs the message, and pods hold only the public key, so task code can't give work to another pod. It is
also encrypted for one pod of this cluster, so whoever has that pod's address after it learns nothing of the token.
"""

import hmac
import os
import selectors
import socket
import time
from base64 import urlsafe_b64encode
from contextlib import suppress

from cryptography.exceptions import InvalidSignature
from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

PORT = 8796
SIGNATURE_BYTES = 64
LONGEST_MESSAGE = 64 * 1024
MOST_CALLERS = 64


def seal(workload: str, pod_uid: str) -> bytes:
    key = Ed25519PrivateKey.from_private_bytes(bytes.fromhex(os.environ["PLENUM_HANDOVER_KEY"]))
    encrypted = _cipher(pod_uid).encrypt(workload.encode())
    return key.sign(pod_uid.encode() + encrypted) + encrypted


def unseal(message: bytes, pod_uid: str) -> str | None:
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(os.environ["PLENUM_HANDOVER_PUBLIC_KEY"]))
    signature, encrypted = message[:SIGNATURE_BYTES], message[SIGNATURE_BYTES:]
    try:
        key.verify(signature, pod_uid.encode() + encrypted)
        return _cipher(pod_uid).decrypt(encrypted).decode()
    except (InvalidSignature, InvalidToken):
        return None


def _cipher(pod_uid: str) -> Fernet:
    shared = os.environ["PLENUM_DAG_SERVER_TOKEN"].encode()
    return Fernet(urlsafe_b64encode(hmac.digest(shared, f"handover to {pod_uid}".encode(), "sha256")))


class Inbox:
    """A warm pod's end. The kernel holds a message that arrives while the pod is still importing Airflow."""

    def __init__(self, pod_uid: str, address: tuple[str, int]) -> None:
        self._pod_uid = pod_uid
        self._workload: str | None = None
        self._callers: dict[socket.socket, bytes] = {}
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        self._listener = socket.create_server(address, family=family)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)

    def wait(self, seconds: float) -> str | None:
        """The first genuine workload, if one has come by then."""
        deadline = time.monotonic() + seconds
        while self._workload is None and (events := self._selector.select(deadline - time.monotonic())):
            for ready, _ in events:
                if ready.fileobj is self._listener:
                    self._admit()
                elif isinstance(ready.fileobj, socket.socket) and ready.fileobj in self._callers:
                    self._read(ready.fileobj)
        return self._workload

    def close(self) -> None:
        self._selector.close()
        for each in (self._listener, *self._callers):
            each.close()

    def _admit(self) -> None:
        if len(self._callers) == MOST_CALLERS:
            self._dismiss(next(iter(self._callers)))
        with suppress(ConnectionError):
            caller, _ = self._listener.accept()
            self._callers[caller] = b""
            self._selector.register(caller, selectors.EVENT_READ)

    def _read(self, caller: socket.socket) -> None:
        try:
            chunk = caller.recv(LONGEST_MESSAGE)
        except OSError:
            chunk = b""
        self._callers[caller] += chunk
        if chunk and len(self._callers[caller]) <= LONGEST_MESSAGE:
            return
        # A scheduler that lost the claim hangs up without a word.
        if (message := self._dismiss(caller)) and self._workload is None:
            self._workload = unseal(message, self._pod_uid)
            if self._workload is None:
                print("Ignored a message that this cluster's scheduler has not sealed for this pod.", flush=True)

    def _dismiss(self, caller: socket.socket) -> bytes:
        self._selector.unregister(caller)
        caller.close()
        return self._callers.pop(caller)
