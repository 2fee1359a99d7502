"""What the ecosystem's figures share: a panel for each case, bands, and dots for each case."""

from __future__ import annotations

import math
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.config.errors import ConfigError
from evosim.ecosystem.report.reading import has_table
from evosim.ecosystem.report.terrains import with_landscape
from evosim.report.colours import GREY
from evosim.report.study import Case, Sources, Study, as_study
from evosim.report.style import cap, label_axes, name_rows, panels, plain_ticks
from evosim.report.words import quoted, spaced, wrapped

T = TypeVar("T")
#: A scenario's name, or values of `scenario` and swept keys.
Only = str | Mapping[str, Any] | None
Key = list[tuple[Artist, str]]

SAMPLE_RUNS = 2
KEEP_ABUNDANCES = "record.tables: [all, abundances]"
_MOST_BANDS = 4


def ecosystem_study(results: Sources, only: Only, *tables: str) -> Study:
    """What a plot function was given, once it is known to hold these tables."""
    study = as_study(results, *tables)
    if study.model != "ecosystem":
        raise ConfigError(f"this plot is for the ecosystem, and these runs are of {study.model}")
    if study.summary.empty:
        raise ConfigError("no run has finished, so there is nothing to plot")
    for table in tables:
        if table not in study.tables:
            needs = {
                "introduced": "introductions and ",
                "energy": "`energy: conserved` and ",
                **dict.fromkeys(("patches", "occupancy"), "a `landscape` and "),
            } | dict.fromkeys(("lineages", "combinations"), "descent and ")
            raise ConfigError(
                f"this plot needs the {table} table, which takes {needs.get(table, '')}record.tables to "
                "include it" + f", as in `{KEEP_ABUNDANCES}`" * (table == "abundances")
            )
    return study if only is None else study.only(only)


def landscape_study(results: Sources, only: Only, *tables: str) -> Study:
    """The same, showing just the cases that have a landscape and these tables."""
    study = ecosystem_study(results, only, *tables)
    cases = [case for case in with_landscape(study) if all(has_table(study, case, name) for name in tables)]
    if not cases:
        raise ConfigError(f"this plot needs runs with a `landscape`, and their {tables[0]} table")
    if len(cases) < len(study.cases):
        study = study.once(Study.showing, tuple(case.number for case in cases))
    return study


def columns_for(cases: Sequence[Case]) -> int:
    """A row for each scenario of a sweep, if that fits."""
    scenarios = len({case.scenario for case in cases})
    if 1 < scenarios < len(cases) and len(cases) % scenarios == 0 and len(cases) // scenarios <= 5:
        return len(cases) // scenarios
    return math.ceil(
        len(cases) / math.ceil(len(cases) / (4 if len(cases) in (7, 8) or len(cases) > 9 else 3))
    )


def title_of(study: Study, case: Case, columns: int) -> str:
    """Nothing if there is only one."""
    if len(study.scenarios) * study.points == 1:
        return ""
    width = 84 // columns
    crowded = study.axes and any(len(other.label) > width for other in study.cases)
    return wrapped(case.label.replace(", ", ",\n") if crowded else case.label, width)


def in_case(study: Study, case: Case) -> str:
    """Words that say which case a sentence is about, with a leading space; none if there is only one."""
    return f" in {quoted(case.label)}" if len(study.cases) > 1 else ""


def panels_for(
    items: Sequence[T], ax: Axes | None, columns: int, height: float, **sharing: Any
) -> list[tuple[Axes, T]]:
    """A new panel for each item, or the caller's axes for the first."""
    if ax is not None:
        return [(ax, items[0])]
    _, grid = panels(len(items), columns, max(height, 2.2) if len(items) == 1 else height, **sharing)
    return list(zip(grid, items, strict=True))


def case_panels(
    study: Study, ax: Axes | None, x: str, y: str, cases: Sequence[Case] | None = None
) -> list[tuple[Axes, Case]]:
    """A titled panel for each case, on the same scales."""
    cases = cases or study.cases
    columns = columns_for(cases)
    grid = panels_for(cases, ax, columns, 1.45 if len(cases) > columns else 1.9, sharex=True, sharey=True)
    for panel, case in grid:
        label_axes(panel, x, y, title_of(study, case, columns), ticks=5 if columns < 3 else 3)
    share_labels([panel for panel, _ in grid], x, y)
    return grid


def share_labels(grid: Sequence[Any], x: str, y: str) -> None:
    """Name the axes once for the whole figure."""
    if len(grid) > 1:
        for panel in grid:
            panel.set(xlabel="", ylabel="")
        grid[0].figure.supxlabel(x)
        grid[0].figure.supylabel(y)


