"""Requests to the cluster's DAG server. Standard library only, because this runs before Airflow is imported."""

import os
import time
from collections.abc import Callable
from http.client import HTTPException, HTTPResponse
from tarfile import ReadError
from typing import TypeVar
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

T = TypeVar("T")


def request(path: str, *, timeout: float, upload: bytes | None = None) -> HTTPResponse:
    headers = {
        "Authorization": f"Bearer {os.environ['PLENUM_DAG_SERVER_TOKEN']}",
        "Content-Type": "application/octet-stream",
    }
    url = os.environ["PLENUM_DAG_SERVER_URL"] + path
    outgoing = Request(url, data=upload, headers=headers, method="GET" if upload is None else "PUT")
    # The token must not travel through a proxy that the user has set for their own traffic.
    response: HTTPResponse = build_opener(ProxyHandler({})).open(outgoing, timeout=timeout)
    return response


def with_retries(attempt: Callable[[], T], *, seconds: float) -> T:
    """Retries `attempt` while the server or its database is unavailable. A 4xx response is not retried."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return attempt()
        except (OSError, EOFError, HTTPException, ReadError) as error:
            refused = isinstance(error, HTTPError) and error.code < 500
            if refused or time.monotonic() > deadline:
                raise
        time.sleep(0.5)
