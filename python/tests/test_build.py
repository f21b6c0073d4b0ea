import os
import shutil
import sys
import tarfile

import pytest

from plenum_build import layer, pip
from plenum_build.runner import BuildError, Result, Runner


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "root"
    for name in ("etc/kept", "etc/edited", "etc/removed", "gone/a/b", "folder/child", "mounted/file"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("old")
    return root


def layer_of(root, change, secrets=()):
    before = layer.scan(root, {"/mounted"})
    # The clock of a file system ticks coarsely.
    latest, probe = max(entry.changed_ns for entry in before.values()), root.parent / "probe"
    while not probe.touch() and probe.stat().st_ctime_ns <= latest:
        pass
    change()
    layer.write(root.parent / "layer.tar", root, before, layer.scan(root, {"/mounted"}), secrets)
    with tarfile.open(root.parent / "layer.tar") as archive:
        return {member.name: member for member in archive}


def test_a_layer_holds_what_changed_and_whiteouts_for_what_was_removed(root):
    def change():
        edited = root / "etc/edited"
        old = edited.stat()
        edited.write_text("new")
        os.utime(edited, ns=(old.st_atime_ns, old.st_mtime_ns))
        (root / "etc/removed").unlink()
        (root / "etc/link").symlink_to("/nowhere")
        (root / "etc/empty").touch()
        shutil.rmtree(root / "gone")
        shutil.rmtree(root / "folder")
        (root / "folder").write_text("now a file")
        (root / "mounted/file").write_text("new")

    members = layer_of(root, change, ["a-long-password"])
    assert set(members) == {"etc", "etc/edited", "etc/empty", "etc/link", "etc/.wh.removed", ".wh.gone", "folder"}
    assert members["etc/link"].linkname == "/nowhere"


def test_the_folders_above_a_change_keep_their_modes(root):
    (root / "gone").chmod(0o2775)
    members = layer_of(root, lambda: (root / "gone/a/b").write_text("new"))
    assert list(members) == ["gone", "gone/a", "gone/a/b"]
    assert members["gone"].mode == 0o2775


def test_a_password_in_a_file_stops_the_build(root):
    with pytest.raises(BuildError, match="password to /etc/new"):
        layer_of(root, lambda: (root / "etc/new").write_text("x=a-long-password;"), ["a-long-password"])


def test_a_password_that_an_installer_prints_is_hidden(tmp_path, capsys):
    Runner(tmp_path, ["hunter2"]).run([sys.executable, "-c", "raise SystemExit('login hunter2')"], {})
    assert capsys.readouterr().out == "login ****\n"


def test_a_long_list_of_versions_leaves_room_for_the_reason():
    versions = ", ".join(f"1.{minor}" for minor in range(200))
    lines = [
        "ERROR: Ignored the following yanked versions: 0.1",
        f"ERROR: Could not find a version that satisfies the requirement a==9 (from versions: {versions})",
        "ERROR: No matching distribution found for a==9",
    ]
    assert pip.failure_message(Result(False, lines)) == (
        "Could not find a version that satisfies the requirement a==9 (from versions: ..., 1.197, 1.198, 1.199). "
        "No matching distribution found for a==9."
    )
