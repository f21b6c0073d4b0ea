"""`python -m plenum_build ORDER_FOLDER SCRATCH_FOLDER LAYER_FILE`, as root."""

import sys
from contextlib import suppress
from pathlib import Path

from plenum_build import apt, bytecode, layer, pip
from plenum_build.order import InstallOrder
from plenum_build.runner import BuildError, Runner

ROOT = Path("/")


def build(order: InstallOrder, runner: Runner, layer_file: Path) -> None:
    mounts = layer.mount_points()
    before = layer.scan(ROOT, mounts)
    if order.deb:
        apt.install(order, runner)
    if order.pip:
        pip.install(order, runner)
    bytecode.compile_all(layer.changed(before, layer.scan(ROOT, mounts)))
    layer.write(layer_file, ROOT, before, layer.scan(ROOT, mounts), order.secrets)


def main(order_folder: Path, scratch: Path, layer_file: Path) -> None:
    order = InstallOrder.read(order_folder)
    runner = Runner(scratch, order.secrets)
    try:
        build(order, runner, layer_file)
    except BuildError as error:
        reason = " ".join(str(error).split())
        runner.log(reason)
        # One line, because the last line is what reaches the cluster's status.
        with suppress(OSError):
            Path("/dev/termination-log").write_text(runner.redact(reason)[:2000])
        sys.exit(1)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
