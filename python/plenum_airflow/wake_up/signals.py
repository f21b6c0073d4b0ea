"""Sends the signal to schedulers."""

import socket
import time
from contextlib import suppress
from threading import Event, Thread

PORT = 8798
RESOLVE_SECONDS = 5


def wake(address: str = "127.0.0.1") -> None:
    """Never blocks. By default it wakes the scheduler of this pod."""
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    with suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as sender:
        sender.sendto(b"", socket.MSG_DONTWAIT, (address, PORT))


class Schedulers:
    """All that a name resolves to. A thread sends, so that no request waits for DNS, and signals merge meanwhile."""

    def __init__(self, host: str) -> None:
        self._host = host
        self._due = Event()
        self._thread: Thread | None = None

    def wake(self) -> None:
        self._due.set()
        # Not before it is needed, because the triggerer forks as it starts.
        if self._thread is None:
            self._thread = Thread(target=self._send, name="wake-up", daemon=True)
            self._thread.start()

    def _send(self) -> None:
        addresses: set[str] = set()
        resolve_due = 0.0
        while self._due.wait():
            self._due.clear()
            for address in addresses:
                wake(address)
            if time.monotonic() >= resolve_due or not addresses:
                known, addresses = addresses, self._resolve() or addresses
                resolve_due = time.monotonic() + RESOLVE_SECONDS
                for address in addresses - known:
                    wake(address)

    def _resolve(self) -> set[str]:
        try:
            return {str(found[4][0]) for found in socket.getaddrinfo(self._host, PORT, type=socket.SOCK_DGRAM)}
        except OSError:
            return set()
