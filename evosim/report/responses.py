"""A summary measure against a swept setting."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evosim.analysis.intervals import numbers
from evosim.config.errors import ConfigError, unknown
from evosim.report.colours import ramp
from evosim.report.estimates import means
from evosim.report.study import MOST_CASES, Sources, Study, as_study
from evosim.report.style import key_for, label_axes, legend, name_columns, one_panel, panels, styled
from evosim.report.words import Measure, as_measure, setting_text, wrapped

_MOST_SPLITS, _MOST_DOTS, _BINS = 6, 1000, 8


@dataclass(frozen=True)
class Flag:
    """Values of the `case` column to mark with a cross, and why, such as "not settled"."""

    cases: Collection[int]
    meaning: str


def cross(size: float = 6, width: float = 1) -> dict[str, Any]:
    """How a flagged case is drawn."""
    return {"marker": "x", "linestyle": "none", "markersize": size, "markeredgewidth": width}


@dataclass(frozen=True)
class _Curve:
    name: str
    colour: str
    dash: Any
    #: The column and value that pick its rows.
    column: str
    value: Any

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        return table[table[self.column].map(setting_text) == setting_text(self.value)]


@styled
def plot_response(
    results: Sources,
    measure: str | Measure,
    axis: str | None = None,
    ax: Axes | None = None,
    *,
    flag: Flag | None = None,
) -> Axes:
    """A summary column against a swept key (by default the first), with 95% intervals."""
    study = as_study(results)
    key, panel = swept_key(study, axis), one_panel(ax)
    _draw(panel, study, as_measure(measure), key, flag)
    key_for(panel, *_key(study, key, flag), own_figure=ax is None)
    return panel


def response_curves(
    study: Study, measures: Sequence[Measure], keys: Sequence[str], flag: Flag | None
) -> Figure:
    """A panel for each measure and key. Several keys make a column each."""
    if len(keys) == 1:
        figure, grid = panels(len(measures), 3, 2.1 if is_numeric(study.summary[keys[0]]) else 2.8)
    else:
        figure, grid = panels(len(measures) * len(keys), len(keys), 1.6, sharex="col", sharey="row")
    for ax, (measure, key) in zip(grid, ((m, k) for m in measures for k in keys), strict=True):
        _draw(ax, study, measure, key, flag, narrow=len(keys) > 3)
        if len(keys) > 1:
            ax.label_outer()
    legend(figure, *_key(study, keys[0], flag))
    return figure


def swept_key(study: Study, key: str | None, position: int = 0) -> str:
    if len(study.axes) <= position:
        raise ConfigError(f"this plot needs {'two swept keys' if position else 'a sweep'}")
    if key is not None and key not in study.axes:
        raise ConfigError(unknown("swept key", key, study.axes))
    return key or study.axes[position]


def split_axis(study: Study, key: str) -> str | None:
    """The other axis of a two-axis grid, if each of its values can have a curve."""
    if study.sampled or len(study.axes) != 2 or len(study.scenarios) > 1:
        return None
    other = 1 - study.axes.index(key)
    return study.axes[other] if study.grid_sizes[other] <= _MOST_SPLITS else None


def is_numeric(values: pd.Series) -> bool:
    return bool(values.dtype.kind in "if" and values.notna().all())


def axis_values(study: Study, key: str) -> list[Any]:
    """Numbers from the lowest, and anything else in the config's order."""
    values = study.summary.sort_values("point")[key].drop_duplicates()
    return list(values.sort_values() if is_numeric(values) else values)


def _curves(study: Study, key: str) -> Iterator[_Curve]:
    if split := split_axis(study, key):
        values = axis_values(study, split)
        for value, colour in zip(values, ramp(len(values)), strict=True):
            yield _Curve(study.label({split: value}), colour, "-", split, value)
    else:
        for name in study.scenarios[:MOST_CASES]:
            yield _Curve(name, study.colour(name), study.dash(name), "scenario", name)


def _key(study: Study, key: str, flag: Flag | None) -> tuple[list[Line2D], list[str]]:
    curves = list(_curves(study, key))
    named = [(Line2D([], [], color=c.colour, linestyle=c.dash), c.name) for c in curves if len(curves) > 1]
    if flag and len(flag.cases):
        named.append((Line2D([], [], color="black", **cross()), flag.meaning))
    return [handle for handle, _ in named], [name for _, name in named]


