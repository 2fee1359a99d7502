"""Climates that have not been run."""

import math
from collections.abc import Iterator, Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evosim.config.errors import ConfigError
from evosim.ecology.report.drawing import mark_changes, mark_events
from evosim.ecology.report.maps import draw_terrains
from evosim.ecology.report.measures import CLIMATE
from evosim.ecology.settings import EcologicalSettings
from evosim.environment.landscape import Terrain
from evosim.report.charts import By, Chart, Look
from evosim.report.colours import GREY, colour_at
from evosim.report.study import MOST_CASES, spread
from evosim.report.style import new_figure, panels_in, styled
from evosim.report.words import case_label, listed

MOST_MAPS = 4
_HEIGHT = 1.4
_OTHER_REPLICATES = 3
_LINES: dict[str, dict[str, Any]] = {
    "First replicate": {"linewidth": 0.9},
    "Other replicates": {"linewidth": 0.4, "alpha": 0.35, "zorder": 1.9},
    "Without the cycle": {"color": "black", "linewidth": 0.8, "linestyle": (0, (3, 1))},
}
_OWN_COLUMNS = ("run", "scenario", "replicate", "round", "climate", "forcing", "event")


@styled
def plot_climates(climates: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """A panel for each scenario and sweep point, or a spread of 12 of them.

    climates: what `evosim.climates` gives.
    """
    if not set(_OWN_COLUMNS) <= set(getattr(climates, "columns", ())) or climates.empty:
        raise ConfigError("this plot needs the table that evosim.climates gives")
    cases = list(climate_cases(climates))
    return _chart([cases[index] for index in spread([len(cases)], MOST_CASES)], ax).finish()


@styled
def preview_figure(climates: pd.DataFrame, settings: Mapping[int, EcologicalSettings]) -> Figure:
    """The same with the changes marked, above the cases' maps. `settings` are those of each `run`."""
    cases = list(climate_cases(climates))
    own = [(label, settings[rows["run"].iloc[0]]) for label, rows in cases]
    terrains, columns = distinct_terrains(own)[:MOST_MAPS], _columns(len(cases))
    rows = math.ceil(len(cases) / columns)
    heights = [max(2.2, rows * _HEIGHT) + 0.5, *([2.6 * len(terrains)] if terrains else [])]
    figure = new_figure(sum(heights))
    top, *below = figure.subfigures(len(heights), squeeze=False, height_ratios=heights).flat
    chart = _chart(cases, None, panels_in(top, len(cases), columns, sharex=True, sharey=True))
    for facet, (_, one) in zip(chart, own, strict=True):
        mark_changes(chart, facet, [(change.round, change.over) for change in one.changes])
    for part in below:
        draw_terrains(part, terrains)
    chart.finish()
    return figure


def distinct_terrains(cases: Sequence[tuple[str, EcologicalSettings]]) -> list[tuple[str, Terrain]]:
    """Each map once, named after the cases that have it unless all do."""
    found: dict[Any, tuple[list[str], Terrain]] = {}
    for label, settings in cases:
        if settings.landscape:
            shift, habitat, _, placement = terrain = settings.terrain
            cells = placement, shift.shape, shift.tobytes(), habitat.tobytes()
            found.setdefault(cells, ([], terrain))[0].append(label)
    return [(listed(names, 3) * (len(names) < len(cases)), terrain) for names, terrain in found.values()]


def _columns(cases: int) -> int:
    return 1 if cases < 4 else 2


def _chart(cases: Sequence[tuple[str, pd.DataFrame]], ax: Axes | None, grid: Sequence[Axes] = ()) -> Chart:
    frame = pd.concat(rows.assign(case=case) for case, (_, rows) in enumerate(cases))
    frame = frame[frame.groupby("case")["replicate"].rank(method="dense") <= 1 + _OTHER_REPLICATES]
    scenarios, looks = list(frame["scenario"].unique()), {}
    for case, (label, rows) in enumerate(cases):
        colour = colour_at(scenarios.index(rows["scenario"].iloc[0]) if len(scenarios) > 1 else 1)
        looks[case] = Look(label * (len(cases) > 1), colour)
    layout: dict[str, Any] = {"columns": _columns(len(cases)), "height": _HEIGHT, "grid": grid}
    chart = Chart(
        frame, ax, panels=By("case", looks), x="Round", y=cases[0][1].attrs.get("label", CLIMATE), **layout
    )
    for facet in chart:
        first, *others = (run for _, run in facet.rows.groupby("replicate"))
        lines = [(first, "climate", "First replicate")]
        lines += [(run, "climate", "Other replicates") for run in others]
        if first["forcing"].nunique() > 1 and not first["forcing"].equals(first["climate"]):
            lines.append((first, "forcing", "Without the cycle"))
        for run, column, name in lines:
            line: dict[str, Any] = {"color": facet.look.colour, **_LINES[name]}
            facet.ax.plot(run["round"], run[column], **line)
            chart.key[name] = Line2D([], [], **line | {"color": _LINES[name].get("color", GREY)})
        mark_events(chart, facet, list(_spells(first)))
        facet.ax.set_xmargin(0)
    chart.guide(y=0)
    return chart


def climate_cases(climates: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows of each scenario and sweep point, with its name."""
    axes = [name for name in climates.columns if name not in _OWN_COLUMNS]
    several = climates["scenario"].nunique() > 1
    for values, rows in climates.groupby(["scenario", *axes], sort=False, dropna=False):
        yield case_label(dict(zip(["scenario", *axes], values, strict=True)), axes, several), rows


def _spells(run: pd.DataFrame) -> Iterator[SimpleNamespace]:
    """The stretches over which the planned events add one amount."""
    shifts, rounds = run["event"].to_numpy(), run["round"].to_numpy()
    for stretch in np.split(np.arange(len(run)), np.flatnonzero(np.diff(shifts)) + 1):
        if shifts[stretch[0]]:
            start, end = rounds[stretch[[0, -1]]]
            yield SimpleNamespace(round=start, duration=end - start + 1, shift=shifts[stretch[0]])
