"""Logging in to the UI through any OpenID Connect provider. FAB knows only a few, by name."""

from typing import Any

from airflow.providers.fab.auth_manager.models import User
from authlib.integrations.flask_client import FlaskOAuth2App
from authlib.integrations.requests_client import OAuth2Session
from flask_appbuilder.const import AUTH_OAUTH

from plenum_airflow.logins.accounts import ExternalAccounts
from plenum_airflow.logins.settings import TIMEOUT_SECONDS, Identity, LoginSettings

# The last segment of the redirect URI, which users have registered with their providers: never change it.
PROVIDER = "oidc"

Claims = dict[str, Any]


class OidcLogin(ExternalAccounts):
    def get_oauth_user_info(self, provider: str, resp: dict[str, Any]) -> dict[str, Any]:
        """FAB logs what this raises, and refuses the login."""
        spec = self.login_settings.spec
        client = self.oauth_remotes[provider]
        # Authlib has checked the ID token's signature, audience, nonce and times.
        claims = resp.get("userinfo")
        if not claims:
            raise ValueError("The provider sent no ID token.")
        if claims["iss"].rstrip("/") != spec["issuer"].rstrip("/"):
            raise ValueError(f"The provider calls itself {claims['iss']!r}. Put that in oidc.issuer.")

        # Some providers put the profile and groups in the ID token, and others only serve them at userinfo.
        wanted = (spec["groupsClaim"], spec.get("usernameClaim", "preferred_username"))
        if any(claim(claims, name) is None for name in wanted) and "userinfo_endpoint" in client.server_metadata:
            profile = client.userinfo(token=resp)
            if profile.get("sub") != claims["sub"]:
                raise ValueError("The provider sent the profile of someone else.")
            claims = {**profile, **claims}
        return {"identity": identity_from_claims(self.login_settings, claims)}

    def auth_user_oauth(self, userinfo: dict[str, Any], rotate_session_id: bool = True) -> User | None:
        return self.log_in(userinfo["identity"], rotate_session_id)

    def set_oauth_session(self, provider: str, oauth_response: dict[str, Any]) -> None:
        """Does nothing: the access token is not needed after the login, so it is not stored."""


def identity_from_claims(settings: LoginSettings, claims: Claims) -> Identity:
    def text(name: str) -> str:
        value = claim(claims, name)
        return value if isinstance(value, str) else ""

    spec = settings.spec
    names = [spec["usernameClaim"]] if "usernameClaim" in spec else ["preferred_username", "email", "sub"]
    username = next(filter(None, map(text, names)), None)
    if not username:
        raise ValueError(f"The provider sent no claim {names[0]!r}, only {sorted(claims)}. Check oidc.scopes.")
    groups = claim(claims, spec["groupsClaim"]) or []
    # Entra ID does this beyond 200 groups. Taking it for none would give the account defaultRole.
    if not groups and spec["groupsClaim"] in claims.get("_claim_names", {}):
        raise ValueError(
            f"The provider sent a link in place of the groups of {username!r}, as it does when there are too many."
            " Have it send only the groups assigned to this application, or use roles with oidc.groupsClaim."
        )
    return Identity(
        source=spec["issuer"].rstrip("/"),
        subject=str(claims["sub"]),
        username=username,
        roles=settings.roles_of(set(map(str, groups if isinstance(groups, list | dict) else [groups]))),
        first_name=text("given_name") or text("name"),
        last_name=text("family_name"),
        email=text("email"),
    )


def claim(claims: Claims, name: str) -> Any:
    """Dots select nested claims, unless they are part of the name, as in `https://example.com/groups`."""
    if name in claims:
        return claims[name]
    outer, _, inner = name.partition(".")
    return claim(claims[outer], inner) if isinstance(claims.get(outer), dict) else None


class _Session(OAuth2Session):  # type: ignore[misc]
    def request(self, *args: Any, **kwargs: Any) -> Any:
        # REQUESTS_CA_BUNDLE wins over a session's CA, but not over a request's.
        return super().request(*args, **{"verify": self.verify, **kwargs})


class _Client(FlaskOAuth2App):  # type: ignore[misc]
    client_cls = _Session


def fab_settings(settings: LoginSettings) -> dict[str, Any]:
    spec = settings.spec
    client = {
        "client_cls": _Client,
        "client_id": settings.id,
        "client_secret": settings.secret,
        "server_metadata_url": f"{spec['issuer'].rstrip('/')}/.well-known/openid-configuration",
        "client_kwargs": {
            "scope": " ".join(dict.fromkeys(["openid", *spec["scopes"]])),
            "token_endpoint_auth_method": spec["clientAuthMethod"],
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
            "verify": settings.ca_file or True,
        },
    }
    return {
        "SECURITY_MANAGER_CLASS": OidcLogin,
        "AUTH_TYPE": AUTH_OAUTH,
        "OAUTH_PROVIDERS": [{"name": PROVIDER, "icon": "fa-key", "remote_app": client}],
    }
