import re
from dataclasses import dataclass
from typing import Literal

# A warm or reused pod has the role `task`.
Role = Literal["scheduler", "dag-processor", "triggerer", "api-server", "worker", "task"]
Version = tuple[int, ...]

RUNS_TASKS: tuple[Role, ...] = ("task", "worker")
# Variables that only a pod with that feature has.
KUBERNETES = "PLENUM_TASK_TEMPLATE"
CELERY = "AIRFLOW__CELERY__BROKER_URL"
S3_LOGS = "AIRFLOW_CONN_PLENUM_LOGS"


def version_of(release: str) -> Version:
    """Major, minor and patch. A suffix only names a build."""
    return tuple(map(int, re.findall(r"\d+", release)[:3]))


@dataclass(frozen=True, kw_only=True)
class Patch:
    # Within this package.
    module: str
    # Whether it has an `install()`. The others hold a subclass, or are applied where their object is made.
    installs: bool = True
    # The roles that check and install it as they start. An upgrade's trial checks all.
    roles: tuple[Role, ...]
    only_with: str | None = None
    # What it replaces or relies on, as `module:Class.method(parameter, …)`. Only the parameters that it names count.
    # If the module has moved, `new|old` names both.
    targets: tuple[str, ...]
    why: str
    # A case of test/conformance, or the path of another test if no DAG can show it.
    proof: str
    # The Airflow versions that need it: from `since`, and below `before`.
    since: Version = (3,)
    before: Version | None = None

    def is_needed_by(self, version: Version) -> bool:
        return self.since <= version and (self.before is None or version < self.before)


@dataclass(frozen=True)
class Setting:
    """A key of airflow.cfg that the operator sets. src/airflow has its value."""

    key: str
    why: str
    proof: str
