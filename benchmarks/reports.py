"""The report's time and memory, and the explorer's redraw."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import evosim
from benchmarks.row import Row
from benchmarks.usage import usage_of
from evosim.machine import show_bytes

RUNS = 1000


def measure() -> Iterator[Row]:
    results = evosim.run_experiment(replicates=RUNS, out=False, quiet=True)
    yield from report_rows(results.folder)
    yield redraw_row()


def report_rows(folder: Path) -> Iterator[Row]:
    """A whole `evosim report` process."""
    used, subject = usage_of("-m", "evosim", "report", str(folder)), f"Report on {RUNS:,} default runs"
    result = f"{used.seconds:.1f} s ({used.cpu_seconds:.1f} s of CPU)"
    yield Row(f"{subject}: time", result, "under 30 s", used.seconds < 30)
    yield Row(
        f"{subject}: peak memory of its largest process",
        show_bytes(used.peak_bytes),
        "under 1 GB",
        used.peak_bytes < 1e9,
    )


def redraw_row() -> Row:
    """From a slider's new value to all that is sent to the browser, with a kept run on show."""
    explorer, times = evosim.explore(), []
    explorer.keep()
    # A steady climate holds the most species, so it is the slowest to run.
    for amplitude in (0, 0.3, 0.6, 0.9, 1.5, 2, 3):
        start = time.perf_counter()
        explorer.sliders["climate.amplitude"].value = amplitude
        times.append(time.perf_counter() - start)
    result = f"{statistics.median(times):.2f} s median, {max(times):.2f} s at worst"
    return Row("Explorer: a slider's redraw", result, "under 0.5 s", max(times) < 0.5)
