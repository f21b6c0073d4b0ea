"""Local copies of DAG snapshots."""

import gzip
import json
import os
import shutil
import tarfile
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from plenum_airflow import dag_server

# A parse or callback that began on an older snapshot may still be reading it.
UNUSED_SECONDS = 3600
MAX_OLD_SNAPSHOTS = 5
# A symlink to the DAG folder, in a snapshot that includes other folders too.
DAG_FOLDER_LINK = ".plenum-dag-folder"
# A home of links (see home.py) lies beside its snapshot, under the snapshot's name with this before it.
HOME_PREFIX = ".home-"


def storage() -> Path:
    from airflow.dag_processing.bundles.base import get_bundle_storage_root_path

    return Path(get_bundle_storage_root_path())


def current_version(bundle: str, *, timeout: float = 5, parsed: str = "") -> str:
    """`parsed` tells the server which version the DAG processor has been through."""
    with dag_server.request(f"/bundles/{bundle}/current{parsed and f'?parsed={parsed}'}", timeout=timeout) as response:
        return str(json.load(response)["version"])


def download(bundle: str, version: str, target: Path) -> None:
    """Creates `target` atomically."""
    if target.exists():
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        files = Path(scratch, "files")
        files.mkdir()
        # The first byte comes only when the server has built the archive.
        with (
            dag_server.request(f"/bundles/{bundle}/versions/{version}", timeout=300) as response,
            gzip.open(response) as stream,
            tarfile.open(fileobj=stream, mode="r|") as archive,
        ):
            archive.extractall(files, filter="data")
            # tarfile misses a truncation between two files. gzip detects it, but only when read to the end.
            stream.read()
        # Another thread or process may have been faster.
        if not target.exists():
            files.rename(target)


def dag_folder(snapshot: Path) -> Path:
    """Returns the link's target, not the link, so that a DAG's `Path(__file__).parents` match the repository's."""
    link = snapshot / DAG_FOLDER_LINK
    return snapshot / link.readlink() if link.is_symlink() else snapshot


def root_of(dag_folder: Path) -> Path:
    """The snapshot that holds that DAG folder."""
    return next((folder for folder in dag_folder.parents if (folder / DAG_FOLDER_LINK).is_symlink()), dag_folder)


def make_current(link: Path, folder: Path, *, keep: Iterable[Path] = ()) -> None:
    """Points the link at that snapshot, and prunes the others."""
    touch_all(folder)
    swap_link(link, folder)
    prune(folder.parent, keep={folder, *keep})


def touch_all(folder: Path) -> None:
    """The DAG processor parses a file at once, and Python recompiles it, only if it looks newly modified."""
    for file in folder.rglob("*"):
        os.utime(file, follow_symlinks=False)


def swap_link(link: Path, target: Path) -> None:
    """Replaces the link atomically. The old target is touched, so that `prune` counts its age from now."""
    if link.exists():
        link.resolve().touch()
    replace_link(link, target)


def replace_link(link: Path, target: Path) -> None:
    staged = link.with_name(f".{link.name}-{os.getpid()}")
    staged.unlink(missing_ok=True)
    staged.symlink_to(target)
    staged.replace(link)


def prune(versions: Path, *, keep: set[Path]) -> None:
    others = [folder for folder in versions.iterdir() if folder not in keep and not folder.name.startswith(".")]
    for rank, folder in enumerate(sorted(others, key=os.path.getmtime, reverse=True)):
        if rank >= MAX_OLD_SNAPSHOTS or time.time() - folder.stat().st_mtime > UNUSED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
            shutil.rmtree(folder.with_name(HOME_PREFIX + folder.name), ignore_errors=True)