def _draw(
    ax: Axes, study: Study, measure: Measure, key: str, flag: Flag | None, narrow: bool = False
) -> None:
    flagged = study.summary[study.summary["case"].isin(flag.cases if flag else [])]
    if _is_logarithmic(study, key):
        ax.set_xscale("log")
    (_draw_samples if study.sampled else _draw_grid)(ax, study, measure, key, flagged)
    name = wrapped(key.replace(".", ". "), 16 if narrow else 30).replace(". ", ".")
    label_axes(
        ax, name, measure.label.replace(" (", "\n(") if narrow else measure.label, ticks=2 if narrow else 5
    )
    if not is_numeric(study.summary[key]):
        name_columns(ax, [setting_text(value) for value in axis_values(study, key)])


def _is_logarithmic(study: Study, key: str) -> bool:
    """As sampled, or a grid whose values would crowd at the low end."""
    if study.sampled or not is_numeric(study.summary[key]):
        return bool(study.sources[0].manifest.axes[study.axes.index(key)].log)
    values = np.array(axis_values(study, key), float)
    return bool(len(values) > 2 and values[0] > 0 and np.diff(values).max() > 8 * np.diff(values).min())


def _places(study: Study, key: str, rows: pd.DataFrame) -> np.ndarray:
    if is_numeric(study.summary[key]):
        return rows[key].to_numpy(float)
    names = [setting_text(value) for value in axis_values(study, key)]
    return np.array([names.index(setting_text(value)) for value in rows[key]], float)


def _draw_grid(ax: Axes, study: Study, measure: Measure, key: str, flagged: pd.DataFrame) -> None:
    curves = list(_curves(study, key))
    table = means(study, measure, [curves[0].column, key])
    for index, curve in enumerate(curves):
        rows = curve.rows(table)
        order = np.argsort(x := _places(study, key, rows))
        x, (mean, low, high) = x[order], rows[["mean", "low", "high"]].to_numpy()[order].T * measure.factor
        low, high = np.clip([low, high], *np.multiply(measure.limits, measure.factor))
        marked = np.isin(x, _places(study, key, curve.rows(flagged).drop_duplicates(key)))
        if is_numeric(study.summary[key]) and len(x) > 1:
            ax.fill_between(x, low, high, color=curve.colour, alpha=0.18, linewidth=0)
            ax.plot(x, mean, color=curve.colour, linestyle=curve.dash)
        else:
            x = x + (0 if is_numeric(study.summary[key]) else 0.6 * ((index + 0.5) / len(curves) - 0.5))
            ax.vlines(x, low, high, color=curve.colour)
        ax.plot(x[~marked], mean[~marked], "o", color=curve.colour, markersize=3 if len(x) < 30 else 1)
        ax.plot(x[marked], mean[marked], color=curve.colour, **cross())


def _draw_samples(ax: Axes, study: Study, measure: Measure, key: str, flagged: pd.DataFrame) -> None:
    runs = study.summary.assign(_value=numbers(study.summary, measure.column) * measure.factor)
    if study.design == "sensitivity":
        # The later blocks repeat these values.
        runs = runs[runs["point"] < 2 * study.sources[0].manifest.samples]
    points = runs.groupby("case").agg({"scenario": "first", key: "first", "_value": "mean"})
    curves = list(_curves(study, key))
    for curve in curves:
        rows = curve.rows(points).dropna(subset="_value")
        x, y = _places(study, key, rows), rows["_value"].to_numpy()
        dots = np.arange(len(x)) < _MOST_DOTS // len(curves)
        marked = dots & rows.index.isin(flagged["case"])
        look: dict[str, Any] = {"color": curve.colour, "alpha": 0.3, "rasterized": True}
        ax.plot(x[dots & ~marked], y[dots & ~marked], "o", markersize=2.2, markeredgewidth=0, **look)
        ax.plot(x[marked], y[marked], color=curve.colour, **cross(3.5, 0.6))
        if len(x) >= 6:
            bins = np.array_split(np.argsort(x), min(_BINS, len(x) // 3))
            colour = curve.colour if len(curves) > 1 else "#D55E00"
            ax.plot([np.median(x[b]) for b in bins], [y[b].mean() for b in bins], color=colour, ls=curve.dash)
