"""
Airflow accounts for users who log in through LDAP or OIDC.

FAB matches them by name alone, so a directory's `admin` would become the local one. Here each such account stores
a digest of its external identity in the password column: no password matches it, and no other identity does.
"""

import hashlib
import logging
import time
import uuid
from types import SimpleNamespace
from typing import cast

from airflow.configuration import conf
from airflow.providers.fab.auth_manager.fab_auth_manager import FabAuthManager
from airflow.providers.fab.auth_manager.models import Role, User
from airflow.providers.fab.auth_manager.security_manager.override import FabAirflowSecurityManagerOverride
from flask import abort, current_app, flash, has_request_context, session
from flask_login import current_user, logout_user
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from werkzeug.security import check_password_hash

from plenum_airflow.logins.settings import Identity, LoginSettings

log = logging.getLogger(__name__)

EXTERNAL_PREFIX = "!external:"
# The address of an account from `spec.users` ends in this, which only an admin can change. Stored: never change it.
DECLARED_DOMAIN = "@managed.plenum.invalid"
LOGIN_TIME_KEY = "plenum_login_time"


def is_external(user: User) -> bool:
    return (user.password or "").startswith(EXTERNAL_PREFIX)


def is_local(user: User) -> bool:
    """Whether the user has a password. In a database from another installation, FAB gave LDAP users an empty one."""
    return bool(user.password) and not is_external(user) and not check_password_hash(user.password or "", "")


def is_declared(user: User) -> bool:
    return user.email.endswith(DECLARED_DOMAIN)


def forget_cached(user: User) -> None:
    """Otherwise this server would use the old roles until its cache expires."""
    getattr(FabAuthManager, "cache", {}).pop(user.id, None)


def set_password(accounts: FabAirflowSecurityManagerOverride, user: User, password: str) -> bool:
    """Also ends the user's sessions. The FAB of Airflow 3.1 misses them, since they hold the id as text."""
    saved = accounts.reset_password(user.id, password)
    accounts.reset_user_sessions(cast(User, SimpleNamespace(id=str(user.id), username=user.username)))
    return saved


def retire(user: User) -> None:
    """Frees an account's name. It can't always be deleted, since other rows may refer to it."""
    user.username = f"{user.username} (retired {user.id})"
    user.email = _placeholder_email()
    user.roles = []
    user.active = False


class ExternalAccounts(FabAirflowSecurityManagerOverride):
    @property
    def login_settings(self) -> LoginSettings:
        settings: LoginSettings = current_app.config["PLENUM_LOGIN"]
        return settings

    def log_in(self, identity: Identity, rotate_session_id: bool) -> User | None:
        """Creates or updates the identity's account, and returns it if it may log in."""
        try:
            user = self._account_of(identity)
        except IntegrityError:
            # A concurrent first login has just created the account.
            self.session.rollback()
            user = self._account_of(identity)
        if user:
            self.update_user_auth_stat(user)
            if has_request_context():
                session[LOGIN_TIME_KEY] = time.time()
            if rotate_session_id:
                self._rotate_session_id()
        return user

    @staticmethod
    def before_request() -> None:
        # The login page gives a live session a new token without re-authenticating, and sessions last a month.
        if current_user.is_authenticated and is_external(current_user):
            age = time.time() - session.get(LOGIN_TIME_KEY, 0)
            if age > conf.getint("api_auth", "jwt_expiration_time"):
                logout_user()
        FabAirflowSecurityManagerOverride.before_request()

    def reset_password(self, userid: int, password: str) -> bool:
        """Any user may set their own password, which would keep working after they are removed from the directory."""
        user = self.get_user_by_id(userid)
        if user and is_external(user):
            abort(403, "This account's password is kept by the directory or provider.")
        return super().reset_password(userid, password)

    def _account_of(self, identity: Identity) -> User | None:
        # This thread's session may have a stale copy of an account that another thread changed.
        self.session.expire_all()
        source = f"{EXTERNAL_PREFIX}{_digest(identity.source)}:"
        owner = source + _digest(identity.subject)
        user: User | None = self.session.scalar(select(User).where(User.password == owner))
        same_name = self.find_user(username=identity.username)
        if same_name and same_name is not user:
            # Reuse the account only if it came from a previous directory or provider. Otherwise it is someone else's.
            if user or is_local(same_name) or (same_name.password or "").startswith(source):
                _refuse(identity, "another account has this name, until an admin deletes it")
                return None
            user = same_name
        if user and not user.is_active:
            _refuse(identity, "the account is deactivated")
            return None

        roles = self._roles_of(identity)
        if user or roles:
            # Saved even with no roles, so that tokens from earlier logins lose their rights.
            user = self._save(user or User(active=True), identity, owner, roles)
        if not user or not roles:
            _refuse(identity, "none of the account's groups has a role here")
            return None
        return user

    def _roles_of(self, identity: Identity) -> list[Role]:
        found = {name: self.find_role(name) for name in identity.roles}
        if missing := sorted(name for name, role in found.items() if not role):
            log.error("spec.authentication names roles that Airflow doesn't have: %s. Create them.", missing)
        return [role for role in found.values() if role]

    def _save(self, user: User, identity: Identity, owner: str, roles: list[Role]) -> User:
        # FAB requires unique email addresses, and a directory or provider doesn't.
        is_free = identity.email and self.find_user(email=identity.email) is None
        if is_free and not identity.email.lower().endswith(DECLARED_DOMAIN):
            user.email = identity.email
        user.email = user.email or _placeholder_email()
        user.username = identity.username
        user.first_name = identity.first_name[:256]
        user.last_name = identity.last_name[:256]
        user.password = owner
        self.session.add(user)
        user.roles = roles
        self.session.commit()
        forget_cached(user)
        return user


def _refuse(identity: Identity, cause: str) -> None:
    log.warning("Refused the login of %r: %s.", identity.username, cause)
    if has_request_context():
        flash(f"You can't log in: {cause}.", "warning")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _placeholder_email() -> str:
    return f"{uuid.uuid4().hex}@plenum.invalid"
