from types import SimpleNamespace

import pytest

from plenum_airflow.logins.oidc_login import OidcLogin, identity_from_claims
from plenum_airflow.logins.settings import LoginSettings

ISSUER = "https://login.example.com"


def settings(**spec):
    return LoginSettings("oidc", {"issuer": ISSUER, "groupsClaim": "groups", "roleMapping": {"data": ["Op"]}, **spec})


@pytest.mark.parametrize(
    ("name", "claims", "roles"),
    [
        ("groups", {"groups": ["other", "data"]}, {"Op"}),
        ("groups", {"groups": "data"}, {"Op"}),
        ("groups", {"groups": {"data": {"id": 1}}}, {"Op"}),
        ("realm_access.roles", {"realm_access": {"roles": ["data"]}}, {"Op"}),
        ("https://example.com/groups", {"https://example.com/groups": ["data"]}, {"Op"}),
        ("groups", {"groups": "database"}, set()),
        ("groups", {"groups": ["DATA", 7, None, {}]}, set()),
        ("realm_access.roles", {"realm_access": "roles"}, set()),
        ("groups", {}, set()),
    ],
)
def test_reads_groups_in_each_providers_shape(name, claims, roles):
    assert identity_from_claims(settings(groupsClaim=name), {"sub": "1", **claims}).roles == roles


@pytest.mark.parametrize(
    ("claims", "username"),
    [
        ({"preferred_username": "engineer", "email": "engineer@example.com"}, "engineer"),
        ({"preferred_username": "", "email": "engineer@example.com"}, "engineer@example.com"),
        ({}, "1"),
    ],
)
def test_names_the_account_by_the_first_claim_there_is(claims, username):
    assert identity_from_claims(settings(), {"sub": "1", **claims}).username == username


def test_a_chosen_claim_must_be_there():
    with pytest.raises(ValueError, match=r"no claim 'upn', only \['email', 'sub'\]"):
        identity_from_claims(settings(usernameClaim="upn"), {"sub": "1", "email": "engineer@example.com"})


def test_groups_that_were_left_out_are_not_taken_for_none():
    claims = {"sub": "1", "_claim_names": {"groups": "src1"}, "roles": ["data"]}
    with pytest.raises(ValueError, match="too many"):
        identity_from_claims(settings(defaultRole="Viewer"), claims)
    assert identity_from_claims(settings(groupsClaim="roles"), claims).roles == {"Op"}


def read(id_token, profile):
    client = SimpleNamespace(server_metadata={"userinfo_endpoint": "/me"}, userinfo=lambda token: profile)
    login = SimpleNamespace(login_settings=settings(), oauth_remotes={"oidc": client})
    return OidcLogin.get_oauth_user_info(login, "oidc", {"userinfo": id_token})["identity"]


def test_the_profile_adds_to_the_id_token():
    identity = read({"iss": f"{ISSUER}/", "sub": "1", "groups": ["data"]}, {"sub": "1", "groups": [], "email": "a@b.c"})
    assert (identity.username, identity.roles) == ("a@b.c", {"Op"})


@pytest.mark.parametrize(
    ("id_token", "cause"),
    [
        (None, "no ID token"),
        ({"iss": "https://other.example.com", "sub": "1"}, "calls itself"),
        ({"iss": ISSUER, "sub": "2"}, "someone else"),
    ],
)
def test_refuses_a_missing_token_or_another_issuer_or_subject(id_token, cause):
    with pytest.raises(ValueError, match=cause):
        read(id_token, {"sub": "1", "groups": ["data"]})
