import socket

import pytest
import slapd

from plenum_airflow.logins import ldap_client
from plenum_airflow.logins.settings import LoginSettings


@pytest.fixture
def log_in(openldap):
    def authenticate(username, password=None, ca=None, secret=slapd.BIND_PASSWORD, **spec):
        settings = LoginSettings("ldap", {"url": openldap.ldap, **slapd.SPEC, **spec}, slapd.BIND_DN, secret, ca)
        return ldap_client.authenticate(settings, username, f"{username}-password" if password is None else password)

    return authenticate


@pytest.fixture(params=["ldaps", "STARTTLS"])
def over_tls(request, openldap, log_in):
    """Logs in as someone whom the directory accepts on encrypted connections alone."""

    def authenticate(ca=None, host="127.0.0.1", **tls):
        url = (openldap.ldaps if request.param == "ldaps" else openldap.ldap).replace("127.0.0.1", host)
        return log_in("encrypted", url=url, ca=ca, tls={"startTLS": request.param == "STARTTLS", **tls})

    return authenticate


def test_reads_the_person_and_their_roles(log_in):
    identity = log_in("engineer")
    assert (identity.username, identity.roles) == ("engineer", {"Op"})
    assert (identity.first_name, identity.last_name, identity.email) == ("Data", "Engineer", "team@example.com")


def test_plain_ldap_is_not_encrypted(log_in):
    assert log_in("encrypted") is None


def test_tls_trusts_the_named_ca_alone(over_tls, openldap):
    assert over_tls(insecureSkipVerify=True)
    assert over_tls(ca=openldap.ca)
    assert over_tls(ca=openldap.other_ca) is None
    assert over_tls() is None


def test_tls_trusts_the_system_by_default(over_tls, openldap, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", openldap.ca)
    assert over_tls()
    assert over_tls(ca=openldap.other_ca) is None


def test_tls_checks_the_host_name(over_tls, openldap):
    assert over_tls(host="localhost", insecureSkipVerify=True)
    assert over_tls(host="localhost", ca=openldap.ca) is None


@pytest.mark.parametrize("password", ["wrong", "", "\0", "analyst-password"])
def test_refuses_a_wrong_or_empty_password(log_in, password):
    assert log_in("engineer", password) is None


@pytest.mark.parametrize("typed", ["eng*", "engineer)(uid=engineer", "engin\\65er", "engineer\0", "(", ""])
def test_a_typed_name_cannot_inject_a_filter(log_in, typed):
    assert log_in(typed, "engineer-password") is None


@pytest.mark.parametrize("typed", ["ENGINEER", " engineer ", "\N{FULLWIDTH LATIN SMALL LETTER E}ngineer"])
def test_every_spelling_of_a_name_is_one_person(log_in, typed):
    assert log_in(typed, "engineer-password") == log_in("engineer")


def test_a_renamed_entry_is_the_same_person(log_in, openldap):
    before = log_in("visitor")
    openldap.root.rename_s(f"uid=visitor,ou=people,{slapd.BASE}", "uid=guest")
    after = log_in("guest", "visitor-password")
    openldap.root.rename_s(f"uid=guest,ou=people,{slapd.BASE}", "uid=visitor")
    assert (after.username, after.subject) == ("guest", before.subject)


def test_refuses_a_name_that_two_entries_have(log_in):
    assert log_in("team@example.com", "engineer-password", uidAttribute="mail") is None
    staff = "(!(employeeType=contractor))"
    assert log_in("team@example.com", "engineer-password", uidAttribute="mail", searchFilter=staff)


def test_groups_match_in_any_spelling(log_in):
    assert log_in("engineer", roleMapping={"CN=Engineers, OU=Groups, DC=Example, DC=com": ["Op"]}).roles == {"Op"}


def test_any_attribute_can_name_groups(log_in):
    assert log_in("analyst", groupAttribute="employeetype", roleMapping={"Contractor": ["User"]}).roles == {"User"}


@pytest.mark.parametrize("query", ["(member={dn})", f"(member=uid={{username}},ou=people,{slapd.BASE})"])
def test_searches_for_groups(log_in, query):
    assert log_in("analyst", groupAttribute="seeAlso").roles == set()
    search = {"base": f"ou=groups,{slapd.BASE}", "filter": query}
    assert log_in("analyst", groupAttribute="seeAlso", groupSearch=search).roles == {"Viewer"}


def test_the_default_role_is_for_people_in_no_mapped_group(log_in):
    assert log_in("visitor").roles == set()
    assert log_in("visitor", defaultRole="User").roles == {"User"}
    assert log_in("analyst", defaultRole="User").roles == {"Viewer"}


@pytest.mark.parametrize(
    ("mistake", "remedy"),
    [
        ({"secret": "stale-secret"}, "bindSecretRef"),
        ({"searchBase": "dc=elsewhere"}, "searchBase"),
        ({"searchFilter": "((a=b)"}, "searchFilter"),
    ],
)
def test_logs_what_to_fix_and_no_password(log_in, caplog, mistake, remedy):
    assert log_in("engineer", **mistake) is None
    assert remedy in caplog.text
    assert "stale-secret" not in caplog.text
    assert "engineer-password" not in caplog.text


@pytest.mark.parametrize(("scheme", "start_tls"), [("ldap", False), ("ldap", True), ("ldaps", False)])
def test_gives_up_on_an_unresponsive_server(log_in, monkeypatch, scheme, start_tls):
    monkeypatch.setattr(ldap_client, "TIMEOUT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"{scheme}://127.0.0.1:{silent.getsockname()[1]}"
        assert log_in("engineer", url=url, tls={"startTLS": start_tls}) is None
