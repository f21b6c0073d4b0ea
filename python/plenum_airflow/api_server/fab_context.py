"""
FAB builds a new Flask application for each request about users and roles, and before Airflow 3.3 for each login.

While it does, the server's auth manager is a half-built one, on which any other such request fails. Each application
also stays in a cache for good. Here they share the one that the server builds as it starts.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from airflow.providers.fab.auth_manager import fab_auth_manager
from airflow.providers.fab.auth_manager.api_fastapi.routes import login, roles, users


def install() -> None:
    """Call it before Airflow's application is built."""
    manager: Any = fab_auth_manager
    create = manager.create_app
    shared: Any = None

    def create_and_keep(enable_plugins: bool) -> Any:
        nonlocal shared
        shared = create(enable_plugins=enable_plugins)
        return shared

    @contextmanager
    def shared_builder() -> Iterator[Any]:
        with shared.app_context():
            yield shared.appbuilder

    manager.create_app = create_and_keep
    for routes in (login, roles, users):
        routes.get_application_builder = shared_builder  # type: ignore[attr-defined]
