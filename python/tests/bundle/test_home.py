import subprocess
import sys

import pytest
from archives import archive

from plenum_airflow.bundle import SnapshotBundle, follower, home, snapshots


@pytest.fixture(autouse=True)
def published(server, tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH", str(tmp_path / "bundles"))
    monkeypatch.setattr(home, "REAL_HOME", tmp_path / "home")
    for folder in ("dags", "plugins"):
        (home.REAL_HOME / folder).mkdir(parents=True)
    for version in ("v1", "v2"):
        files = dict.fromkeys(["airflow/dags/own.py", "airflow/include/words.py", "libs/far.py"], f"WORD = {version!r}")
        server.publish(version, archive(files, links={snapshots.DAG_FOLDER_LINK: "airflow/dags"}))


def folder_of(version):
    bundle = SnapshotBundle(name="dags", version=version)
    bundle.initialize()
    return bundle.path


def run_in_task(version, code, *, is_alone=True):
    script = f"""
import os, pathlib, sys
from plenum_airflow.bundle import home
home.REAL_HOME = pathlib.Path({str(home.REAL_HOME)!r})
home.snapshots.storage = lambda: pathlib.Path({str(snapshots.storage())!r})
home.enter(pathlib.Path({str(folder_of(version))!r}), is_alone={is_alone})
{code}
"""
    return subprocess.check_output([sys.executable, "-c", script], text=True, cwd=home.__file__.rsplit("/", 3)[0])


def seen_by_task(version, *, is_alone):
    code = """
import own, dags.own, include.words, libs.far
print(own.WORD, dags.own.WORD, include.words.WORD, libs.far.WORD, flush=True)
os.system("test -d $AIRFLOW_HOME/plugins && cat $AIRFLOW_HOME/dags/own.py $AIRFLOW__CORE__DAGS_FOLDER/own.py")
"""
    return run_in_task(version, code, is_alone=is_alone)


@pytest.mark.parametrize("is_alone", [True, False])
def test_a_task_sees_its_own_snapshot_while_the_real_home_follows_the_newest(is_alone):
    follower.sync()
    assert seen_by_task("v1", is_alone=is_alone) == "v1 v1 v1 v1\nWORD = 'v1'WORD = 'v1'"
    assert (home.REAL_HOME / "include/words.py").read_text() == f"WORD = '{'v1' if is_alone else 'v2'}'"


def test_files_of_the_image_stay_and_the_task_still_sees_its_snapshot():
    (home.REAL_HOME / "dags/baked.py").write_text("kept")
    assert seen_by_task("v1", is_alone=True) == "v1 v1 v1 v1\nWORD = 'v1'WORD = 'v1'"
    assert (home.REAL_HOME / "dags/baked.py").read_text() == "kept"


def test_a_repository_cannot_supply_what_the_scheduler_would_run(server):
    files = dict.fromkeys(["dags/a.py", "plugins/a.py", "config/airflow_local_settings.py"], "")
    server.publish("v3", archive(files, links={snapshots.DAG_FOLDER_LINK: "dags"}))
    follower.sync()
    assert [entry.name for entry in home.REAL_HOME.iterdir() if entry.is_symlink()] == ["dags"]


def test_a_dag_file_hides_no_module_from_a_python_that_its_task_starts(server):
    server.publish("v3", archive({"calendar.py": "raise SystemExit('the DAG file')"}))
    assert (
        run_in_task("v3", "os.system(f'{sys.executable} -c \"import calendar; print(calendar.isleap(4))\"')")
        == "True\n"
    )
