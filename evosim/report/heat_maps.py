"""A summary measure over two swept settings."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from evosim.report.charts import By, Chart
from evosim.report.responses import Flag, along, cross, grid_means
from evosim.report.study import Study
from evosim.report.style import one_panel
from evosim.report.words import Measure

_FULL_SIZE_CROSSES = 30


def heat_maps(
    study: Study,
    measures: Sequence[Measure],
    x: str,
    y: str,
    scenarios: Sequence[str],
    flag: Flag | None,
    ax: Axes | None = None,
) -> Axes:
    """The scenarios of one measure stand in a column, and share a colour scale."""
    shown = {(name, measure.column): measure for name in scenarios for measure in measures}
    titles = {place: m.name + f": {place[0]}" * (len(study.scenarios) > 1) for place, m in shown.items()}
    columns, rows = along(study, x), along(study, y)
    chart = Chart(
        grid_means(study, measures, ["scenario", x, y], flag),
        ax,
        panels=By(("scenario", "measure"), titles),
        x=dict.fromkeys(shown, x),
        y=dict.fromkeys(shown, y),
        share="",
        columns=min(2, len(measures)),
        height=float(np.clip(1.1 + 0.25 * len(rows.looks), 1.9, 3.0)),
        grid=[one_panel(ax, 3.4, 5.5)] if len(shown) == 1 else (),
    )
    units = {place: measure.unit or "%" * measure.percent for place, measure in shown.items()}
    chart.cells(columns, rows, "mean", units, scales="measure")
    shrink = min(1, _FULL_SIZE_CROSSES / max(len(rows.looks), len(columns.looks)))
    for facet in chart:
        flagged = facet.rows[facet.rows["note"] != ""]
        corners = columns.places(flagged) + 0.3, rows.places(flagged) + 0.3
        for colour, width in (("white", 2.2), ("black", 0.9)):
            facet.ax.plot(*corners, color=colour, **cross(shrink * (3.5 + width / 3), shrink * width))
    return chart.finish()
