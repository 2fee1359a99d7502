"""Bars of Sobol indices."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.report.charts import By, Chart, Look
from evosim.report.colours import GREY
from evosim.report.study import Study
from evosim.report.words import Measure

#: Each index's name, and its opacity as the end of a hex colour.
_INDICES = {"first": ("First-order", "66"), "total": ("Total", "FF")}


def indices_of(study: Study, column: str) -> pd.DataFrame:
    return study.sensitivity(column)


def index_bars(study: Study, measures: Sequence[Measure], ax: Axes | None = None) -> Axes:
    """First-order and total indices in a panel for each measure, with intervals and the noise floor."""
    frame = pd.concat(
        study.once(indices_of, measure.column)
        .rename(columns={index: "share", f"{index}_low": "low", f"{index}_high": "high"})
        .assign(measure=measure.column, index=index)
        for measure in measures
        for index in _INDICES
    )[["scenario", "measure", "setting", "index", "share", "low", "high", "noise_floor"]]
    several = len(study.scenarios) > 1
    colours = {name: study.colour(name) if several else "#0072B2" for name in study.scenarios}
    bars = {
        (scenario, index): Look(name + f": {scenario}" * several, colour + opacity)
        for scenario, colour in colours.items()
        for index, (name, opacity) in _INDICES.items()
    }
    panels = By("measure", {measure.column: measure.name for measure in measures})
    height = min(8.0, 0.7 + len(study.axes) * (0.1 + 0.18 * len(study.scenarios)))
    chart = Chart(frame, ax, panels=panels, x="Share of variance", height=height)
    chart.bars("share", By("setting", study.axes), By(("scenario", "index"), bars))
    chart.guide(x=0)
    for facet in chart:
        for scenario, floor in facet.rows.groupby("scenario")["noise_floor"].first().dropna().items():
            facet.ax.axvline(
                floor, color=colours[scenario] if several else GREY, linestyle="--", linewidth=0.8
            )
            chart.key["Noise floor"] = Line2D([], [], color=GREY, linestyle="--", linewidth=0.8)
    chart.first.set_xlim(-0.1, 1.1)
    return chart.finish()
