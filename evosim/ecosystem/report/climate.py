"""Climates that have not been run."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evosim.config.errors import ConfigError
from evosim.ecosystem.landscape_settings import Terrain
from evosim.ecosystem.report.drawing import Key, panels_for, share_labels
from evosim.ecosystem.report.maps import draw_terrains
from evosim.ecosystem.report.marks import event_key, key_of_changes, mark_changes, mark_events
from evosim.ecosystem.report.measures import CLIMATE
from evosim.ecosystem.settings import EcosystemSettings
from evosim.report.colours import GREY, colour_at
from evosim.report.study import MOST_CASES, spread
from evosim.report.style import add_key, label_axes, legend, sheet, styled
from evosim.report.words import case_label, listed, wrapped

MOST_MAPS = 4
_HEIGHT = 1.4
_OTHER_REPLICATES = 3
_OWN_COLUMNS = ("run", "scenario", "replicate", "round", "climate", "forcing", "event")


@styled
def plot_climates(climates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """What `evosim.climates` gives: a panel for each scenario and sweep point, or a spread of 12 of them."""
    if not set(_OWN_COLUMNS) <= set(getattr(climates, "columns", ())) or climates.empty:
        raise ConfigError("this plot needs the table that evosim.climates gives")
    cases = list(labelled(climates))
    cases = [cases[index] for index in spread([len(cases)], MOST_CASES)]
    grid = panels_for(cases, ax, _columns(len(cases)), _HEIGHT, sharex=True, sharey=True)
    add_key(grid[0][0], _draw(grid, climates, {}, len(cases) > 1), own_figure=ax is None)
    return grid[0][0]


@styled
def preview_figure(climates: pd.DataFrame, settings: Mapping[int, EcosystemSettings]) -> Figure:
    """The same with the changes marked, above the cases' maps. `settings` are those of each `run`."""
    cases = list(labelled(climates))
    own = [(label, settings[rows["run"].iloc[0]]) for label, rows in cases]
    terrains, columns = distinct_terrains(own)[:MOST_MAPS], _columns(len(cases))
    rows = math.ceil(len(cases) / columns)
    heights = [max(2.2, rows * _HEIGHT) + 0.5, *([2.6 * len(terrains)] if terrains else [])]
    figure = sheet(sum(heights))
    top, *below = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).flat
    grid = list(top.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).flat)
    for spare in grid[len(cases) :]:
        spare.remove()
        grid[-1 - columns].tick_params(labelbottom=True)
    changes = {
        run: [{"round": c.round, "over": c.over} for c in one.changes if c.round <= one.rounds]
        for run, one in settings.items()
    }
    key = _draw(list(zip(grid, cases, strict=False)), climates, changes, len(cases) > 1)
    for part in below:
        draw_terrains(part, terrains)
    legend(figure, [handle for handle, _ in key], [name for _, name in key])
    return figure


def distinct_terrains(cases: Sequence[tuple[str, EcosystemSettings]]) -> list[tuple[str, Terrain]]:
    """Each map once, named after the cases that have it unless all do."""
    found: dict[Any, tuple[list[str], Terrain]] = {}
    for label, settings in cases:
        if settings.landscape:
            shift, habitat, _ = terrain = settings.landscape.terrain
            found.setdefault((shift.shape, shift.tobytes(), habitat.tobytes()), ([], terrain))[0].append(
                label
            )
    return [(listed(names, 3) * (len(names) < len(cases)), terrain) for names, terrain in found.values()]


def _columns(cases: int) -> int:
    return 1 if cases < 4 else 2


def _draw(
    grid: Sequence[tuple[Axes, tuple[str, pd.DataFrame]]],
    climates: pd.DataFrame,
    changes: Mapping[int, Sequence[Mapping[str, int]]],
    several: bool,
) -> Key:
    scenarios, events, forced = list(climates["scenario"].unique()), [], False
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
        mark_changes(panel, changes.get(first["run"].iloc[0], ()), 0, first["round"].iloc[-1])
        panel.axhline(0, color=GREY, linewidth=0.4)
        panel.set_xmargin(0)
        label_axes(panel, "Round", CLIMATE, wrapped(label, 84 // _columns(len(grid))) if several else "")
    key: Key = [(Line2D([], [], color=GREY, linewidth=0.9), "First replicate")]
    if climates["replicate"].nunique() > 1:
        key.append((Line2D([], [], color=GREY, linewidth=0.4, alpha=0.5), "Other replicates"))
    if forced:
        key.append((Line2D([], [], color="black", linewidth=0.8, linestyle=(0, (3, 1))), "Without the cycle"))
    share_labels([panel for panel, _ in grid], "Round", CLIMATE)
    return key + event_key(events) + key_of_changes(change for own in changes.values() for change in own)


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
