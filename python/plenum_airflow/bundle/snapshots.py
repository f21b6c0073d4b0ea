"""Local copies of DAG snapshots."""

import gzip
import json
import os
import shutil
import tarfile
import tempfile
import time
from pathlib import Path

from plenum_airflow import dag_server

# A parse or callback that began on an older snapshot may still be reading it.
UNUSED_SECONDS = 3600
KEPT_AT_MOST = 5
# In a snapshot that holds more than the DAG folder, it leads there.
DAG_FOLDER_LINK = ".plenum-dag-folder"


def current_version(bundle: str, *, timeout: float = 5) -> str:
    with dag_server.request(f"/bundles/{bundle}/current", timeout=timeout) as response:
        return str(json.load(response)["version"])


def download(bundle: str, version: str, target: Path) -> None:
    """Makes `target` appear whole or not at all."""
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
            # tarfile takes a download that was cut between two files for whole. gzip checks, once read to its end.
            stream.read()
        files.rename(target)


def dag_folder(snapshot: Path) -> Path:
    """By its own name and not through the link, so that `Path(__file__).parents` are those of the repository."""
    link = snapshot / DAG_FOLDER_LINK
    return snapshot / link.readlink() if link.is_symlink() else snapshot


def freshen(folder: Path) -> None:
    """The DAG processor parses a file at once, and Python recompiles it, only if it looks newly modified."""
    for file in folder.rglob("*"):
        os.utime(file, follow_symlinks=False)


def point(link: Path, target: Path) -> None:
    """Swaps the link in one step, so that no reader finds it missing."""
    if link.exists():
        link.resolve().touch()
    staged = link.with_name(f".{link.name}")
    staged.unlink(missing_ok=True)
    staged.symlink_to(target)
    staged.replace(link)


def prune(versions: Path, *, keep: Path) -> None:
    others = [folder for folder in versions.iterdir() if folder != keep and not folder.name.startswith(".")]
    for rank, folder in enumerate(sorted(others, key=os.path.getmtime, reverse=True)):
        if rank >= KEPT_AT_MOST or time.time() - folder.stat().st_mtime > UNUSED_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
