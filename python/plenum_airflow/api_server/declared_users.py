"""Reconciles the local accounts that the spec declares. Those without our marker belong to users."""

import uuid
from collections.abc import Iterator
from functools import lru_cache
from typing import TypedDict

from airflow.providers.fab.auth_manager.models import Role, User
from airflow.providers.fab.auth_manager.security_manager.override import FabAirflowSecurityManagerOverride
from sqlalchemy import select, update
from werkzeug.security import check_password_hash

from plenum_airflow.api_server.declarations import Rejection
from plenum_airflow.logins.accounts import DECLARED_DOMAIN, forget_cached, set_password

Accounts = FabAirflowSecurityManagerOverride


class DeclaredUser(TypedDict):
    role: str
    # None while its Secret is missing.
    password: str | None


def apply(wanted: dict[str, DeclaredUser], accounts: Accounts) -> list[Rejection]:
    # This thread's session may have a stale copy of an account that another thread changed.
    accounts.session.expire_all()
    query = select(User).where(User.email.endswith(DECLARED_DOMAIN))
    ours = {user.username: user for user in accounts.session.scalars(query).unique()}
    for name in ours.keys() - wanted.keys():
        _delete(ours[name], accounts)
    return [
        {"kind": "user", "name": name, "reason": reason}
        for name, declared in wanted.items()
        for reason in _reconcile(name, declared, ours.get(name), accounts)
    ]


def _reconcile(name: str, declared: DeclaredUser, user: User | None, accounts: Accounts) -> Iterator[str]:
    if not user and accounts.find_user(username=name):
        yield "MadeByHand"
        return
    # With a misspelt role the account has none, since the one that it had may be more than is meant.
    role: Role | None = accounts.find_role(declared["role"])
    roles = [role] if role else []
    if not role:
        yield "RoleNotFound"

    password = declared["password"]
    if not user:
        if password and not accounts.add_user(name, name, "", uuid.uuid4().hex + DECLARED_DOMAIN, roles, password):
            raise RuntimeError("Airflow refused to save an account.")
        return
    if (user.roles, user.groups, user.active) != (roles, [], True):
        user.roles, user.groups, user.active = roles, [], True
        accounts.session.commit()
        forget_cached(user)
    if password and not _matches(user.password or "", password) and not set_password(accounts, user, password):
        raise RuntimeError("Airflow refused to save a password.")


def _delete(user: User, accounts: Accounts) -> None:
    # The accounts that this one made or changed refer to it.
    for column in (User.created_by_fk, User.changed_by_fk):
        accounts.session.execute(update(User).where(column == user.id).values({column: None}))
    user.roles, user.groups = [], []
    forget_cached(user)
    accounts.session.delete(user)
    accounts.session.commit()


@lru_cache(maxsize=256)
def _matches(stored: str, password: str) -> bool:
    """Hashing is slow by design, and every account is compared each minute."""
    return check_password_hash(stored, password)
