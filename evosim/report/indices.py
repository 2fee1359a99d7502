"""Bars of Sobol indices."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.config.errors import ConfigError
from evosim.report.colours import GREY
from evosim.report.study import Sources, Study, as_study
from evosim.report.style import key_for, legend, name_rows, one_panel, panels, plain_ticks, styled
from evosim.report.words import Measure, as_measure, wrapped

_FIRST_ORDER_ALPHA = 0.4


def indices_of(study: Study, column: str) -> pd.DataFrame:
    return study.sensitivity(column)


@styled
def plot_sensitivity(results: Sources, measure: str | Measure, ax: Axes | None = None) -> Axes:
    """First-order and total Sobol indices of a summary column, with intervals and the noise floor."""
    study, measure = as_study(results), as_measure(measure)
    reasons = study.once(indices_of, measure.column)["reason"]
    if reasons.notna().all():
        raise ConfigError(f"there are no indices to plot: {reasons.iloc[0]}")
    panel = one_panel(ax, _height(study))
    _draw(panel, study, measure)
    key_for(panel, *_key(study), own_figure=ax is None)
    return panel


def index_bars(study: Study, measures: Sequence[Measure]) -> Figure:
    figure, grid = panels(len(measures), 3, _height(study), sharex=True, sharey=True)
    for ax, measure in zip(grid, measures, strict=True):
        _draw(ax, study, measure)
    legend(figure, *_key(study))
    return figure


def _height(study: Study) -> float:
    return min(8.0, 0.7 + len(study.axes) * (0.1 + 0.18 * len(study.scenarios)))


def _draw(ax: Axes, study: Study, measure: Measure) -> None:
    indices, thickness = study.once(indices_of, measure.column), 0.4 / len(study.scenarios)
    for place, name in enumerate(study.scenarios):
        rows, colour = indices[indices["scenario"] == name], _colour(study, name)
        for step, (index, alpha) in enumerate((("first", _FIRST_ORDER_ALPHA), ("total", 1.0))):
            y = np.arange(len(rows)) - 0.4 + (2 * place + step + 0.5) * thickness
            ax.barh(y, rows[index], thickness, color=colour, alpha=alpha, linewidth=0)
            ax.hlines(y, rows[f"{index}_low"], rows[f"{index}_high"], color="black", linewidth=0.7)
        if np.isfinite(floor := rows["noise_floor"].iloc[0]):
            ax.axvline(
                floor, color=colour if len(study.scenarios) > 1 else GREY, linestyle="--", linewidth=0.8
            )
    ax.axvline(0, color=GREY, linewidth=0.6)
    ax.set_xlim(-0.1, 1.1)
    name_rows(ax, study.axes)
    plain_ticks(ax.xaxis, 4)
    ax.set(title=wrapped(measure.name, 24), xlabel="Share of variance")
    ax.grid(axis="x")


def _colour(study: Study, scenario: str) -> str:
    return study.colour(scenario) if len(study.scenarios) > 1 else "#0072B2"


def _key(study: Study) -> tuple[list, list[str]]:
    several = len(study.scenarios) > 1
    colour = GREY if several else _colour(study, study.scenarios[0])
    handles: list = [Patch(facecolor=colour, alpha=_FIRST_ORDER_ALPHA), Patch(facecolor=colour)]
    names = ["First-order", "Total"]
    if study.replicates > 1:
        handles.append(Line2D([], [], color=GREY, linestyle="--", linewidth=0.8))
        names.append("Noise floor")
    if several:
        handles += [Patch(facecolor=study.colour(name)) for name in study.scenarios]
        names += study.scenarios
    return handles, names
