"""
Airflow's accounts for people whom a directory or provider vouches for.

FAB matches them by name alone, so a directory's `admin` would become the local one. Here each such account holds
its owner in the place of a password hash: no password matches that, and no other person does.
"""

import hashlib
import logging
import time
import uuid

from airflow.configuration import conf
from airflow.providers.fab.auth_manager.fab_auth_manager import FabAuthManager
from airflow.providers.fab.auth_manager.models import Role, User
from airflow.providers.fab.auth_manager.security_manager.override import FabAirflowSecurityManagerOverride
from flask import abort, current_app, flash, has_request_context, session
from flask_login import current_user, logout_user
from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from werkzeug.security import check_password_hash

from plenum_airflow.logins.settings import LoginSettings, Person

log = logging.getLogger(__name__)

EXTERNAL = "!external:"
LOGIN_TIME = "plenum_login_time"


def is_external(user: User) -> bool:
    return (user.password or "").startswith(EXTERNAL)


def is_local(user: User) -> bool:
    """Whether it has a password. In a database that moved in, FAB gave the directory's people the empty one."""
    return bool(user.password) and not is_external(user) and not check_password_hash(user.password or "", "")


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

    def admit(self, person: Person, rotate_session_id: bool) -> User | None:
        """Brings the person's account up to date, and returns it if they may log in."""
        try:
            user = self._account_of(person)
        except IntegrityError:
            # Another first login has just made it.
            self.session.rollback()
            user = self._account_of(person)
        if user:
            self.update_user_auth_stat(user)
            if has_request_context():
                session[LOGIN_TIME] = time.time()
            if rotate_session_id:
                self._rotate_session_id()
        return user

    @staticmethod
    def before_request() -> None:
        # The login page hands a live session a new token without asking anyone, and sessions last a month.
        if current_user.is_authenticated and is_external(current_user):
            age = time.time() - session.get(LOGIN_TIME, 0)
            if age > conf.getint("api_auth", "jwt_expiration_time"):
                logout_user()
        FabAirflowSecurityManagerOverride.before_request()

    def reset_password(self, userid: int, password: str) -> bool:
        """Every role may set its own password, which would go on working after the person has left."""
        user = self.get_user_by_id(userid)
        if user and is_external(user):
            abort(403, "This account's password is kept by the directory or provider.")
        return super().reset_password(userid, password)

    def _account_of(self, person: Person) -> User | None:
        # This thread's session may remember the account from before another thread changed it.
        self.session.expire_all()
        source = f"{EXTERNAL}{_digest(person.source)}:"
        owner = source + _digest(person.subject)
        user: User | None = self.session.scalar(select(User).where(User.password == owner))
        namesake = self.find_user(username=person.username)
        if namesake and namesake is not user:
            # An account carries over from an earlier directory or provider, and never from one person to another.
            if user or is_local(namesake) or (namesake.password or "").startswith(source):
                _refuse(person, "another account has this name, until an admin deletes it")
                return None
            user = namesake
        if user and not user.is_active:
            _refuse(person, "the account is deactivated")
            return None

        roles = self._roles_of(person)
        if user or roles:
            # With no roles too, so that tokens from earlier logins lose their rights.
            user = self._save(user or User(active=True), person, owner, roles)
        if not user or not roles:
            _refuse(person, "none of the account's groups has a role here")
            return None
        return user

    def _roles_of(self, person: Person) -> list[Role]:
        found = {name: self.find_role(name) for name in person.roles}
        if missing := sorted(name for name, role in found.items() if not role):
            log.error("spec.authentication names roles that Airflow doesn't have: %s. Create them.", missing)
        return [role for role in found.values() if role]

    def _save(self, user: User, person: Person, owner: str, roles: list[Role]) -> User:
        # Addresses must be unique here, and need not be there.
        if person.email and self.find_user(email=person.email) is None:
            user.email = person.email
        user.email = user.email or _placeholder_email()
        user.username = person.username
        user.first_name = person.first_name[:256]
        user.last_name = person.last_name[:256]
        user.password = owner
        self.session.add(user)
        user.roles = roles
        self.session.commit()
        # Or this server would go by the old roles until its cache expires.
        getattr(FabAuthManager, "cache", {}).pop(user.id, None)
        return user


def _refuse(person: Person, cause: str) -> None:
    log.warning("Refused the login of %r: %s.", person.username, cause)
    if has_request_context():
        flash(f"You can't log in: {cause}.", "warning")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _placeholder_email() -> str:
    return f"{uuid.uuid4().hex}@plenum.invalid"
