"""Gives the gate's pods the variables and connections. They have no task's token, and no way to write."""

import hmac
import os

from airflow.utils.session import create_session
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from plenum_airflow.read_only_secrets import Secrets, read_secrets


async def handle(request: Request) -> Response:
    expected = f"Bearer {os.environ['PLENUM_GATE_TOKEN']}"
    if not hmac.compare_digest(request.headers.get("authorization", "").encode(), expected.encode()):
        return Response(status_code=401)
    return JSONResponse(await run_in_threadpool(_read))


def _read() -> Secrets:
    with create_session() as session:
        return read_secrets(session)
