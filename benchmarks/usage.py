"""The time of a call, and the time and peak memory of a whole Python process."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

#: An installed package has its bytecode cached.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}

#: Linux starts a child's peak memory at its parent's, so a small parent stands between.
_METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run([sys.executable, *sys.argv[1:]], check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


@dataclass(frozen=True)
class Usage:
    seconds: float
    cpu_seconds: float
    peak_bytes: int
    output: str


def usage_of(*arguments: str, folder: Path | None = None, **variables: str) -> Usage:
    """Run `python` with these arguments, in this folder and with these environment variables."""
    command = [sys.executable, "-c", _METER, *arguments]
    process = subprocess.run(command, cwd=folder, env=ENVIRONMENT | variables, capture_output=True, text=True)
    if process.returncode:
        raise RuntimeError(f"{arguments} failed: {process.stderr}")
    output, _, figures = process.stdout.rstrip().rpartition("\n")
    seconds, cpu_seconds, peak = map(float, figures.split())
    return Usage(seconds, cpu_seconds, int(peak) * (1 if sys.platform == "darwin" else 1024), output)


def run_classic(*options: str, folder: Path | None = None, cold: bool = False) -> Usage:
    """One whole `evosim run classic --no-report`. If `cold`, it has to compile."""
    with tempfile.TemporaryDirectory() as empty:
        cache = {"NUMBA_CACHE_DIR": f"{empty}/cache"} if cold else {}
        command = ["-m", "evosim", "run", "classic", "--no-report", f"--out={empty}/out", *options]
        return usage_of(*command, folder=folder, **cache)


def timed(work: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    work()
    return clock() - start
