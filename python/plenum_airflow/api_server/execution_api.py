"""Builds the execution API's routes at start-up, so that the first task doesn't wait seconds for them."""

from concurrent.futures import ThreadPoolExecutor

from starlette.applications import Starlette


def prebuild_routes(app: Starlette) -> None:
    """Airflow would build them on the first request, and block the whole server meanwhile."""
    for route in app.routes:
        mounted = getattr(route, "app", None)
        if build := getattr(mounted, "_cadwyn_initialize", None):
            # A request that arrives during the build waits for it, instead of building them again.
            mounted._cadwyn_initialize = ThreadPoolExecutor(1).submit(build).result  # type: ignore[union-attr]
