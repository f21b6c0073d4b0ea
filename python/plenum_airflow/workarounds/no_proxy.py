"""Version 35 of the Kubernetes client takes a proxy from the environment, but drops NO_PROXY."""

from requests import utils


def install() -> None:
    """Call it before that client is imported."""
    bypasses = utils.should_bypass_proxies
    # With None, requests reads the environment itself.
    utils.should_bypass_proxies = lambda url, no_proxy: bypasses(url, no_proxy or None)
