"""What this process may use of the machine, which a container or a batch system may limit."""

from __future__ import annotations

import contextlib
from functools import cache
from pathlib import Path

_MEMORY_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def memory_bytes() -> int:
    import psutil

    limits = [psutil.virtual_memory().total]
    for path in _MEMORY_LIMITS:
        with contextlib.suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return int(min(limits))


def usable_cpus() -> int:
    from loky import cpu_count

    return int(cpu_count())


def show_bytes(size: float) -> str:
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5 or unit == "TB":
            break
        size /= 1000
    return f"{size:.1f} {unit}" if size < 10 else f"{size:,.0f} {unit}"
