"""Installs Python packages into Airflow's venv, and refuses any that would change Airflow's version or break it."""

import os
import re
import sys
import sysconfig
from collections.abc import Collection
from importlib.metadata import distributions

from plenum_build.request import InstallRequest
from plenum_build.runner import BuildError, Result, Runner

PINNED = (
    "apache-airflow",
    "apache-airflow-core",
    "apache-airflow-task-sdk",
    # It has tables of its own, and the database is migrated only when the base image changes.
    "apache-airflow-providers-fab",
    # Plenum's executor extends its classes.
    "apache-airflow-providers-cncf-kubernetes",
)

# The `pip` on the public image's PATH is a wrapper.
PIP = (sys.executable, "-m", "pip", "--disable-pip-version-check", "--no-input", "--no-cache-dir")


def install(request: InstallRequest, runner: Runner) -> None:
    wanted = request.pip_arguments(runner.scratch)
    runner.log(f"Installing with pip: {' '.join(wanted)}")
    files = {"NETRC": request.file("netrc"), "PIP_CERT": request.ca_bundle("pip-ca.crt", runner.scratch)}
    env = {name: str(path) for name, path in files.items() if path}
    owner = os.stat(sysconfig.get_path("purelib")).st_uid

    def broken_requirements() -> list[str]:
        check = runner.run([*PIP, "check"], {}, uid=owner, quiet=True)
        return [] if check.ok else check.lines

    before, broken_before = _versions(), broken_requirements()
    # As requirements and not constraints, so that pip also respects their dependencies.
    pinned = [f"{name}=={before[name]}" for name in PINNED if name in before]
    flags = ["--no-compile", "--progress-bar=off", "--retries=2", *request.pip_options]
    result = runner.run([*PIP, "install", *flags, *wanted, *pinned], env, uid=owner)
    if not result.ok:
        cause = failure_message(result, pinned)
        # pip calls a package missing if it couldn't use the index, and says why only when verbose.
        if missing := re.search(r"No matching distribution found for ([-.\w]*\w)", cause):
            lookup = [*PIP, "index", "versions", "-vv", "--retries=0", *request.pip_options, missing[1]]
            cause = f"{index_error(runner.run(lookup, env, uid=owner, quiet=True))} {cause}"
        raise BuildError(f"pip: {cause}")

    after = _versions()
    if all(after.get(name) == version for name, version in before.items()):
        return
    # pip replaces a library that other installed packages need, and only warns.
    if broken := [line for line in broken_requirements() if line not in broken_before]:
        raise BuildError(f"pip: {' '.join(broken)} Choose versions that agree, or list that package too.")
    runner.log("Libraries of the base image were replaced. Checking that Airflow still starts.")
    home = {"AIRFLOW_HOME": str(runner.scratch / "airflow")}
    trial = runner.run([sys.executable, "-c", "import airflow.models.dag, airflow.sdk"], home, uid=owner)
    if not trial.ok:
        raise BuildError(f"With these packages, Airflow can't be imported: {' '.join(trial.lines[-1:])}")


def _versions() -> dict[str, str]:
    installed = distributions(path=[sysconfig.get_path("purelib")])
    return {re.sub(r"[-_.]+", "-", each.name).lower(): each.version for each in installed}


def failure_message(result: Result, pinned: Collection[str] = ()) -> str:
    """pip's errors, the most useful first, because a status message is truncated."""
    text = "".join(f"{line}\n" for line in result.lines)
    if conflict := re.search(r"^The conflict is caused by:\n((?: .*\n)+)", text, re.MULTILINE):
        # To pip, Airflow's own packages are requested like any other.
        ours = {f"The user requested {each}": f"the cluster's Airflow has {each}" for each in pinned}
        requirements = [ours.get(line.strip(), line.strip()) for line in conflict[1].splitlines()]
        requirements = [each.replace("The user requested", "you ask for") for each in requirements]
        requirements.sort(key=lambda requirement: requirement.startswith("apache-airflow"))
        return f"The conflict is caused by: {'; '.join(requirements)}."
    errors = [
        re.sub(r"\(from versions: .{80,}, ((?:[^,]+, ){2}[^,]+)\)", r"(from versions: ..., \1)", line)
        for line in re.findall(r"^ *(?:ERROR:|error:|\u00d7) (?!Ignored the following)(.*)", text, re.MULTILINE)
    ]
    return " ".join(f"{line.strip().rstrip('.')}." for line in errors or result.lines[-1:])


def index_error(lookup: Result) -> str:
    """Why an index could not be queried. Empty if the indexes answered, and merely lack the package."""
    for line in lookup.lines:
        failure = re.match(r"Could not fetch URL (\S+): (?!404)(.*) - skipping", line)
        if failure:
            summary = re.search(
                r"\d{3} \w+ Error: .*?(?= for url)|certificate verify failed[^(]*|\[Errno [^']*", failure[2]
            )
            return f"Could not fetch {failure[1]}: {(summary[0] if summary else failure[2]).strip()}."
    return ""
