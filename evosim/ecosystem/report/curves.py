"""The community over time, and against the climate."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.config.errors import ConfigError, unknown
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.drawing import (
    Key,
    Only,
    band_key,
    case_key,
    case_panels,
    columns_for,
    draw_band,
    ecosystem_study,
    mean_of,
    panels_for,
    share_labels,
    title_of,
)
from evosim.ecosystem.report.marks import change_key, mark_changes, mark_plans, plans_key
from evosim.ecosystem.report.measures import CAUSES, CLIMATE, ROUND_LABELS, STACKED_LABELS
from evosim.ecosystem.report.reading import Timeline, Window
from evosim.report.colours import CONTRAST, GREY, colour_at, dash_at
from evosim.report.study import Case, Sources, Study
from evosim.report.style import (
    Panel,
    add_key,
    from_zero,
    label_axes,
    one_panel,
    plain_ticks,
    say_empty,
    sheet,
    styled,
)

CAUSE_COLOURS = dict(
    zip(CAUSES, (CONTRAST[2], "#BBBBBB", CONTRAST[0], CONTRAST[1], "#44AA99", "#882255"), strict=True)
)
_RESPONSES = {name: ROUND_LABELS[name] for name in ("population", "species", "mean_body_size")}
_RESPONSES["carnivore_share"] = "Carnivores (% of population)"
_MOST_SPECIES_NAMED = 24


@styled
def plot_curves(
    results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None
) -> Axes:
    """Population and species under their climate; on `ax`, just the population. `rounds` is (first, last)."""
    study = ecosystem_study(results, only, "rounds")
    if ax is not None:
        return _over_time(study, ax, ["population"], ROUND_LABELS["population"], rounds)
    timelines, columns = _timelines(study, rounds), columns_for(study.cases)
    apart = rows_have_own_scales(study)
    blocks = math.ceil(len(study.cases) / columns)
    figure = sheet(0.4 + blocks * (4.0 if len(study.cases) == 1 else 2.9))
    cells = figure.add_gridspec(3 * blocks, columns, height_ratios=[2, 3, 3] * blocks)
    grid: dict[str, list[Any]] = {name: [] for name in STACKED_LABELS}
    for index, case in enumerate(study.cases):
        block, column = divmod(index, columns)
        for row, (name, label) in enumerate(STACKED_LABELS.items()):
            leader = grid[name][(index - column) * apart : index][:1] if row else grid[name][:1]
            panel = figure.add_subplot(
                cells[3 * block + row, column], axes_class=Panel, sharey=leader[0] if leader else None
            )
            grid[name].append(panel)
            _draw_case(panel, study, case, timelines.get(case.number), {name: case.colour})
            bottom = row == 2 and index + columns >= len(study.cases)
            title = title_of(study, case, columns) if row == 0 else ""
            label_axes(panel, "Round" * bottom, label * (column == 0), title, ticks=6 if columns < 3 else 3)
            plain_ticks(panel.yaxis, 3, whole=row > 0)
            panel.tick_params(labelbottom=row == 2, labelleft=column == 0)
    figure.align_ylabels([panel for panels in grid.values() for panel in panels[::columns]])
    for panel in grid["population"][::columns] + grid["species"][::columns]:
        from_zero(panel)
    add_key(grid["population"][0], band_key(study) + plans_key(study), own_figure=True)
    return grid["population"][0]


@styled
def plot_food(results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None) -> Axes:
    """The plants in the watering hole, and those left uneaten."""
    study = ecosystem_study(results, only, "rounds")
    return _over_time(study, ax, ["food_supply", "food_left"], "Plant food (units per round)", rounds)


@styled
def plot_diets(results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None) -> Axes:
    """Herbivores against carnivores."""
    study = ecosystem_study(results, only, "rounds")
    columns = ["herbivore_population", "carnivore_population"]
    return _over_time(study, ax, columns, ROUND_LABELS["population"], rounds)


@styled
def plot_extinctions(
    results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None
) -> Axes:
    """The species lost in each round."""
    study = ecosystem_study(results, only, "rounds")
    return _over_time(study, ax, ["extinctions"], ROUND_LABELS["extinctions"], rounds)


@styled
def plot_body_size(
    results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None
) -> Axes:
    """The mean body size, weighted by population."""
    study = ecosystem_study(results, only, "rounds")
    return _over_time(study, ax, ["mean_body_size"], ROUND_LABELS["mean_body_size"], rounds)


@styled
def plot_deaths(
    results: Sources, ax: Axes | None = None, *, only: Only = None, rounds: Window = None
) -> Axes:
    """Deaths in each round, stacked by cause."""
    study = ecosystem_study(results, only, "rounds")
    timelines, grid = (
        _timelines(study, rounds),
        case_panels(study, ax, "Round", "Deaths (individuals per round)"),
    )
    for panel, case in grid:
        if line := timelines.get(case.number):
            layers = [np.nan_to_num(mean_of(line.values[f"deaths_{cause}"])) for cause in causes_in(study)]
            colours = [CAUSE_COLOURS[cause] for cause in causes_in(study)]
            panel.stackplot(line.rounds, layers, colors=colours, linewidth=0)
            mark_changes(panel, reading.changes_of(study, case), line.rounds[0], line.rounds[-1])
            panel.set_xmargin(0)
        else:
            say_empty(panel, "Not recorded")
    from_zero(grid[0][0])
    add_key(grid[0][0], cause_key(study) + change_key(study), own_figure=ax is None)
    return grid[0][0]


@styled
def plot_against_climate(
    results: Sources, ax: Axes | None = None, *, only: Only = None, column: str | None = None
) -> Axes:
    """`population`, `species`, `mean_body_size` and `carnivore_share` against the round's climate."""
    study = ecosystem_study(results, only, "rounds")
    if column is not None and column not in _RESPONSES:
        raise ConfigError(unknown("column", column, _RESPONSES))
    tables = study.once(reading.climate_responses)
    grid = panels_for([column] if column else list(_RESPONSES), ax, 2, 2.3, sharex=True)
    for panel, name in grid:
        for case in study.cases if tables else ():
            # A climate that few runs reach would say more about those runs than about the climate.
            enough = max(min(3, len(case.runs)), min(len(case.runs), reading.replicates_read(study)) / 4)
            rows = tables[name].query(f"case == {case.number} and n >= {enough}")
            panel.fill_between(
                rows["climate"], rows["low"], rows["high"], color=case.colour, alpha=0.13, lw=0
            )
            dot = case.marker if len(rows) < 3 else ""
            panel.plot(rows["climate"], rows["mean"], color=case.colour, linestyle=case.dash, marker=dot)
        label_axes(panel, CLIMATE, _RESPONSES[name])
        if name == "mean_body_size":
            panel.set_ylim(max(0.9, panel.get_ylim()[0]), max(1.1, min(6.1, panel.get_ylim()[1])))
        else:
            from_zero(panel)
    for panel, _ in grid[:-2]:
        panel.set_xlabel("")
    add_key(grid[0][0], case_key(study.cases), own_figure=ax is None)
    return grid[0][0]


