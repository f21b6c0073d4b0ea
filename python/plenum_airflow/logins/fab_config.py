"""FAB runs this file as its `webserver_config.py`, once for each Flask app that it makes."""

import os
from importlib import import_module

from flask import current_app

from plenum_airflow.logins.settings import LoginSettings

settings = LoginSettings.from_environment()
current_app.config.from_pyfile(os.environ["PLENUM_USER_FAB_CONFIG"], silent=True)
current_app.config.update(
    # Imported by name, because an image may have the library for only one of the methods.
    import_module(f"plenum_airflow.logins.{settings.method}_login").fab_settings(settings),
    PLENUM_LOGIN=settings,
    # accounts.py creates the accounts. FAB's own registration would add sign-up pages.
    AUTH_USER_REGISTRATION=False,
)
