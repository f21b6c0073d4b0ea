"""
How a task travels from the scheduler to a waiting pod: one message over TCP.

The scheduler signs the message, and pods hold only the public key, so task code can't give work to another pod. It is
also encrypted for one pod of this cluster, so a later pod that reuses its IP address can't read the token.
"""

import os
import selectors
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from cryptography.exceptions import InvalidSignature
from cryptography.fernet import Fernet, InvalidToken
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from plenum_airflow.task.sealed_token import cipher

PORT = 8796
# Open once the pod has imported everything. The startup probe connects to it.
READY_PORT = 8797
SIGNATURE_BYTES = 64
MAX_MESSAGE_BYTES = 1024 * 1024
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


def listen(port: int) -> socket.socket:
    address = os.environ["PLENUM_POD_IP"]
    return socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)


class Receiver:
    """The pod's side. The kernel buffers a message that arrives while the pod is busy."""

    def __init__(self, pod_uid: str, listener: socket.socket, on_message: Callable[[str, socket.socket], None]) -> None:
        """`on_message` gets each message with a valid signature, and its connection, which is closed afterwards."""
        self._pod_uid = pod_uid
        self._on_message = on_message
        self._connections: dict[socket.socket, bytes] = {}
        self._listener = listener
        # Unlike epoll, it has nothing that a forked process would share.
        self._selector = selectors.PollSelector()
        self._selector.register(listener, selectors.EVENT_READ)

    def wait(self, seconds: float) -> None:
        """Returns after a message, or after `seconds`."""
        deadline = time.monotonic() + seconds
        while events := self._selector.select(deadline - time.monotonic()):
            for ready, _ in events:
                if ready.fileobj is self._listener:
                    self._accept()
                elif isinstance(ready.fileobj, socket.socket) and self._read(ready.fileobj):
                    return
            if time.monotonic() > deadline + 1:
                return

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

    def _read(self, connection: socket.socket) -> bool:
        """Whether a message has been delivered."""
        if connection not in self._connections:
            return False
        try:
            chunk = connection.recv(MAX_MESSAGE_BYTES)
        except OSError:
            chunk = b""
        self._connections[connection] += chunk
        sealed = self._connections[connection]
        if chunk and len(sealed) <= MAX_MESSAGE_BYTES:
            return False
        # A scheduler that lost the race to claim this pod disconnects without sending anything.
        if message := sealed and unseal(sealed, self._pod_uid):
            self._on_message(message, connection)
        elif sealed:
            print("Ignored a message that this cluster's scheduler has not sealed for this pod.", flush=True)
        self._disconnect(connection)
        return bool(message)

    def _disconnect(self, connection: socket.socket) -> None:
        self._selector.unregister(connection)
        connection.close()
        del self._connections[connection]


class FirstWorkload:
    """What a warm pod waits for. It gives no reply, so none can get lost."""

    def __init__(self, pod_uid: str, listener: socket.socket) -> None:
        self._workloads: list[str] = []
        self._receiver = Receiver(pod_uid, listener, lambda message, _: self._workloads.append(message))

    def wait(self, seconds: float) -> str | None:
        if not self._workloads:
            self._receiver.wait(seconds)
        return next(iter(self._workloads), None)

    def close(self) -> None:
        self._receiver.close()
