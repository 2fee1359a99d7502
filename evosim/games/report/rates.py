"""Rates with intervals as tables and figures.

A frame of rates has a `case` column, a column that names each rate, and `mean`, `low` and `high`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import wilson
from evosim.games.report.cases import of_case
from evosim.report.cases import by_case, labelled
from evosim.report.charts import By, Chart, rows_height
from evosim.report.colours import GREY
from evosim.report.parts import Cell, Picture, Table
from evosim.report.study import Study
from evosim.report.style import plain_ticks, styled
from evosim.report.words import MISSING, Measure

#: A table with more columns than this has no room for intervals.
_MOST_INTERVALS = 7


class Rate(Measure):
    """A column of shares, shown to a tenth of a point, so that large and small rates line up."""

    def show(self, value: float, signed: bool = False) -> str:
        return MISSING if np.isnan(value) else _tenths(value, signed) + (" pp" if signed else "%")

    def interval(self, low: float, high: float, signed: bool = False) -> str:
        return "" if np.isnan(low) else f"{_tenths(low, signed)} to {_tenths(high, signed)}"

    def cell_of(self, row: Mapping[str, Any], signed: bool = False, ends: str = "") -> Cell:
        """Bold if the row is marked `clear`. `ends` is a prefix of the columns `low` and `high`."""
        interval = self.interval(row[f"{ends}low"], row[f"{ends}high"], signed)
        return Cell(self.show(row[self.column], signed), interval, bool(row.get("clear")))

    def text(self, row: Mapping[str, Any]) -> str:
        """`31.0% (27.9 to 34.3)`."""
        return self.estimate(row[self.column], row["low"], row["high"])

    def span(self, rows: pd.DataFrame) -> str:
        """`22.0% to 27.5%`, for rates that can't be told apart."""
        return " to ".join(dict.fromkeys(map(self.show, rows[self.column].agg(["min", "max"]))))


def _tenths(share: float, signed: bool) -> str:
    return format(100 * share, "+z.1f" if signed else "z.1f").replace("-", "−")


RATE = Rate("mean", "Rate", percent=True)


def with_rate(counts: pd.DataFrame, successes: str, trials: str) -> pd.DataFrame:
    """Add `mean`, and Wilson's interval as `low` and `high`."""
    hits, tries = (counts[column].to_numpy(float) for column in (successes, trials))
    # Shares of a win can add up to a hair over the number of games.
    hits = np.minimum(hits, tries)
    low, high = wilson(hits, tries)
    return counts.assign(mean=hits / np.where(tries > 0, tries, np.nan), low=low, high=high)


def rates_table(
    study: Study, title: str, rates: pd.DataFrame, name: str, caption: str = "", signed: bool = False
) -> Table:
    """A row for each case that has rates, and a column for each value of `name`."""
    names, rows = list(dict.fromkeys(rates[name])), []
    if len(names) > _MOST_INTERVALS:
        rates = rates.assign(low=np.nan)
    for case in study.cases:
        if cells := {row[name]: RATE.cell_of(row, signed) for row in of_case(rates, case).to_dict("records")}:
            rows.append([case.cell, *(cells.get(key, Cell(MISSING)) for key in names)])
    return Table(title, [study.case_heading, *map(str, names)], rows, caption)


def in_percent(study: Study, rates: pd.DataFrame, labels: Sequence[str], **shares: str) -> pd.DataFrame:
    """A figure's frame: the case and `labels`, and under each keyword, the percentage of that column."""
    percentages = {name: 100 * rates[column] for name, column in shares.items()}
    return labelled(study, rates[["case", *labels]].assign(**percentages))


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
    panels = by_case(study, [case for case in study.cases if len(of_case(frame, case))])
    spell = "Seat {}".format if by == "seat" else str
    draw = partial(draw_rates, frame, "percent_of_games", by, label, panels, spell)
    return Picture(name, title, caption, draw)
