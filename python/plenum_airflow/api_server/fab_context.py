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

_shared: Any = None


@contextmanager
def shared_builder() -> Iterator[Any]:
    with _shared.app_context():
        yield _shared.appbuilder


def install() -> None:
    """Call it before Airflow's application is built."""
    manager: Any = fab_auth_manager
    create = manager.create_app

    def create_and_keep(enable_plugins: bool) -> Any:
        global _shared
        _shared = create(enable_plugins=enable_plugins)
        return _shared

    manager.create_app = create_and_keep
    for routes in (login, roles, users):
        routes.get_application_builder = shared_builder  # type: ignore[attr-defined]
