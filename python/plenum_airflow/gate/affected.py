"""
Finds the files whose import a change can alter, so that a large repository's check needn't import them all.

It goes by the words in each file and not by its import statements, and so errs towards importing too much.
"""

import os
import re
from collections.abc import Collection
from pathlib import Path

# What can reach a module without naming it.
_LOADERS = {
    *(b"importlib", b"__import__", b"import_string", b"pkgutil", b"runpy", b"exec", b"eval", b"DagBag"),
    *(b"glob", b"rglob", b"iterdir", b"listdir", b"scandir", b"walk"),
}
_WORD = re.compile(rb"[\w\x80-\xff]+")
_LARGEST_CONFIG = 2**20


def changed_paths(before: Path, after: Path) -> set[Path]:
    """Relative to the snapshots. What was added or removed counts too."""
    old, new = _entries(before), _entries(after)
    return old ^ new | {path for path in old & new if _content(before / path) != _content(after / path)}


def affected_paths(root: Path, changed: set[Path], dag_files: Collection[Path]) -> set[Path] | None:
    """None if it may be any. Paths are relative to the snapshot."""
    if not changed:
        return set()
    entries = _entries(root)
    has_aliases = any((root / path).is_symlink() and not path.name.startswith(".") for path in entries)
    if has_aliases or any(path.suffix != ".py" for path in changed):
        return None
    words = {path: _words(root / path) for path in entries if path.suffix == ".py" or _may_be_config(root / path)}
    named = set().union(*words.values())
    if any(path not in dag_files and not _name_of(path) <= named for path in changed):
        return None

    archives = {path for path in entries if path.suffix == ".zip"}
    found = changed | archives | {path for path, own in words.items() if path.suffix == ".py" and own & _LOADERS}
    queue = [path for path in found if path.suffix == ".py"]
    while queue:
        module = queue.pop()
        name = _name_of(module)
        users = {path for path, own in words.items() if name <= own}
        # A package's own modules run its __init__.py without naming it.
        if module.name == "__init__.py":
            users |= {path for path in words if path.suffix == ".py" and path.is_relative_to(module.parent)}
        if any(path.suffix != ".py" for path in users):
            return None
        queue += users - found
        found |= users
    return found


def _entries(root: Path) -> set[Path]:
    paths = (Path(folder, name) for folder, folders, files in os.walk(root) for name in (*folders, *files))
    return {path.relative_to(root) for path in paths if path.is_symlink() or not path.is_dir()}


def _content(file: Path) -> object:
    return file.readlink() if file.is_symlink() else (file.stat().st_mode, file.read_bytes())


def _may_be_config(file: Path) -> bool:
    """A library may import what such a file names."""
    kinds = (".yaml", ".yml", ".json", ".toml", ".ini", ".cfg")
    return file.suffix in kinds and file.stat().st_size <= _LARGEST_CONFIG


def _words(file: Path) -> set[bytes]:
    return set(_WORD.findall(file.read_bytes()))


def _name_of(module: Path) -> set[bytes]:
    return set(_WORD.findall(os.fsencode(module.parent.name if module.stem == "__init__" else module.stem)))
