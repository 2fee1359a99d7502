"""A measured figure with the range that it must lie in."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike
from scipy.stats import chisquare

import evosim

#: `evosim.simulate`, or a faulty stand-in that shows that a check can fail.
Simulate = Callable[..., evosim.Run]

#: With 15 such tests, a correct model would miss one for about one seed in seventy.
SMALLEST_P = 0.001
EMPTY = {"species": {"initial": 0, "arrivals": 0}}


@dataclass(frozen=True)
class Check:
    name: str
    value: float
    low: float = -math.inf
    high: float = math.inf
    style: str = ".3f"

    @property
    def passed(self) -> bool:
        """Not so for NaN."""
        return bool(self.low <= self.value <= self.high)

    @property
    def result(self) -> str:
        return format(self.value, self.style).replace("-", "−")

    @property
    def threshold(self) -> str:
        if self.style.endswith("%") and self.low == -self.high:
            return f"within {100 * self.high:g}%"
        if math.isfinite(self.low) and math.isfinite(self.high):
            return f"{self.low:g} to {self.high:g}".replace("-", "−")
        return (f"≥ {self.low:g}" if self.high == math.inf else f"≤ {self.high:g}").replace("-", "−")


@dataclass(frozen=True)
class Finding:
    checks: Sequence[Check]
    #: One function for each of its panels in the figure.
    panels: Sequence[Callable[[Axes], None]]


def near(name: str, measured: float, expected: float, tolerance: float) -> Check:
    return Check(name, measured / expected - 1, -tolerance, tolerance, "+.2%")


def fits(name: str, counts: ArrayLike, chances: ArrayLike) -> Check:
    """Pearson's test. Cells that expect under 5 are pooled, and a count in an impossible one fails."""
    observed, weights = np.asarray(counts, float), np.asarray(chances, float)
    expected = weights / weights.sum() * observed.sum()
    if observed[expected == 0].any() or not observed.any():
        return Check(f"{name}, χ² p", 0, SMALLEST_P)
    rare = expected < 5
    cells = np.array([np.append(side[~rare], side[rare].sum()) for side in (observed, expected)])
    return Check(f"{name}, χ² p", chisquare(*cells[:, cells[1] > 0]).pvalue, SMALLEST_P)


def as_table(checks: Iterable[Check]) -> str:
    """In Markdown."""
    rows = [("Check", "Result", "Threshold", "")]
    rows += [(c.name, c.result, c.threshold, "pass" if c.passed else "MISS") for c in checks]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [" | ".join(map(str.ljust, row, widths)) for row in rows]
    lines.insert(1, " | ".join("-" * width for width in widths))
    return "\n".join(f"| {line} |" for line in lines)
