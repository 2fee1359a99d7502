"""Time and memory from a hundred living species to a million, under free energy.

`python -m benchmarks.sizes FILE` draws them.
"""

import math
import sys
from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.kernel import FREE, MILLION, time_runs
from benchmarks.row import Row
from benchmarks.usage import usage_of
from evosim.machine import show_bytes

SCALES = (0.025, 0.08, 0.25, 0.8, 2.5, 8, 25, 80, MILLION["scale"])


class Point(NamedTuple):
    mean_species: float
    most_species: int
    ns: float
    peak_bytes: int


def measure_at(scale: float) -> Point:
    settings = FREE | {"scale": scale, "rounds": MILLION["rounds"], "record.species": False}
    # Small runs are the default 1,000 rounds long, or they would time little but building their tables.
    work = time_runs(settings if scale > 10 else FREE | {"scale": scale}, math.ceil(3 / max(1, scale)))
    run = f"import evosim; print(evosim.simulate({settings}).rounds.species.max())"
    used = usage_of("-c", run)
    return Point(work.mean_species, int(used.output), work.ns, used.peak_bytes)


def measure() -> Iterator[Row]:
    smallest, largest = measure_at(SCALES[0]), measure_at(SCALES[-1])
    each = (largest.peak_bytes - smallest.peak_bytes) / (largest.most_species - smallest.most_species)
    yield Row("Memory per living species", f"{each:.0f} bytes", "at most 100 bytes", each <= 100)
    what = f"Peak memory of a process that reaches {largest.most_species:,} living species"
    yield Row(what, show_bytes(largest.peak_bytes), "under 1 GB", largest.peak_bytes < 1e9)


def draw(path: str) -> None:
    from evosim.report.style import house_style, label_axes, panels

    points = [measure_at(scale) for scale in SCALES]
    with house_style():
        figure, (speed, memory) = panels(2, height=2.3)
        speed.semilogx([p.mean_species for p in points], [p.ns for p in points], "o-")
        memory.semilogx([p.most_species for p in points], [p.peak_bytes / 1e6 for p in points], "o-")
        label_axes(speed, "Living species, mean", "CPU time per species-round (ns)", "Time")
        label_axes(memory, "Living species, most at once", "Peak memory of the process (MB)", "Memory")
        for ax in (speed, memory):
            ax.set_ylim(bottom=0)
        figure.savefig(path)


if __name__ == "__main__":
    draw(sys.argv[1])
