"""The figure of docs/validation.md. Lines are what is expected, and dots what evosim gave."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from evosim.report.colours import GREY
from evosim.report.style import panels, styled
from validation.checks import Finding

DOTS: dict[str, Any] = {"marker": "o", "linestyle": "", "markersize": 2.5}


def diagonal(ax: Axes, values: ArrayLike) -> None:
    """The line on which measured equals expected."""
    ends = [np.min(values), np.max(values)]
    ax.plot(ends, ends, color=GREY, linewidth=0.8, zorder=1)


@styled
def save_figure(findings: Sequence[Finding], path: Path) -> None:
    painters = [paint for finding in findings for paint in finding.panels]
    figure, axes = panels(len(painters))
    for paint, ax in zip(painters, axes, strict=True):
        paint(ax)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=150, metadata={"Software": None})
