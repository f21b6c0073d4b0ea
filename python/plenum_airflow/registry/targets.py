"""Checks that what a patch changes is still there, in the shape that the patch expects."""

from importlib.util import find_spec
from inspect import signature
from pkgutil import resolve_name

from plenum_airflow.registry.entry import Patch


def misfits(patch: Patch) -> list[str]:
    problems = filter(None, map(_problem_with, patch.targets))
    return [f"plenum_airflow.{patch.module} needs {problem}" for problem in problems]


def _problem_with(target: str) -> str | None:
    name, _, parameters = target.removesuffix(")").partition("(")
    modules, _, attribute = name.partition(":")
    *newer, oldest = modules.split("|")
    try:
        found = resolve_name(f"{next(filter(find_spec, newer), oldest)}:{attribute}")
    except (ImportError, AttributeError) as error:
        return f"{name} ({error})"
    missing = [each for each in parameters.split(", ") if each and each not in signature(found).parameters]
    return f"{name} to take {', '.join(missing)}" if missing else None
