"""Spares the first task the seconds that Airflow's execution API takes to build its routes."""

from concurrent.futures import ThreadPoolExecutor

from starlette.applications import Starlette


def prepare_ahead(app: Starlette) -> None:
    """It would build them for its first request, and stop the whole server meanwhile."""
    for route in app.routes:
        mounted = getattr(route, "app", None)
        if build := getattr(mounted, "_cadwyn_initialize", None):
            # A request that comes sooner waits for this, instead of building them again.
            mounted._cadwyn_initialize = ThreadPoolExecutor(1).submit(build).result  # type: ignore[union-attr]
