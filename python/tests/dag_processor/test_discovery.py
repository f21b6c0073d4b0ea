from types import SimpleNamespace

import pytest
from airflow.dag_processing.manager import DagFileProcessorManager as Manager

from plenum_airflow.dag_processor import discovery, import_errors


@pytest.fixture
def search(monkeypatch, tmp_path):
    for name in ("_find_files_in_bundle", "_refresh_dag_bundles"):
        monkeypatch.setattr(Manager, name, getattr(Manager, name))
    discovery.install()
    for folder in ("dags/shared", "include"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "a.py").write_text("from airflow.sdk import DAG")
    bundle = SimpleNamespace(name="dags", path=tmp_path / "dags")
    return lambda: sorted(map(str, Manager(max_runs=1)._find_files_in_bundle(bundle)))


@pytest.mark.parametrize(
    ("links", "found"),
    [
        ({"common": "shared"}, ["shared/a.py"]),
        ({"shared/up": ".."}, ["shared/a.py"]),
        ({"root": ".."}, ["shared/a.py"]),
        ({"one": "../include"}, ["one/a.py", "shared/a.py"]),
        ({"one": "../include", "two": "../include"}, ["one/a.py", "shared/a.py"]),
    ],
)
def test_each_file_is_found_once_whatever_links_to_its_folder(search, tmp_path, links, found):
    for link, target in links.items():
        (tmp_path / "dags" / link).symlink_to(target)
    assert search() == found


def test_an_ignore_file_that_cannot_be_read_gets_the_import_error(search, tmp_path, monkeypatch):
    errors = []
    monkeypatch.setattr(import_errors, "record", lambda *error: errors.append(error))
    (tmp_path / "dags/shared/.airflowignore").write_text("a.py", encoding="utf-16")
    with pytest.raises(discovery._NotSearched):
        search()
    assert [(path, message[:16]) for _, path, message in errors] == [("shared/.airflowignore", "It is not UTF-8.")]
