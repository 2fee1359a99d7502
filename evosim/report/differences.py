"""Differences from the baseline, as dots with intervals."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes

from evosim.config.errors import ConfigError
from evosim.report.charts import By, Chart, Look
from evosim.report.estimates import as_shown, differences
from evosim.report.study import Study
from evosim.report.style import plain_ticks
from evosim.report.words import Measure


def plot_differences(study: Study, measures: Sequence[Measure], ax: Axes | None = None) -> Axes:
    """Each scenario's or sweep point's difference from the baseline, in a panel for each measure."""
    if not study.baseline or differences(study, measures[0]).empty:
        raise ConfigError("there is nothing to compare: that takes two scenarios or two points of a grid")
    units = {m.column: "percentage points" if m.percent else m.unit for m in measures}
    frame = pd.concat(as_shown(differences(study, measure), measure, "difference") for measure in measures)
    frame["label"] = [study.label(row) for row in frame.to_dict("records")]
    rows = {label: Look(label, study.colour(name)) for label, name in frame[["label", "scenario"]].to_numpy()}
    chart = Chart(
        frame,
        ax,
        panels=By("measure", {measure.column: measure.name for measure in measures}),
        x={column: "Difference" + f"\n({unit})" * bool(unit) for column, unit in units.items()},
        share="y",
        columns=5 if max(map(len, rows)) <= 14 else 3,
        height=0.55 + 0.24 * len(rows),
    )
    chart.guide(x=0)
    chart.intervals("difference", By("label", rows))
    for facet in chart:
        plain_ticks(facet.ax.xaxis, 2 if len(chart.facets) > 2 else 5)
    return chart.finish()
