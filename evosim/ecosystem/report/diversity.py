"""How a landscape's species are spread over its patches."""

from __future__ import annotations

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.config.errors import ConfigError, unknown
from evosim.ecosystem.report import patches, reading
from evosim.ecosystem.report.drawing import (
    Key,
    Only,
    case_key,
    case_panels,
    draw_estimate,
    draw_together,
    landscape_study,
    panels_for,
    together_key,
)
from evosim.ecosystem.report.marks import change_key, mark_changes
from evosim.ecosystem.report.measures import DIVERSITY_LABELS
from evosim.report.colours import SEQUENTIAL
from evosim.report.study import Sources
from evosim.report.style import (
    add_key,
    colour_bar,
    label_axes,
    one_panel,
    plain_ticks,
    say_empty,
    styled,
)

_ISOTHERM = "#D55E00"


@styled
def plot_rows(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The species in a patch, by the map's row and the round."""
    study = landscape_study(results, only, "patches")
    found = {case: study.once(patches.by_row, case) for case in patches.mapped(study)}
    grid = case_panels(study, ax, "Round", "Row", list(found))
    # The founders of round 0 are often far more than a patch can hold.
    top = max(np.nanmax(rows.species[1:], initial=1) for rows in found.values())
    key: Key = []
    for panel, case in grid:
        rows = found[case]
        edges = np.r_[0, (rows.rounds[1:] + rows.rounds[:-1]) / 2, max(1, rows.rounds[-1])]
        lines = np.arange(rows.species.shape[1] + 1) - 0.5
        mesh = panel.pcolormesh(
            edges, lines, rows.species.T, cmap=SEQUENTIAL, vmin=0, vmax=top, rasterized=True
        )
        crosses = np.nanmin(rows.climate, initial=0) < 0 < np.nanmax(rows.climate, initial=0)
        if patches.slope_of(study, case) and crosses and len(rows.rounds) > 1:
            panel.contour(rows.rounds, lines[1:] - 0.5, rows.climate.T, [0], colors=_ISOTHERM, linewidths=1)
            key = [(Line2D([], [], color=_ISOTHERM, linewidth=1), "Where the climate is 0")]
        panel.grid(visible=False)
        plain_ticks(panel.yaxis, 5, whole=True)
    grid[0][0].set_ylim(max(found[case].species.shape[1] for _, case in grid) - 0.5, -0.5)
    colour_bar([panel for panel, _ in grid], mesh, "Species in a patch", ticks=7)
    add_key(grid[0][0], key, own_figure=ax is None)
    return grid[0][0]


@styled
def plot_diversity(
    results: Sources, ax: Axes | None = None, *, only: Only = None, column: str | None = None
) -> Axes:
    """`alpha_diversity`, `beta_diversity` and the whole landscape's `species`, over time."""
    study = landscape_study(results, only, "rounds")
    if column is not None and column not in DIVERSITY_LABELS:
        raise ConfigError(unknown("column", column, DIVERSITY_LABELS))
    timelines = study.once(reading.diversity_over_time)
    grid = panels_for([column] if column else list(DIVERSITY_LABELS), ax, 3, 2.3, sharex=True)
    for panel, name in grid:
        top = 1.0
        for case in study.cases:
            if line := timelines.get(case.number):
                draw_together(panel, study, case, line.rounds, line.values[name])
                mark_changes(panel, reading.changes_of(study, case), line.rounds[0], line.rounds[-1])
                # The founders would flatten all that follows.
                late = line.rounds >= study.setting(case, "record.burn_in", 0)
                top = np.nanmax(line.values[name][:, late], initial=top)
        label_axes(panel, "Round", DIVERSITY_LABELS[name], ticks=4)
        panel.set_ylim(0, min(1.3 * top, max(1.0, panel.get_ylim()[1])))
    add_key(grid[0][0], together_key(study) + change_key(study), own_figure=ax is None)
    return grid[0][0]


@styled
def plot_species_area(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The species in so many patches, chosen at random, in the last round."""
    study = landscape_study(results, only, "occupancy", "patches")
    curves, panel = study.once(patches.area_curves), one_panel(ax, 3.0)
    for case, table in curves.items():
        # An interval that reaches 0 has no end on a logarithmic axis.
        table = table.assign(low=table["low"].clip(lower=table["mean"] / 10))
        draw_estimate(panel, table["patches"], table, case.colour, case.dash)
    if curves:
        panel.set(xscale="log", yscale="log")
    else:
        say_empty(panel, "No species are left")
    label_axes(panel, "Area (patches)", "Species (count)", ticks=8)
    key = case_key(study.cases)
    add_key(
        panel, [one for one, c in zip(key, study.cases, strict=False) if c in curves], own_figure=ax is None
    )
    return panel
