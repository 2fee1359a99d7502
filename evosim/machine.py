"""What this process may use of the machine, which a container or a batch system may limit."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

_OWN_GROUPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
#: Python with its libraries.
PROCESS_BYTES = 300e6


@cache
def memory_bytes() -> int:
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in _limit_files():
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(path.read_text()))
    return int(min(limits))


def _limit_files() -> Iterator[Path]:
    """Of this process's control group and all above it, as SLURM limits a job and not its tasks."""
    try:
        groups = [line.split(":", 2) for line in _OWN_GROUPS.read_text().splitlines()]
    except OSError:
        return
    for _, controllers, name in groups:
        if not controllers or "memory" in controllers.split(","):
            root, file = (
                (_CGROUPS / "memory", "memory.limit_in_bytes") if controllers else (_CGROUPS, "memory.max")
            )
            own = Path(name.lstrip("/"))
            yield from (root / group / file for group in (own, *own.parents))


def spare_bytes() -> float:
    """What the runs may take, together."""
    return max(0.25 * memory_bytes(), min(0.75 * memory_bytes(), memory_bytes() - PROCESS_BYTES))


def runs_at_once(bytes_each: float, most: int) -> int:
    return max(1, min(most, int(spare_bytes() / max(bytes_each, 1))))


@cache
def usable_cpus() -> int:
    from loky import cpu_count

    return int(cpu_count())


def show_bytes(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5 or unit == "TB":
            break
        size /= 1000
    return f"{size:.1f} {unit}" if size < 10 else f"{size:,.0f} {unit}"