@styled
def plot_species(followed: pd.DataFrame, ax: Axes | None = None) -> Axes:
    """Single species' populations, from what `Run.follow` gives: a panel each, or all together on `ax`."""
    if not {"round", "id", "population"} <= set(getattr(followed, "columns", ())) or followed.empty:
        raise ConfigError("this plot needs what Run.follow gives for one or more species")
    lives = list(followed.groupby("id", sort=False))
    together = ax is not None or len(lives) > _MOST_SPECIES_NAMED
    grid = (
        [one_panel(ax)]
        if together
        else [p for p, _ in panels_for(lives, None, 2, 1.1, sharex=True, sharey=True)]
    )
    key: Key = []
    for index, (number, rows) in enumerate(lives):
        panel, name = grid[0 if together else index], f"Species {number}"
        look: dict[str, Any] = {"color": colour_at(index), "linestyle": dash_at(index), "linewidth": 0.9}
        key.append((panel.step(rows["round"], rows["population"], where="post", **look)[0], name))
        label_axes(panel, "Round", ROUND_LABELS["population"], "" if together else name)
        plain_ticks(panel.yaxis, 4, whole=True)
    from_zero(grid[0])
    share_labels(grid, "Round", ROUND_LABELS["population"])
    add_key(grid[0], key if together and len(lives) <= _MOST_SPECIES_NAMED else [], own_figure=ax is None)
    return grid[0]


def rows_have_own_scales(study: Study) -> bool:
    """Whether one scale would flatten a whole row of `plot_curves`."""
    peaks, columns = study.summary.groupby("case")["max_population"].mean(), columns_for(study.cases)
    shown = peaks[[case.number for case in study.cases]].to_numpy()
    rows = [shown[start : start + columns].max() for start in range(0, len(shown), columns)]
    return bool(max(rows) > 3 * min(rows))


def causes_in(study: Study) -> list[str]:
    return [cause for cause in CAUSES if f"{cause}_share" in study.summary]


def cause_key(study: Study) -> Key:
    return [(Patch(color=CAUSE_COLOURS[cause]), cause.capitalize()) for cause in causes_in(study)]


def _timelines(study: Study, rounds: Window) -> dict[int, Timeline]:
    window = None if rounds is None else (int(rounds[0]), int(rounds[1]))
    timelines = study.once(reading.rounds_over_time, window)
    if window and not timelines:
        raise ConfigError(f"no round from {window[0]} to {window[1]} was recorded")
    return timelines


def _over_time(study: Study, ax: Axes | None, columns: Sequence[str], label: str, rounds: Window) -> Axes:
    """One column takes each case's colour, so on a caller's axes the cases can stand together."""
    timelines, together = _timelines(study, rounds), ax is not None and len(columns) == 1
    if ax is not None and together:
        grid = [(ax, case) for case in study.cases]
        label_axes(ax, "Round", label)
    else:
        grid = case_panels(study, ax, "Round", label)
    colours = dict(zip(columns, CONTRAST, strict=False))
    for panel, case in grid:
        own = colours if len(columns) > 1 else {columns[0]: case.colour}
        _draw_case(panel, study, case, timelines.get(case.number), own, case.dash if together else "-", 1)
    if "mean_body_size" not in columns:
        from_zero(grid[0][0])
    series: Key = [(Line2D([], [], color=colours[name]), ROUND_LABELS[name]) for name in columns]
    key = series if len(columns) > 1 else case_key(study.cases) if together else []
    add_key(grid[0][0], key + band_key(study, 1) + plans_key(study), own_figure=ax is None)
    return grid[0][0]


def _draw_case(
    ax: Axes,
    study: Study,
    case: Case,
    line: Timeline | None,
    colours: Mapping[str, str],
    dash: Any = "-",
    samples: int = 2,
) -> None:
    if line is None or all(np.isnan(line.values[name]).all() for name in colours):
        say_empty(ax, "No species" if line else "Not recorded")
        return
    mark_plans(ax, study, case, line.rounds[0], line.rounds[-1])
    if "climate" in colours:
        ax.axhline(0, color=GREY, linewidth=0.4)
    for name, colour in colours.items():
        draw_band(ax, line.rounds, line.values[name], colour, dash, samples)
