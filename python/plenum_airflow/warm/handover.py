"""
How a task travels from the scheduler to a warm pod: one message over TCP, with no reply that could get lost.

The scheduler signs the message, and pods hold only the public key, so task code can't give work to another pod. It is
also encrypted for one pod of this cluster, so a later pod that reuses its IP address can't read the token.
"""

import os
import selectors
import socket
import time
from contextlib import suppress

from cryptography.exceptions import InvalidSignature
from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from plenum_airflow.task.sealed_token import cipher

PORT = 8796
SIGNATURE_BYTES = 64
MAX_MESSAGE_BYTES = 64 * 1024
MAX_CONNECTIONS = 64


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
    return cipher(f"handover to {pod_uid}")


class Receiver:
    """The warm pod's side. The kernel buffers a message that arrives while the pod is still importing Airflow."""

    def __init__(self, pod_uid: str, address: tuple[str, int]) -> None:
        self._pod_uid = pod_uid
        self._workload: str | None = None
        self._connections: dict[socket.socket, bytes] = {}
        family = socket.AF_INET6 if ":" in address[0] else socket.AF_INET
        self._listener = socket.create_server(address, family=family)
        self._selector = selectors.DefaultSelector()
        self._selector.register(self._listener, selectors.EVENT_READ)

    def wait(self, seconds: float) -> str | None:
        """Returns the first workload with a valid signature, or None after `seconds`."""
        deadline = time.monotonic() + seconds
        while self._workload is None and (events := self._selector.select(deadline - time.monotonic())):
            for ready, _ in events:
                if ready.fileobj is self._listener:
                    self._accept()
                elif isinstance(ready.fileobj, socket.socket) and ready.fileobj in self._connections:
                    self._read(ready.fileobj)
        return self._workload

    def close(self) -> None:
        self._selector.close()
        for each in (self._listener, *self._connections):
            each.close()

    def _accept(self) -> None:
        if len(self._connections) == MAX_CONNECTIONS:
            self._disconnect(next(iter(self._connections)))
        with suppress(ConnectionError):
            connection, _ = self._listener.accept()
            self._connections[connection] = b""
            self._selector.register(connection, selectors.EVENT_READ)

    def _read(self, connection: socket.socket) -> None:
        try:
            chunk = connection.recv(MAX_MESSAGE_BYTES)
        except OSError:
            chunk = b""
        self._connections[connection] += chunk
        if chunk and len(self._connections[connection]) <= MAX_MESSAGE_BYTES:
            return
        # A scheduler that lost the race to claim this pod disconnects without sending anything.
        if (message := self._disconnect(connection)) and self._workload is None:
            self._workload = unseal(message, self._pod_uid)
            if self._workload is None:
                print("Ignored a message that this cluster's scheduler has not sealed for this pod.", flush=True)

    def _disconnect(self, connection: socket.socket) -> bytes:
        self._selector.unregister(connection)
        connection.close()
        return self._connections.pop(connection)
