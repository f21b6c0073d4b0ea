"""Installs Debian packages. The repository, its key and APT's lists stay outside the image."""

import shutil
from pathlib import Path

from plenum_build.request import InstallRequest
from plenum_build.runner import BuildError, Result, Runner

ENV = {"DEBIAN_FRONTEND": "noninteractive"}


def install(request: InstallRequest, runner: Runner) -> None:
    runner.log(f"Installing with APT: {' '.join(request.deb)}")
    folder = runner.scratch / "apt"
    for name in ("lists/partial", "cache/archives/partial", "own", "all"):
        (folder / name).mkdir(parents=True)
    options = {
        "Dir::State::Lists": folder / "lists",
        "Dir::Cache": folder / "cache",
        "Dir::Log": folder,
        "Dir::Etc::netrc": request.file("apt-auth.conf"),
        "Acquire::https::CaInfo": request.ca_bundle("apt-ca.crt", folder),
        "Acquire::Retries": 2,
        "APT::Get::List-Cleanup": "false",
        # Otherwise a name that APT doesn't know is tried as a regular expression.
        "APT::Cmd::Pattern-Only": "true",
        "Dpkg::Use-Pty": "false",
    }
    apt_get = ["apt-get", "-q", *(f"-o{name}={value}" for name, value in options.items() if value)]

    def with_sources(parts: Path) -> list[str]:
        return [*apt_get, "-oDir::Etc::SourceList=/dev/null", f"-oDir::Etc::SourceParts={parts}"]

    if repository := request.file("apt.list"):
        for parts in ("own", "all"):
            shutil.copy(repository, folder / parts / "plenum-repository.list")
        # By default an unreachable repository is just a warning, and APT would then report an unknown package.
        update = runner.run([*with_sources(folder / "own"), "update", "--error-on=any"], ENV)
        if not update.ok:
            raise BuildError(f"APT: {failure_message(update)}")

    update_error = ""
    if request.default_apt_sources:
        for source in (Path("/etc/apt/sources.list"), *Path("/etc/apt/sources.list.d").glob("*")):
            if source.is_file():
                shutil.copy(source, folder / "all")
        # A failed update is not fatal yet, because the other sources may have all the packages.
        update = runner.run([*apt_get, "update", "--error-on=any"], ENV)
        update_error = "" if update.ok else f" Before that: {failure_message(update)}"

    keep_settings = "-oDpkg::Options::=--force-confold"
    result = runner.run(
        [*with_sources(folder / "all"), keep_settings, "install", "--yes", "--no-install-recommends", *request.deb], ENV
    )
    if not result.ok:
        raise BuildError(f"APT: {failure_message(result)}{update_error}")


def failure_message(result: Result) -> str:
    """APT's errors, and the lines that explain them: a bad signature, an unmet dependency, a script that failed."""
    marks = ("E: ", "W: GPG error", "dpkg: error")
    details = (" Depends: ", " Conflicts: ", " Breaks: ", " subprocess returned ")
    lines = [line for line in result.lines if line.startswith(marks) or any(word in line for word in details)]
    return " ".join(line.strip().removeprefix("E: ").removeprefix("W: ") for line in lines or result.lines[-1:])
