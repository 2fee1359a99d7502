"""One line of the benchmark table."""

from collections.abc import Callable
from dataclasses import dataclass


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
