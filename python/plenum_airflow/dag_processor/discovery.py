"""Airflow's search for DAG files raises, and so stops every source, on a link or an .airflowignore that it dislikes."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from airflow.dag_processing.bundles.base import BaseDagBundle
from airflow.dag_processing.manager import DagFileProcessorManager as Manager

from plenum_airflow.dag_processor import import_errors

T = TypeVar("T")

_walk = os.walk


class _NotSearched(Exception):
    pass


def install() -> None:
    find, refresh = Manager._find_files_in_bundle, Manager._refresh_dag_bundles

    def find_or_record(self: Manager, bundle: BaseDagBundle) -> list[Path]:
        try:
            return once_each(lambda: find(self, bundle))
        except Exception as error:
            path, message = blame(bundle.path, error)
            import_errors.record(bundle.name, path, f"{message} Until then, Airflow finds no new DAG file there.")
            raise _NotSearched from error

    def refresh_the_rest(self: Manager, known_files: Any) -> None:
        try:
            refresh(self, known_files=known_files)
        except _NotSearched:
            self._bundles_last_refreshed = 0

    Manager._find_files_in_bundle = find_or_record  # type: ignore[method-assign]
    Manager._refresh_dag_bundles = refresh_the_rest  # type: ignore[method-assign]


def once_each(search: Callable[[], T]) -> T:
    try:
        return search()
    except RuntimeError:
        # It has met a folder twice.
        os.walk = _walk_once_each  # type: ignore[assignment]
        try:
            return search()
        finally:
            os.walk = _walk


def _walk_once_each(top: Path, **options: Any) -> Iterator[tuple[str, list[str], list[str]]]:
    """Skips the links to folders that the search reaches anyway. They can still be read and imported through."""
    covered = [Path(top).resolve()]
    for root, folders, files in _walk(top, **options):
        for link in sorted(Path(root, name) for name in folders if Path(root, name).is_symlink()):
            target = link.resolve()
            if any(target.is_relative_to(folder) or folder.is_relative_to(target) for folder in covered):
                folders.remove(link.name)
            else:
                covered.append(target)
        yield root, folders, files


def blame(folder: Path, error: Exception) -> tuple[str, str]:
    for file in folder.rglob(".airflowignore"):
        try:
            file.read_text()
        except UnicodeError:
            return str(file.relative_to(folder)), "It is not UTF-8. Save it as that."
    return ".", f"The DAG folder could not be searched ({error!r}). Mend or remove what the error names."
