"""Readies the execution API, which Airflow mounts inside its server for tasks to call."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from starlette.applications import Starlette
from starlette.routing import Mount

from plenum_airflow.api_server.repeated_writes import retry_collisions


def prepare(app: Starlette) -> None:
    for route in app.routes:
        if isinstance(route, Mount) and route.path == "/execution":
            execution_api: Any = route.app
            retry_collisions(execution_api)
            _prebuild_routes(execution_api)


def _prebuild_routes(execution_api: Any) -> None:
    """Airflow would build them on the first request, and block the whole server for seconds meanwhile."""
    if build := getattr(execution_api, "_cadwyn_initialize", None):
        # A request that arrives during the build waits for it, instead of building them again.
        execution_api._cadwyn_initialize = ThreadPoolExecutor(1).submit(build).result
