"""
Authenticates a user against an LDAP directory.

FAB's own client puts the typed name into its filter unescaped, compares groups' names byte by byte, and waits
forever on an unresponsive server.
"""

import logging
import re
import ssl
from typing import Any

import certifi
import ldap
from ldap.cidict import cidict
from ldap.dn import dn2str, str2dn
from ldap.filter import escape_filter_chars

from plenum_airflow.logins.settings import TIMEOUT_SECONDS, Identity, LoginSettings

log = logging.getLogger(__name__)

# An entry's permanent id: entryUUID in OpenLDAP and most others, objectGUID in Active Directory.
ID_ATTRIBUTES = ("entryUUID", "objectGUID")

Entry = tuple[str, dict[str, list[bytes]]]


def authenticate(settings: LoginSettings, username: str, password: str) -> Identity | None:
    # A bind with no password is an anonymous one, and Active Directory calls that a success.
    if not username or not password or "\0" in password:
        return None
    connection = _connection(settings)
    step = "connect and bind. Check url, tls and bindSecretRef"
    try:
        if settings.spec.get("tls", {}).get("startTLS"):
            connection.start_tls_s()
        connection.simple_bind_s(settings.id, settings.secret)
        step = "search. Check searchBase, searchFilter and groupSearch"
        found = _find_user(connection, settings, username)
        step = "check a password"
        return found[1] if found and _check_password(connection, found[0], password) else None
    except ldap.LDAPError as error:
        log.error("With %s, Airflow could not %s: %s", settings.spec["url"], step, error)
        return None
    finally:
        connection.unbind_s()


def _connection(settings: LoginSettings) -> Any:
    connection = ldap.initialize(settings.spec["url"])
    unverified = settings.spec.get("tls", {}).get("insecureSkipVerify")
    # libldap trusts no CA at all unless a configuration file, which images often lack, names one.
    ca_file = settings.ca_file or ssl.get_default_verify_paths().cafile or certifi.where()
    for option, value in (
        (ldap.OPT_NETWORK_TIMEOUT, TIMEOUT_SECONDS),
        (ldap.OPT_TIMEOUT, TIMEOUT_SECONDS),
        (ldap.OPT_REFERRALS, 0),
        (ldap.OPT_X_TLS_REQUIRE_CERT, ldap.OPT_X_TLS_NEVER if unverified else ldap.OPT_X_TLS_DEMAND),
        (ldap.OPT_X_TLS_CACERTFILE, ca_file),
        # Last, because it is what applies the TLS options.
        (ldap.OPT_X_TLS_NEWCTX, 0),
    ):
        connection.set_option(option, value)
    connection.timeout = TIMEOUT_SECONDS
    return connection


def _find_user(connection: Any, settings: LoginSettings, typed: str) -> tuple[str, Identity] | None:
    spec = settings.spec
    uid, member_of = spec["uidAttribute"], spec["groupAttribute"]
    query = f"(&({uid}={escape_filter_chars(typed)}){spec.get('searchFilter', '')})"
    entries = _search(
        connection, spec["searchBase"], query, [uid, member_of, "givenName", "sn", "mail", *ID_ATTRIBUTES]
    )
    if len(entries) != 1:
        log.info("Refused the login of %r: %d entries have this name.", typed, len(entries))
        return None
    dn, attributes = entries[0][0], cidict(entries[0][1])

    def values(name: str) -> list[str]:
        return [value.decode(errors="replace") for value in attributes.get(name, [])]

    # A directory matches many spellings of a name, and each must lead to the same account.
    username = min(values(uid), default=None)
    if username is None:
        log.error("Airflow may not read %s of %r. Give the account in bindSecretRef that right.", uid, dn)
        return None
    groups = {_normalize_dn(group) for group in values(member_of) + _search_groups(connection, spec, dn, username)}
    return dn, Identity(
        source=spec["url"],
        subject=next((attributes[name][0].hex() for name in ID_ATTRIBUTES if name in attributes), username.casefold()),
        username=username,
        roles=settings.roles_of({group for group in spec.get("roleMapping", {}) if _normalize_dn(group) in groups}),
        first_name=min(values("givenName"), default=""),
        last_name=min(values("sn"), default=""),
        email=min(values("mail"), default=""),
    )


def _search_groups(connection: Any, spec: dict[str, Any], dn: str, username: str) -> list[str]:
    if not (search := spec.get("groupSearch")):
        return []
    names = {"dn": dn, "username": username}
    query = re.sub(r"\{(dn|username)\}", lambda match: escape_filter_chars(names[match[1]]), search["filter"])
    # "1.1" asks for no attributes.
    return [group for group, _ in _search(connection, search["base"], query, ["1.1"])]


def _search(connection: Any, base: str, query: str, attributes: list[str]) -> list[Entry]:
    results = connection.search_ext_s(base, ldap.SCOPE_SUBTREE, query, attributes, timeout=TIMEOUT_SECONDS)
    # Those with no DN are referrals.
    return [(dn, entry) for dn, entry in results if dn]


def _check_password(connection: Any, dn: str, password: str) -> bool:
    try:
        connection.simple_bind_s(dn, password)
    except ldap.INVALID_CREDENTIALS:
        log.info("Refused the login of %r: the directory refuses the password.", dn)
        return False
    return True


def _normalize_dn(group: str) -> str:
    """`CN=Data, DC=example` and `cn=data,dc=example` are one group."""
    try:
        return str(dn2str(str2dn(group))).casefold()
    except ldap.DECODING_ERROR:
        return group.casefold()
