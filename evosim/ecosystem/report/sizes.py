"""Body sizes over time."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.ecosystem.report.curves import column_chart
from evosim.ecosystem.report.measures import MEAN_SIZE, SIZE_NAMES
from evosim.ecosystem.report.reading import ecosystem_study, sizes_over_time
from evosim.report.cases import Only, case_chart
from evosim.report.charts import By
from evosim.report.colours import ramp
from evosim.report.marks import mark_plans
from evosim.report.parts import Picture
from evosim.report.pictures import averaging_note, picture
from evosim.report.reading import Window, joined, mean_of, percent
from evosim.report.study import Sources, Study
from evosim.report.style import styled


def size_parts(study: Study) -> Iterator[Picture]:
    if "rounds" in study.tables:
        caption = (
            "Weighted by population. “The community against the climate” above plots it against the climate."
        )
        yield picture(study, plot_body_size, "Mean body size", caption + averaging_note(study))
    if "sizes" in study.tables:
        caption = (
            "Each size's share of the population, averaged over replicates and over short spans of rounds."
        )
        yield picture(study, plot_sizes, "The mix of body sizes", caption)


@styled
def plot_body_size(
    results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None
) -> Axes:
    """The mean body size, weighted by population."""
    study = ecosystem_study(results, only, "rounds")
    return column_chart(study, ax, "mean_body_size", MEAN_SIZE, rounds).finish()


@styled
def plot_sizes(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """Each body size's share of the population, over time."""
    study, parts = ecosystem_study(results, only, "sizes"), []
    for case, line in study.once(sizes_over_time).items():
        everyone = np.sum(list(line.values.values()), axis=0)
        for size, runs in line.values.items():
            share = mean_of(percent(runs, everyone))
            parts.append(
                pd.DataFrame({"case": case, "body_size": size, "round": line.rounds, "percent": share})
            )
    chart = case_chart(study, joined(parts), ax, "Round", "Share of population (%)")
    chart.stacks("round", "percent", By("body_size", SIZE_NAMES, ramp(len(SIZE_NAMES))))
    mark_plans(chart, study, events=False)
    chart.first.set_ylim(0, 100)
    return chart.finish()
