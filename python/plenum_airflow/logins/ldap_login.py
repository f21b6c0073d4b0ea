"""Logging in with a directory's password, in the UI and at `/auth/token`."""

from typing import Any

from airflow.providers.fab.auth_manager.models import User
from flask_appbuilder.const import AUTH_LDAP

from plenum_airflow.logins import ldap_client
from plenum_airflow.logins.accounts import ExternalAccounts, is_local
from plenum_airflow.logins.settings import LoginSettings


class LdapLogin(ExternalAccounts):
    def auth_user_ldap(self, username: str, password: str, rotate_session_id: bool = True) -> User | None:
        # The directory never sees a local account's password, and its outage never delays the admin.
        user = self.find_user(username=username)
        if user and is_local(user):
            return self.auth_user_db(username, password, rotate_session_id)
        identity = ldap_client.authenticate(self.login_settings, username, password)
        return self.log_in(identity, rotate_session_id) if identity else None


def fab_settings(settings: LoginSettings) -> dict[str, Any]:
    return {"SECURITY_MANAGER_CLASS": LdapLogin, "AUTH_TYPE": AUTH_LDAP, "AUTH_LDAP_SERVER": settings.spec["url"]}