def mean_of(runs: np.ndarray) -> np.ndarray:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanmean(runs, axis=0)


def draw_band(
    ax: Axes, rounds: np.ndarray, runs: np.ndarray, colour: str, dash: Any = "-", samples: int = SAMPLE_RUNS
) -> None:
    """The mean of [run, point], the middle 80% of the runs, and the first few of them."""
    if len(runs) > 1:
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            low, high = (np.nanquantile if np.isnan(runs).any() else np.quantile)(runs, [0.1, 0.9], axis=0)
        ax.fill_between(rounds, low, high, color=colour, alpha=0.17, linewidth=0, label="_middle 80% of runs")
        for run in runs[:samples]:
            ax.plot(rounds, run, color=colour, linewidth=0.4, alpha=0.65, label="_sample run")
    lone = "o" if np.isfinite(mean := mean_of(runs)).sum() == 1 else ""
    ax.plot(rounds, mean, color=colour, linestyle=dash, linewidth=1.3 if len(runs) > 1 else 0.9, marker=lone)
    ax.set_xmargin(0)


def draw_estimate(ax: Axes, x: Any, table: pd.DataFrame, colour: str, dash: Any = "-") -> None:
    """A curve through `mean`, in a band from `low` to `high`."""
    ax.fill_between(x, table["low"], table["high"], color=colour, alpha=0.17, linewidth=0)
    ax.plot(x, table["mean"], color=colour, linestyle=dash, marker="o" if len(table) == 1 else "")


def why_empty(study: Study, case: Case, table: str, otherwise: str) -> str:
    return otherwise if has_table(study, case, table) else "Not recorded"


def band_key(study: Study, samples: int = SAMPLE_RUNS) -> Key:
    if study.replicates == 1:
        return []
    return [
        (Line2D([], [], color=GREY), "Mean"),
        (Patch(color=GREY, alpha=0.2, linewidth=0), "Middle 80% of runs"),
        (Line2D([], [], color=GREY, linewidth=0.4), "Sample runs" if samples > 1 else "Sample run"),
    ]


def case_key(cases: Sequence[Case], dots: bool = False) -> Key:
    looks: list[dict[str, Any]] = [{"marker": c.marker} if dots else {"linestyle": c.dash} for c in cases]
    key: Key = [
        (Line2D([], [], color=c.colour, **look), c.label) for c, look in zip(cases, looks, strict=True)
    ]
    return key if len(cases) > 1 else []


def draw_together(ax: Axes, study: Study, case: Case, rounds: np.ndarray, runs: np.ndarray) -> None:
    """One of several cases in one panel. The bands of many would hide their means."""
    shown = runs if len(study.cases) <= _MOST_BANDS else mean_of(runs)[None]
    draw_band(ax, rounds, shown, case.colour, case.dash, samples=1)


def together_key(study: Study) -> Key:
    return case_key(study.cases) + (band_key(study, 1) if len(study.cases) <= _MOST_BANDS else [])


def dots_height(rows: int, cases: int) -> float:
    return 0.3 + rows * max(0.16, min(0.4, 0.045 * cases + 0.05))


def draw_case_dots(
    ax: Axes,
    cases: Sequence[Case],
    table: pd.DataFrame,
    row: str,
    names: Sequence[str],
    columns: Sequence[str] = ("mean", "low", "high"),
    factor: float = 1.0,
) -> None:
    """A row for each of `names` in the column `row`, and in it a dot and an interval for each case."""
    for index, case in enumerate(cases):
        own = table[table["case"] == case.number].set_index(row).reindex(names)
        centre, low, high = own[list(columns)].to_numpy(float).T * factor
        y = np.arange(len(names)) + 0.8 * ((index + 0.5) / len(cases) - 0.5)
        ax.hlines(y, low, high, color=case.colour, linewidth=0.9)
        if len(case.runs) < 5:
            cap(ax, y, low, high, case.colour)
        size = 4.2 if len(cases) < 4 else 3.6
        ax.plot(
            centre,
            y,
            case.marker,
            color=case.colour,
            markersize=size,
            markeredgewidth=0,
            clip_on=False,
            in_layout=False,
        )
    stripes = [(place - 0.5, place + 0.5) for place in range(0, len(names), 2)]
    for stripe in stripes:
        ax.axhspan(*stripe, color="#F4F4F4", linewidth=0, zorder=0)
    ax.grid(axis="x")
    name_rows(ax, [spaced(name) if row in ("trait", "group") else name for name in names], 48)
    plain_ticks(ax.xaxis, 6 if ax.get_xscale() == "log" else 4)
