"""One line of the benchmark table."""

import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from benchmarks.usage import timed


@dataclass(frozen=True)
class Row:
    measure: str
    result: str
    target: str = ""
    #: None for a figure that has no target.
    met: bool | None = None


def ratio_row(
    what: str,
    top: Callable[[], float],
    bottom: Callable[[], float],
    *,
    most: float | None = None,
    least: float | None = None,
    aim: float | None = None,
    unit: str = "ns",
    turns: int = 5,
) -> Row:
    """The two are timed in turn, since a machine's speed wanders, and the median of their ratios counts."""
    pairs = [(top(), bottom()) for _ in range(turns)]
    timings = sorted((above / below, above, below) for above, below in pairs)
    ratio, above, below = timings[turns // 2]
    spread = f"{timings[0][0]:.2f} to {timings[-1][0]:.2f}"
    result = f"{ratio:.2f} ({above:.3g} {unit} over {below:.3g} {unit}; {spread})"
    bounds = {"at most": most, "at least": least, "aim": aim}
    target = ", ".join(f"{name} {bound:g}" for name, bound in bounds.items() if bound)
    return Row(what, result, target, (least or 0) <= ratio <= (most or ratio) if most or least else None)


def two_thread_rows(where: str, run: Callable[[int], object], least: float, turns: int) -> Iterator[Row]:
    """`run` takes the number of threads.

    Two runs that share nothing show the most that this machine's second CPU can add, which is far from
    double where both are threads of one core.
    """

    def two_runs() -> None:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(run, (1, 1)))

    jobs = (partial(run, 1), partial(run, 2), two_runs)
    times = [[timed(job, time.perf_counter) for job in jobs] for _ in range(turns)]
    shared, apart = zip(*((one / two, 2 * one / both) for one, two, both in times), strict=True)
    texts = [
        f"{statistics.median(gains):.2f} ({min(gains):.2f} to {max(gains):.2f})" for gains in (shared, apart)
    ]
    met = statistics.median(shared) >= least
    yield Row(f"Speed on two threads over one, {where}", texts[0], f"at least {least:g}, aim 1.9", met)
    yield Row("The same for two separate runs at once", texts[1])
