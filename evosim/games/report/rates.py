"""Counts from the games' tables, and rates with intervals as tables and figures.

A frame of rates has a `case` column, a column that names each rate, and `mean`, `low` and `high`.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import betainc

from evosim.analysis.intervals import LEVEL, wilson
from evosim.report.cases import by_case, labelled
from evosim.report.charts import By, Chart, rows_height
from evosim.report.colours import GREY
from evosim.report.parts import Cell, Picture, Table
from evosim.report.study import Case, Study
from evosim.report.style import plain_ticks, styled
from evosim.report.words import MISSING, Measure

#: A table with more columns than this has no room for intervals.
_MOST_INTERVALS = 7


class _Rate(Measure):
    """To a tenth of a point, so that large and small rates line up."""

    def show(self, value: float, signed: bool = False) -> str:
        return MISSING if np.isnan(value) else _tenths(value, signed) + (" pp" if signed else "%")

    def interval(self, low: float, high: float, signed: bool = False) -> str:
        return "" if np.isnan(low) else f"{_tenths(low, signed)} to {_tenths(high, signed)}"


def _tenths(share: float, signed: bool) -> str:
    return format(100 * share, "+z.1f" if signed else "z.1f").replace("-", "−")


RATE = _Rate("mean", "Rate", percent=True)


def totals(
    study: Study,
    table: str,
    by: Sequence[str],
    sums: Sequence[str] = (),
    *,
    derive: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
    reads: Sequence[str] | None = None,
) -> pd.DataFrame:
    """`case`, `by`, the number of `rows` and the `sums`, over the shown cases, read a piece at a time.

    `derive` may filter each piece or add columns to it; `reads` then names the stored columns that it needs.
    """
    keys, runs = ["case", *by], np.concatenate([case.runs for case in study.cases])
    total = None
    for piece in study.pieces(table, ["case", *([*by, *sums] if reads is None else reads)], runs):
        rows = (derive(piece) if derive else piece).assign(rows=1)
        part = rows.groupby(keys, dropna=False, observed=True)[["rows", *sums]].sum().reset_index()
        total = pd.concat([total, part]).groupby(keys, dropna=False, observed=True).sum().reset_index()
    return pd.DataFrame(columns=[*keys, "rows", *sums], dtype=float) if total is None else total


def with_rate(counts: pd.DataFrame, successes: str, trials: str) -> pd.DataFrame:
    """Add `mean`, and Wilson's interval as `low` and `high`."""
    hits, tries = (counts[column].to_numpy(float) for column in (successes, trials))
    # Shares of a win can add up to a hair over the number of games.
    hits = np.minimum(hits, tries)
    low, high = wilson(hits, tries)
    return counts.assign(mean=hits / np.where(tries > 0, tries, np.nan), low=low, high=high)


def luck(successes: Any, trials: Any, expected: Any) -> Any:
    """The chance of a count at least this far out on its side, if the true rate is `expected`.

    The exact binomial tail, since a normal one finds too much in a card that was used three times.
    """
    tries, rate = np.asarray(trials, float), np.clip(np.asarray(expected, float), 0, 1)
    hits = np.minimum(np.asarray(successes, float), tries)
    with np.errstate(invalid="ignore"):
        above = np.where(hits > 0, betainc(hits, tries - hits + 1, rate), 1)
        below = np.where(hits < tries, betainc(tries - hits, hits + 1, 1 - rate), 1)
    return np.minimum(above, below)


def stands_out(successes: Any, trials: Any, expected: Any, among: Any) -> Any:
    """Whether each rate differs from `expected` by more than the luckiest of `among` such rates would."""
    return luck(successes, trials, expected) < (1 - LEVEL) / 2 / np.maximum(1, np.asarray(among))


def of_case(frame: pd.DataFrame, case: Case) -> pd.DataFrame:
    return frame[frame["case"] == case.number]


def rate_text(row: Mapping[str, Any]) -> str:
    """`31.0% (27.9 to 34.3)`."""
    return RATE.estimate(row["mean"], row["low"], row["high"])


def range_text(rates: pd.DataFrame) -> str:
    """`22.0% to 27.5%`, for rates that can't be told apart."""
    return " to ".join(dict.fromkeys(map(RATE.show, (rates["mean"].min(), rates["mean"].max()))))


def rate_cell(row: Mapping[str, Any]) -> Cell:
    """Bold if the row is marked `clear`."""
    return Cell(RATE.show(row["mean"]), RATE.interval(row["low"], row["high"]), bool(row.get("clear")))


def case_cell(study: Study, case: Case) -> Cell:
    return Cell(case.label, colour=case.colour if len(study.cases) > 1 else None)


def rates_table(
    study: Study,
    title: str,
    rates: pd.DataFrame,
    name: str,
    caption: str = "",
    cell: Callable[[Mapping[str, Any]], Cell] = rate_cell,
) -> Table:
    """A row for each case that has rates, and a column for each value of `name`."""
    names, rows = list(dict.fromkeys(rates[name])), []
    if len(names) > _MOST_INTERVALS:
        rates = rates.assign(low=np.nan)
    for case in study.cases:
        if cells := {row[name]: cell(row) for row in of_case(rates, case).to_dict("records")}:
            rows.append([case_cell(study, case), *(cells.get(key, Cell(MISSING)) for key in names)])
    return Table(title, [study.case_heading, *map(str, names)], rows, caption)


def in_percent(study: Study, rates: pd.DataFrame, labels: Sequence[str], **shares: str) -> pd.DataFrame:
    """A figure's frame: the case and `labels`, and under each keyword, the percentage of that column."""
    percentages = {name: 100 * rates[column] for name, column in shares.items()}
    return labelled(study, rates[["case", *labels]].assign(**percentages))


def case_panels(study: Study, frame: pd.DataFrame) -> By:
    """A panel for each case that has rows."""
    return by_case(study, [case for case in study.cases if len(of_case(frame, case))])


@styled
def draw_rates(
    frame: pd.DataFrame,
    value: str,
    rows: str,
    label: str,
    panels: By | None = None,
    spell: Callable[[Any], str] = str,
) -> Axes:
    """A row of `value`, `low` and `high` for each name in `rows`. A line marks `by_chance`, or else 0."""
    names = [tuple(part[rows]) for part in (panels.split(frame) if panels else [frame])]
    chart = Chart(
        frame,
        panels=panels if panels and any(panels.names) else None,
        x=label,
        share="xy" if len(set(names)) == 1 else "x",
        columns=4 if len(names) > 6 else 3,
        height=0.3 + rows_height(max(map(len, names))),
    )
    chart.intervals(value, rows, spell=spell)
    for facet in chart:
        line = facet.rows["by_chance"].mean() if "by_chance" in frame else 0
        facet.ax.axvline(line, color=GREY, linewidth=0.6, zorder=1)
        plain_ticks(facet.ax.xaxis, 5 if len(names) > 1 else 8)
    return chart.finish()


def rates_picture(
    study: Study, name: str, title: str, caption: str, rates: pd.DataFrame, by: str, label: str
) -> Picture:
    """The games won, or ended, for each value of `by`. Rates that have an `even` share get it as a line."""
    even = {"by_chance": "even"} if "even" in rates else {}
    frame = in_percent(study, rates, [by], percent_of_games="mean", low="low", high="high", **even)
    panels, spell = case_panels(study, frame), "Seat {}".format if by == "seat" else str
    return Picture(
        name, title, caption, partial(draw_rates, frame, "percent_of_games", by, label, panels, spell)
    )
