"""Checks and installs the patches that this version of Airflow needs."""

import os
from collections.abc import Iterable
from importlib import import_module

from plenum_airflow.registry import api_server, dag_processor, scheduler, targets, task
from plenum_airflow.registry.entry import Patch, Role, version_of

# In the order in which they are installed.
ALL = (*scheduler.PATCHES, *dag_processor.PATCHES, *api_server.PATCHES, *task.PATCHES)


class ImageDoesNotFit(Exception):
    pass


def apply(role: Role) -> None:
    """Call it once, as the role starts."""
    for patch in needed():
        if role in patch.roles and (patch.only_with is None or patch.only_with in os.environ):
            check([patch])
            if patch.installs:
                import_module(f"plenum_airflow.{patch.module}").install()


def needed() -> list[Patch]:
    version = version_of(import_module("airflow").__version__)
    return [patch for patch in ALL if patch.is_needed_by(version)]


def check(patches: Iterable[Patch]) -> None:
    if problems := [problem for patch in patches for problem in targets.misfits(patch)]:
        raise ImageDoesNotFit(f"{'; '.join(problems[:3])}. Use an image with the packages of a tested version.")
