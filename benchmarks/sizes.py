"""Memory at a hundred living species and at a million, under free energy."""

from collections.abc import Iterator

from benchmarks.kernel import MILLION
from benchmarks.row import Row
from benchmarks.usage import usage_of
from evosim.machine import show_bytes


def peak(scale: float) -> tuple[int, int]:
    """The process's bytes, and the most species that lived at once."""
    settings = MILLION | {"scale": scale, "record.species": False}
    used = usage_of("-c", f"import evosim; print(evosim.simulate({settings}).rounds.species.max())")
    return used.peak_bytes, int(used.output)


def measure() -> Iterator[Row]:
    (small, few), (large, many) = peak(0.025), peak(MILLION["scale"])
    each = (large - small) / (many - few)
    yield Row("Memory per living species", f"{each:.0f} bytes", "at most 100 bytes", each <= 100)
    what = f"Peak memory of a process that reaches {many:,} living species"
    yield Row(what, show_bytes(large), "under 1 GB", large < 1e9)
