"""The report's time and memory, and the explorer's redraw."""

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import evosim
from benchmarks.row import Row

RUNS = 1000

# A process's own peak would count what it had in common with its parent before the exec.
_PEAK_OF_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss * (1 if sys.platform == "darwin" else 1024), used.ru_utime + used.ru_stime)
"""


def measure() -> Iterator[Row]:
    results = evosim.run_experiment(replicates=RUNS, out=False, quiet=True)
    yield from report_rows(results.folder)
    yield redraw_row()


def report_rows(folder: Path) -> Iterator[Row]:
    """A whole `evosim report` process."""
    command = [sys.executable, "-c", _PEAK_OF_CHILD, sys.executable, "-m", "evosim", "report", str(folder)]
    start = time.perf_counter()
    peak, cpu = map(float, subprocess.check_output(command).split())
    seconds, subject = time.perf_counter() - start, f"Report on {RUNS:,} default runs"
    yield Row(f"{subject}: time", f"{seconds:.1f} s ({cpu:.1f} s of CPU)", "under 30 s", seconds < 30)
    yield Row(f"{subject}: peak memory", f"{peak / 1e6:,.0f} MB", "under 1 GB", peak < 1e9)


def redraw_row() -> Row:
    """From a slider's new value to the finished picture, with a kept run on show."""
    explorer, times = evosim.explore(), []
    explorer.keep()
    # A steady climate holds the most species, so it is the slowest to run.
    for amplitude in (0, 0.3, 0.6, 0.9, 1.5, 2, 3):
        start = time.perf_counter()
        explorer.sliders["climate.amplitude"].value = amplitude
        times.append(time.perf_counter() - start)
    result = f"{statistics.median(times):.2f} s median, {max(times):.2f} s at worst"
    return Row("Explorer: a slider's redraw", result, "under 1 s", max(times) < 1)
