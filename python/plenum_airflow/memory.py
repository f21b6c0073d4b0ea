"""The container's memory, as its cgroup counts it."""

from pathlib import Path

_V2 = Path("/sys/fs/cgroup")
_V1 = _V2 / "memory"
# Version 1 has no word for "unlimited", only a huge number.
_UNLIMITED = 2**60
# Where processes share a limit, the largest is killed at this share of it, before the kernel would act.
GUARDED_SHARE = 0.9


def limit() -> int | None:
    text = _read("memory.max", "memory.limit_in_bytes").strip()
    return int(text) if text.isdigit() and int(text) < _UNLIMITED else None


def unreclaimable() -> int:
    """Bytes that the kernel can free only by killing."""
    counts = _counts("memory.stat", "memory.stat")
    return counts.get("anon", counts.get("rss", 0)) + counts.get("shmem", 0)


def oom_kills() -> int:
    return _counts("memory.events", "memory.oom_control").get("oom_kill", 0)


def limit_as_quantity() -> str | None:
    if not (size := limit()):
        return None
    return f"{size // 2**30}Gi" if size % 2**30 == 0 else f"{size // 2**20}Mi"


def _counts(v2_name: str, v1_name: str) -> dict[str, int]:
    return {name: int(count) for name, count in map(str.split, _read(v2_name, v1_name).splitlines())}


def _read(v2_name: str, v1_name: str) -> str:
    file = _V1 / v1_name if _V1.is_dir() else _V2 / v2_name
    return file.read_text() if file.exists() else ""
