from importlib.util import find_spec

from plenum_airflow.registry import patches
from plenum_airflow.registry.entry import CELERY, S3_LOGS

# A cluster that doesn't use these may run an image without their providers.
_OPTIONAL = {CELERY: "airflow.providers.celery", S3_LOGS: "airflow.providers.amazon"}


def check() -> None:
    """Checks the patches of every role."""
    absent = {feature for feature, provider in _OPTIONAL.items() if not find_spec(provider)}
    patches.check(patch for patch in patches.needed() if patch.only_with not in absent)
