"""A revision passes if no file that imports today fails, no new file fails, and its tests succeed."""

import time
import traceback
import warnings
from collections.abc import Iterable
from pathlib import Path

from airflow.utils.file import list_py_file_paths

from plenum_airflow.bundle import home, snapshots
from plenum_airflow.dag_processor import discovery, dry_run
from plenum_airflow.dag_processor.dry_run import Imported
from plenum_airflow.gate import affected, user_tests
from plenum_airflow.gate.protocol import Findings, Order, Problem
from plenum_airflow.read_only_secrets import Secrets


class _Revision:
    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, snapshots.dag_folder(root)
        self.search_error: Problem | None = None
        self.dag_files: set[str] = set()
        try:
            self.dag_files = self.search()
        except Exception as error:
            file, message = discovery.blame(self.folder, error)
            self.search_error = {"file": file, "message": message}

    def search(self, **options: bool) -> set[str]:
        found = discovery.once_each(lambda: list_py_file_paths(self.folder, **options))
        return {str(Path(file).relative_to(self.folder)) for file in found}

    def from_root(self, file: str) -> Path:
        return self.folder.relative_to(self.root) / file


class Check:
    """Files are named by their path in the DAG folder."""

    def __init__(self, order: Order, candidate: Path, live: Path, secrets: Secrets) -> None:
        self._order, self._secrets = order, secrets
        self._deadline = time.monotonic() + order["timeoutSeconds"]
        self._candidate, self._live = _Revision(candidate), _Revision(live)
        self._changed = affected.changed_paths(live, candidate)
        baseline = order.get("live") or {"version": "", "dags": {}, "broken": []}
        self._broken = set(baseline["broken"])
        # Grows by the live files that Airflow has not told of, as they are tried.
        self._good = {
            file: ids
            for file, ids in baseline["dags"].items()
            if file in self._live.dag_files and file not in self._broken
        }

    def run(self) -> Findings:
        if error := self._candidate.search_error:
            return {"problems": [error]}
        try:
            findings = self._import()
        except dry_run.OutOfTime as late:
            message = "The check took longer than gate.timeout, and was importing this file."
            return {"problems": [{"file": file, "message": message} for file in late.files]}
        if not findings["problems"] and "tests" in self._order:
            home.link_real_home(self._candidate.folder)
            findings["problems"] = user_tests.run(self._order, self._candidate.folder, self._secrets, self._deadline)
        return findings

    def _import(self) -> Findings:
        files = self._candidate.dag_files
        untouched = self._untouched() & (self._good.keys() | self._broken)
        results = self._try(self._candidate, files - untouched)
        errors = {file: result.error for file, result in results.items() if result.error}
        self._learn_live(self._live.dag_files if "maxRemovedDags" in self._order else errors)
        errors = {file: error for file, error in errors.items() if file not in self._broken} | self._syntax_errors()

        dags = {file: self._good[file] for file in untouched & self._good.keys()}
        dags |= {file: result.dag_ids for file, result in results.items() if not result.error}
        before, after = ({dag for ids in each.values() for dag in ids} for each in (self._good, dags))
        return {
            "problems": [{"file": file, "message": errors[file]} for file in sorted(errors)],
            "dags": dags,
            "removedDags": sorted(before - after),
        }

    def _untouched(self) -> set[str]:
        paths = {self._candidate.from_root(file): file for file in self._candidate.dag_files}
        known = {self._candidate.from_root(file) for file in self._candidate.dag_files | self._good.keys()}
        touched = affected.affected_paths(self._candidate.root, self._changed, known)
        if touched is None or self._order["newPackages"]:
            return set()
        return {file for path, file in paths.items() if path not in touched}

    def _learn_live(self, files: Iterable[str]) -> None:
        unknown = self._live.dag_files.intersection(files) - self._good.keys() - self._broken
        for file, result in self._try(self._live, unknown).items():
            if result.error:
                self._broken.add(file)
            else:
                self._good[file] = result.dag_ids

    def _try(self, revision: _Revision, files: set[str]) -> dict[str, Imported]:
        home.link_real_home(revision.folder)
        return dry_run.import_files(revision.folder, sorted(files), self._secrets, self._deadline)

    def _syntax_errors(self) -> dict[str, str]:
        """Of the files that Airflow would not import: a helper that only tasks use, or the remains of a DAG file."""
        candidate = self._candidate
        others = candidate.search(safe_mode=False) - candidate.dag_files - self._broken
        return {
            file: error
            for file in others
            if file.endswith(".py") and candidate.from_root(file) in self._changed
            if (error := _syntax_error(candidate.folder, file)) and not _syntax_error(self._live.folder, file)
        }


def _syntax_error(folder: Path, file: str) -> str:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile((folder / file).read_bytes(), file, "exec", dont_inherit=True)
    except OSError:
        return ""
    except (SyntaxError, ValueError, RecursionError) as error:
        remedy = "If it is not meant to be Python, name it in .airflowignore.\n"
        return remedy + "".join(traceback.format_exception_only(error))
    return ""
