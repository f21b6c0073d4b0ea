"""Compares a file system before and after, and writes the difference as an OCI layer."""

import mmap
import os
import stat
import tarfile
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from plenum_build.runner import BuildError

# A shorter password is likely to occur in some package by chance.
MIN_SECRET_LENGTH = 12


class Entry(NamedTuple):
    mode: int
    size: int
    # Unlike the modification time, no installer can set this back.
    changed_ns: int


FileTree = dict[str, Entry]


def mount_points() -> set[str]:
    return {line.split()[4] for line in Path("/proc/self/mountinfo").read_text().splitlines()}


def scan(root: Path, mounts: Collection[str]) -> FileTree:
    """Every path below the root, as the image will name it. Mounts are skipped: they aren't part of the image."""
    entries: FileTree = {}
    folders = [""]
    while folders:
        folder = folders.pop()
        for child in os.scandir(f"{root}{folder}"):
            path = f"{folder}/{child.name}"
            if path in mounts:
                continue
            status = child.stat(follow_symlinks=False)
            entries[path] = Entry(status.st_mode, status.st_size, status.st_ctime_ns)
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
    return entries


def changed(before: FileTree, after: FileTree) -> list[str]:
    return [path for path, entry in after.items() if before.get(path) != entry]


def write(file: Path, root: Path, before: FileTree, after: FileTree, secrets: Sequence[str]) -> None:
    folders = {"/", *(path for path, entry in after.items() if stat.S_ISDIR(entry.mode))}
    # A removed folder's whiteout covers its contents too.
    removed = [PurePosixPath(path) for path in before if path not in after and os.path.dirname(path) in folders]
    written = [PurePosixPath(path) for path in changed(before, after)]
    # A folder that the layer left out would lose its owner and mode.
    parents = {parent for path in (*removed, *written) for parent in path.parents if parent.name}
    passwords = [secret.encode() for secret in secrets if len(secret) >= MIN_SECRET_LENGTH]

    with tarfile.open(file, "w") as archive:
        for path in sorted({*parents, *written}):
            _add(archive, root / path.relative_to("/"), path, passwords)
        for path in sorted(removed):
            archive.addfile(tarfile.TarInfo(str(path.with_name(f".wh.{path.name}").relative_to("/"))))


def _add(archive: tarfile.TarFile, source: Path, path: PurePosixPath, passwords: Sequence[bytes]) -> None:
    if source.is_socket() and not source.is_symlink():
        return
    info = archive.gettarinfo(source, str(path))
    info.mtime = int(info.mtime)
    info.uname = info.gname = ""
    if not info.isreg():
        archive.addfile(info)
        return
    with suppress(OSError):
        capabilities = os.getxattr(source, "security.capability")
        info.pax_headers = {"SCHILY.xattr.security.capability": capabilities.decode(errors="surrogateescape")}
    with source.open("rb") as content:
        if info.size:
            with mmap.mmap(content.fileno(), 0, access=mmap.ACCESS_READ) as view:
                if any(view.find(secret) >= 0 for secret in passwords):
                    raise BuildError(f"A package wrote a repository's password to {path}, so no image was made.")
        archive.addfile(info, content)
