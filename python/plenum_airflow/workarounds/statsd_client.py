"""With the stock client, Airflow never sends metrics if the StatsD host doesn't resolve when a process starts."""

import logging
import socket
import time

from statsd import StatsClient  # type: ignore[import-untyped]

RETRY_SECONDS = 10

log = logging.getLogger(__name__)


class RetryingStatsClient(StatsClient):  # type: ignore[misc]
    """Drops metrics only until the host resolves."""

    def __init__(self, host: str, port: int, prefix: str | None, ipv6: bool = False) -> None:
        self._settings = {"host": host, "port": port, "prefix": prefix, "ipv6": ipv6}
        self._prefix = prefix
        self._resolved = False
        self._retry_at = 0.0

    def _send(self, data: str) -> None:
        if not self._resolved and time.monotonic() >= self._retry_at:
            self._resolve()
        if self._resolved:
            super()._send(data)

    def _resolve(self) -> None:
        try:
            super().__init__(**self._settings)
            self._resolved = True
        except socket.gaierror as error:
            if not self._retry_at:
                log.warning("No metrics are sent until %s resolves: %s", self._settings["host"], error)
            self._retry_at = time.monotonic() + RETRY_SECONDS
