"""How a landscape's species are spread over its patches."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.ecosystem.report import patches
from evosim.ecosystem.report.measures import DIVERSITY_LABELS
from evosim.ecosystem.report.reading import landscape_study
from evosim.report.cases import Only, by_case, case_chart, labelled
from evosim.report.charts import By, Chart, picked
from evosim.report.colours import SEQUENTIAL
from evosim.report.marks import mark_plans
from evosim.report.reading import BAND, over_time
from evosim.report.study import Sources
from evosim.report.style import colour_bar, plain_ticks, styled

_ISOTHERM = "#D55E00"
#: The bands of more cases would hide their means.
_MOST_BANDS = 4


@styled
def plot_rows(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The species in a patch, by the map's row and the round."""
    study = landscape_study(results, only, "patches")
    frame = pd.concat(study.once(patches.survey, case).by_row for case in study.cases)
    chart = case_chart(study, frame, ax, "Round", "Row")
    # The founders of round 0 are often far more than a patch can hold.
    top = np.nanmax(frame["species"][frame["round"] > 0].to_numpy(), initial=1)
    for facet in chart:
        species, climate = (
            facet.rows.pivot(index="row", columns="round", values=v) for v in ("species", "climate")
        )
        rounds, rows = species.columns, species.index
        mesh = facet.ax.pcolormesh(rounds, rows, species, cmap=SEQUENTIAL, vmin=0, vmax=top, rasterized=True)
        if patches.slope_of(study, study.case(facet.value)) and climate.min(axis=None) < 0 < climate.max(
            axis=None
        ):
            facet.ax.contour(rounds, rows, climate, [0], colors=_ISOTHERM, linewidths=1)
            chart.key["Where the climate is 0"] = Line2D([], [], color=_ISOTHERM, linewidth=1)
        facet.ax.grid(visible=False)
        plain_ticks(facet.ax.yaxis, 5, whole=True)
    chart.first.set(xlim=(0, chart.frame["round"].max()), ylim=(chart.frame["row"].max() + 0.5, -0.5))
    colour_bar([facet.ax for facet in chart], mesh, "Species in a patch", ticks=7)
    return chart.finish()


@styled
def plot_diversity(
    results: Sources, ax: Axes | None = None, *, only: Only = None, column: str | None = None
) -> Axes:
    """Alpha, beta and the whole landscape's diversity, over time.

    column: Just `alpha_diversity`, `beta_diversity` or `species`.
    """
    study = landscape_study(results, only, "rounds")
    columns = picked("column", column, DIVERSITY_LABELS)
    frame = labelled(study, over_time(study, "rounds", columns, samples=int(len(study.cases) <= _MOST_BANDS)))
    panels = By("measure", dict.fromkeys(columns, ""))
    chart = Chart(frame, ax, panels=panels, x="Round", y=DIVERSITY_LABELS, share="x", height=2.3)
    chart.curves("round", "mean", by_case(study), band_name=BAND)
    mark_plans(chart, study, events=False)
    burn_in = min(study.setting(case, "record.burn_in", 0) for case in study.cases)
    for facet in chart:
        # The founders would flatten all that follows.
        top = np.nanmax(facet.rows["mean"][facet.rows["round"] >= burn_in].to_numpy(float), initial=1)
        facet.ax.set_ylim(0, min(1.4 * top, max(1.0, facet.ax.get_ylim()[1])))
    return chart.finish()


@styled
def plot_species_area(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The species in so many patches, chosen at random, in the last round."""
    study = landscape_study(results, only, "occupancy", "patches")
    frame = labelled(study, patches.area_curves(study))
    log, empty = "xy" if len(frame) else "", "No species are left"
    chart = Chart(frame, ax, x="Area (patches)", y="Species (count)", log=log, height=2.6, empty=empty)
    shown = [case for case in study.cases if case.number in set(frame["case"])]
    chart.curves("patches", "mean", by_case(study, shown))
    if shown:
        # An interval that reaches 0 has no end on a logarithmic axis.
        chart.first.set_ylim(frame["mean"].min() / 2, 1.2 * frame[["mean", "high"]].max(axis=None))
    return chart.finish()
