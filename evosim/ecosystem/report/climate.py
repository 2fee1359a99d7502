"""Climates that have not been run."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.config.errors import ConfigError
from evosim.ecosystem.report.drawing import Key, panels_for, share_labels
from evosim.ecosystem.report.marks import event_key, mark_events
from evosim.ecosystem.report.measures import CLIMATE
from evosim.report.colours import GREY, colour_at
from evosim.report.study import MOST_CASES, spread
from evosim.report.style import add_key, label_axes, styled
from evosim.report.words import case_label, wrapped

_OTHER_REPLICATES = 3
_OWN_COLUMNS = ("run", "scenario", "replicate", "round", "climate", "forcing", "event")


@styled
def plot_climates(climates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """What `evosim.climates` gives: a panel for each scenario and sweep point, or a spread of 12 of them."""
    if not set(_OWN_COLUMNS) <= set(getattr(climates, "columns", ())) or climates.empty:
        raise ConfigError("this plot needs the table that evosim.climates gives")
    cases, scenarios = list(labelled(climates)), list(climates["scenario"].unique())
    cases = [cases[index] for index in spread([len(cases)], MOST_CASES)]
    columns = 1 if len(cases) < 4 else 2
    grid, events, forced = panels_for(cases, ax, columns, 1.4, sharex=True, sharey=True), [], False
    for panel, (label, rows) in grid:
        colour = colour_at(scenarios.index(rows["scenario"].iloc[0]) if len(scenarios) > 1 else 1)
        first, *others = (run for _, run in rows.groupby("replicate"))
        for run in others[:_OTHER_REPLICATES]:
            panel.plot(run["round"], run["climate"], color=colour, linewidth=0.4, alpha=0.3)
        panel.plot(first["round"], first["climate"], color=colour, linewidth=0.9)
        if first["forcing"].nunique() > 1 and not first["forcing"].equals(first["climate"]):
            panel.plot(first["round"], first["forcing"], color="black", linewidth=0.8, linestyle=(0, (3, 1)))
            forced = True
        events += (own := list(_spells(first)))
        mark_events(panel, own, 0, first["round"].iloc[-1])
        panel.axhline(0, color=GREY, linewidth=0.4)
        panel.set_xmargin(0)
        label_axes(panel, "Round", CLIMATE, wrapped(label, 84 // columns) if len(cases) > 1 else "")
    key: Key = [(Line2D([], [], color=GREY, linewidth=0.9), "First replicate")]
    if climates["replicate"].nunique() > 1:
        key.append((Line2D([], [], color=GREY, linewidth=0.4, alpha=0.5), "Other replicates"))
    if forced:
        key.append((Line2D([], [], color="black", linewidth=0.8, linestyle=(0, (3, 1))), "Without the cycle"))
    share_labels([panel for panel, _ in grid], "Round", CLIMATE)
    add_key(grid[0][0], key + event_key(events), own_figure=ax is None)
    return grid[0][0]


def labelled(climates: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows of each scenario and sweep point, with its name."""
    axes = [name for name in climates.columns if name not in _OWN_COLUMNS]
    several = climates["scenario"].nunique() > 1
    for values, rows in climates.groupby(["scenario", *axes], sort=False, dropna=False):
        yield case_label(dict(zip(["scenario", *axes], values, strict=True)), axes, several), rows


def _spells(run: pd.DataFrame) -> Iterator[dict[str, float]]:
    """The stretches over which the planned events add one amount."""
    shifts, rounds = run["event"].to_numpy(), run["round"].to_numpy()
    for stretch in np.split(np.arange(len(run)), np.flatnonzero(np.diff(shifts)) + 1):
        if shifts[stretch[0]]:
            start, end = rounds[stretch[[0, -1]]]
            yield {"round": start, "duration": end - start + 1, "shift": shifts[stretch[0]]}
