import os
import time

from plenum_airflow.logs.retention import INTERVAL_SECONDS, RETENTION_SECONDS, LogRetention

OLD = RETENTION_SECONDS + 60


def make(folder, *files):
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def age(seconds, *paths):
    for path in paths:
        os.utime(path, (0, time.time() - seconds), follow_symlinks=False)


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def test_old_files_go_with_the_folders_that_they_leave_empty(tmp_path):
    make(tmp_path, "monday/dags/a.log", "tuesday/old.log", "tuesday/in-use.log")
    age(OLD, *tmp_path.rglob("*"))
    age(RETENTION_SECONDS - 600, tmp_path / "tuesday/in-use.log")
    LogRetention(tmp_path).prune_if_due()
    assert listing(tmp_path) == ["tuesday", "tuesday/in-use.log"]


def test_an_old_link_goes_but_not_what_it_leads_to(tmp_path):
    make(tmp_path, "elsewhere/data.csv", "logs/new.log")
    (tmp_path / "logs/latest").symlink_to(tmp_path / "elsewhere")
    age(OLD, tmp_path / "logs/latest", tmp_path / "elsewhere/data.csv")
    LogRetention(tmp_path / "logs").prune_if_due()
    assert listing(tmp_path) == ["elsewhere", "elsewhere/data.csv", "logs", "logs/new.log"]


def test_the_folder_is_searched_once_in_an_interval(tmp_path, monkeypatch):
    logs = LogRetention(tmp_path / "logs")
    logs.prune_if_due()
    make(tmp_path, "logs/a.log")
    age(OLD, tmp_path / "logs/a.log")
    logs.prune_if_due()
    assert listing(tmp_path / "logs") == ["a.log"]

    later = time.time() + INTERVAL_SECONDS + 1
    monkeypatch.setattr(time, "time", lambda: later)
    logs.prune_if_due()
    assert listing(tmp_path / "logs") == []
