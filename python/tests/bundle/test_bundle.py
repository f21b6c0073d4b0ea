import os
import time

import pytest
from airflow.exceptions import AirflowException
from archives import archive, files_in

from plenum_airflow import bundle
from plenum_airflow.bundle import SnapshotBundle, snapshots


@pytest.fixture(autouse=True)
def storage(tmp_path, monkeypatch):
    monkeypatch.setenv("AIRFLOW__DAG_PROCESSOR__DAG_BUNDLE_STORAGE_PATH", str(tmp_path))


@pytest.fixture
def no_retries(monkeypatch):
    monkeypatch.setattr(bundle, "RETRY_SECONDS", -1)


def version_of(bundle):
    version = bundle.get_current_version()
    return getattr(version, "version", version)


def initialized(version=None):
    dags = SnapshotBundle(name="dags", version=version)
    dags.initialize()
    return dags


def publish(server, version):
    server.publish(version, archive({"dag.py": version}))


def versions_of(dags):
    return sorted(folder.name for folder in dags.versions_dir.iterdir())


def test_a_task_keeps_its_version_while_the_processor_follows_the_newest(server):
    publish(server, "v1")
    publish(server, "v2")
    task, processor = initialized("v1"), initialized()
    task.refresh()
    assert (version_of(task), files_in(task.path)) == ("v1", {"dag.py": "v1"})
    assert (version_of(processor), files_in(processor.path)) == ("v2", {"dag.py": "v2"})


def test_a_new_version_appears_under_the_same_path_and_the_old_one_stays_readable(server):
    server.publish("v1", archive({"dag.py": "one", "gone.py": ""}))
    dags = initialized()
    path, old = dags.path, dags.path.resolve()
    server.publish("v2", archive({"dag.py": "two", "lib/new.py": ""}, links={"alias.py": "dag.py"}))
    dags.refresh()
    assert files_in(path) == {"dag.py": "two", "alias.py": "two", "lib/new.py": ""}
    assert files_in(old) == {"dag.py": "one", "gone.py": ""}


def test_included_folders_lie_beside_the_dag_folder_and_a_run_keeps_its_layout(server):
    publish(server, "v1")
    processor = initialized()
    files = {"team/dags/dag.py": "v2", "dbt/model.sql": "SELECT 1"}
    server.publish("v2", archive(files, links={snapshots.DAG_FOLDER_LINK: "team/dags"}))
    processor.refresh()
    for dags in (processor, initialized("v2")):
        assert (version_of(dags), files_in(dags.path)) == ("v2", {"dag.py": "v2"})
        assert (dags.path / "../../dbt/model.sql").read_text() == "SELECT 1"
        assert (dags.path.parents[1] / "dbt/model.sql").read_text() == "SELECT 1"
    assert files_in(initialized("v1").path) == {"dag.py": "v1"}


def test_a_source_that_has_never_synced_is_empty_until_it_does(server):
    dags = initialized()
    assert (version_of(dags), files_in(dags.path)) == (None, {})
    publish(server, "v1")
    dags.refresh()
    assert files_in(dags.path) == {"dag.py": "v1"}


def test_an_unchanged_version_is_neither_downloaded_nor_touched(server):
    publish(server, "v1")
    dags = initialized()
    os.utime(dags.path / "dag.py", (1, 1))
    server.requests.clear()
    dags.refresh()
    assert server.requests == ["/bundles/dags/current"]
    assert (dags.path / "dag.py").stat().st_mtime == 1


def test_the_files_of_a_version_that_is_rolled_back_to_look_new(server):
    publish(server, "v1")
    dags = initialized()
    os.utime(dags.path / "dag.py", (1, 1))
    for version in ("v2", "v1"):
        publish(server, version)
        dags.refresh()
    assert files_in(dags.path) == {"dag.py": "v1"}
    assert (dags.path / "dag.py").stat().st_mtime == pytest.approx(time.time(), abs=600)


def test_an_outage_keeps_the_last_snapshot(server):
    publish(server, "v1")
    dags = initialized()
    publish(server, "v2")
    server.down = True
    with pytest.raises(ConnectionError):
        dags.refresh()
    assert (version_of(dags), files_in(dags.path)) == ("v1", {"dag.py": "v1"})

    server.down = False
    dags.refresh()
    assert files_in(dags.path) == {"dag.py": "v2"}


def test_an_outage_at_the_start_is_an_error_that_the_processor_survives(server):
    server.down = True
    with pytest.raises(AirflowException, match="has not delivered dags"):
        initialized()


@pytest.mark.parametrize("fault", [503, slice(40)], ids=["unavailable", "cut off"])
def test_a_task_tries_again(server, fault):
    publish(server, "v1")
    server.faults = [fault]
    assert files_in(initialized("v1").path) == {"dag.py": "v1"}
    assert len(server.requests) == 2


def test_a_task_whose_version_is_unknown_fails_at_once(server):
    with pytest.raises(AirflowException, match="404"):
        initialized("v9")
    assert len(server.requests) == 1


def test_the_token_passes_no_proxy(server, monkeypatch):
    # A request through a proxy would name the whole URL.
    monkeypatch.setenv("http_proxy", os.environ["PLENUM_DAG_SERVER_URL"])
    monkeypatch.setenv("no_proxy", "")
    publish(server, "v1")
    initialized("v1")
    assert server.requests == ["/bundles/dags/versions/v1"]


def test_only_the_most_recent_snapshots_are_kept(server):
    dags = SnapshotBundle(name="dags")
    for number in range(8):
        publish(server, f"v{number}")
        dags.refresh()
        if number > 0:
            # File times are too coarse to order snapshots that follow each other this fast.
            os.utime(dags.versions_dir / f"v{number - 1}", (0, time.time() - 100 + number))
    assert versions_of(dags) == ["v2", "v3", "v4", "v5", "v6", "v7"]


def test_a_snapshot_ages_from_when_it_was_replaced(server):
    dags = SnapshotBundle(name="dags")
    for version in ("v1", "v2"):
        publish(server, version)
        dags.refresh()
    for folder in dags.versions_dir.iterdir():
        os.utime(folder, (0, time.time() - snapshots.UNUSED_SECONDS - 60))
    publish(server, "v3")
    dags.refresh()
    assert versions_of(dags) == ["v2", "v3"]


@pytest.mark.parametrize(
    "leading_outside",
    [
        archive({"dag.py": "", "../../escaped.py": ""}),
        archive({"dag.py": ""}, links={"up": "../.."}),
        archive({"up/escaped.py": ""}, links={"up": "../.."}),
    ],
    ids=["by name", "by link", "through a link"],
)
def test_an_archive_that_leads_outside_is_refused(server, tmp_path, leading_outside):
    server.publish("v1", leading_outside)
    with pytest.raises(AirflowException, match="outside the destination"):
        initialized("v1")
    assert list(tmp_path.rglob("*.py")) == []


@pytest.mark.usefixtures("no_retries")
def test_a_download_leaves_nothing_wherever_it_is_cut(server):
    # Uncompressed, so that the cuts fall in headers, in contents and between files.
    whole = archive({f"dag_{number}.py": "x" * 512 for number in range(3)}, compresslevel=0)
    server.publish("v1", whole)
    dags = SnapshotBundle(name="dags", version="v1")
    for length in [*range(0, 4096, 128), len(whole) - 1]:
        server.faults = [slice(length)]
        with pytest.raises(AirflowException):
            dags.initialize()
        assert versions_of(dags) == []
