"""`python -m plenum_build REQUEST_FOLDER SCRATCH_FOLDER LAYER_FILE`, as root."""

import sys
from contextlib import suppress
from pathlib import Path

from plenum_build import apt, bytecode, layer, pip
from plenum_build.request import InstallRequest
from plenum_build.runner import BuildError, Runner

ROOT = Path("/")


def build(request: InstallRequest, runner: Runner, layer_file: Path) -> None:
    mounts = layer.mount_points()
    before = layer.scan(ROOT, mounts)
    if request.deb:
        apt.install(request, runner)
    if request.pip or request.requirements:
        pip.install(request, runner)
    bytecode.compile_all(layer.changed(before, layer.scan(ROOT, mounts)))
    layer.write(layer_file, ROOT, before, layer.scan(ROOT, mounts), request.secrets)


def main(request_folder: Path, scratch: Path, layer_file: Path) -> None:
    request = InstallRequest.read(request_folder)
    runner = Runner(scratch, request.secrets)
    try:
        build(request, runner, layer_file)
    except BuildError as error:
        reason = " ".join(str(error).split())
        runner.log(reason)
        # One line, because the last line is what reaches the cluster's status.
        with suppress(OSError):
            Path("/dev/termination-log").write_text(runner.redact(reason)[:2000])
        sys.exit(1)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
