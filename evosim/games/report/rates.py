"""Rates with intervals: which of them stand out, and their tables and figures.

A frame of rates has a `case` column, a column that names each rate, and `mean`, `low` and `high`.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import betainc

from evosim.analysis.intervals import LEVEL, wilson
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
#: The cards that a figure or a table has room for.
MOST_CARDS = 24
#: With fewer seats than this on either side, no edge is called clear.
FEWEST_SEATS = 30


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
edge_cell = partial(Rate("edge", "Edge").cell_of, signed=True, ends="edge_")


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


def by_support(rates: pd.DataFrame, group: str = "case") -> pd.DataFrame:
    """Add `sure`, the end of the edge's interval that is nearer 0, and put doubtful edges in the middle."""
    up = rates["edge"] > 0
    rates = rates.assign(sure=rates["edge_low"].where(up, -rates["edge_high"]).fillna(-np.inf))
    order = rates.assign(up=up, rank=rates["sure"].where(up, -rates["sure"]))
    return rates.loc[order.sort_values([group, "up", "rank"], ascending=[True, False, False]).index]


def against_others(used: pd.DataFrame, seats: pd.DataFrame, alike: str) -> pd.DataFrame:
    """For each case and `card`: its users' win rate, and its `edge` over the `others`, the seats without it.

    Both frames have `rows` and `win_share` for each case and kind of seat (`alike`). Like meets like, with
    Mantel and Haenszel's weights and Newcombe's interval, so a card that a kind always uses has no edge.
    """
    whole = seats.groupby(["case", alike], as_index=False)[["rows", "win_share"]].sum()
    both = used.merge(whole, on=["case", alike], suffixes=("", "_all"))
    users, others = both["rows"].astype(float), (both["rows_all"] - both["rows"]).astype(float)
    weight, rest = users * others / (users + others), others.where(others > 0)
    both = both.assign(
        weight=weight,
        own=weight * both["win_share"] / users,
        theirs=weight * (both["win_share_all"] - both["win_share"]) / rest,
        own_spread=weight**2 / users,
        their_spread=weight**2 / rest,
    )
    sums = both.drop(columns=alike).groupby(["case", "card"], as_index=False).sum()
    weight = sums["weight"].where(sums["weight"] > 0)
    own, theirs = (sums[side].div(weight).clip(0, 1) for side in ("own", "theirs"))
    counts = [weight**2 / sums[side] for side in ("own_spread", "their_spread")]
    # Rivals share one win, which widens a gap between them: one seat's worth of each game tells nothing.
    even = sums["case"].map(whole.groupby("case")["win_share"].sum() / whole.groupby("case")["rows"].sum())

    def interval(level: Any) -> tuple[Any, Any]:
        (own_low, own_high), (low, high) = (
            wilson(rate * count * (1 - even), count * (1 - even), level)
            for rate, count in zip((own, theirs), counts, strict=True)
        )
        below, above = np.hypot(own - own_low, high - theirs), np.hypot(own_high - own, theirs - low)
        return own - theirs - below, own - theirs + above

    low, high = interval(LEVEL)
    strict_low, strict_high = interval(1 - (1 - LEVEL) / max(1, sums["card"].nunique()))
    clear = ((strict_low > 0) | (strict_high < 0)) & (np.minimum(*counts).round() >= FEWEST_SEATS)
    rates = with_rate(sums, "win_share", "rows")
    return by_support(
        rates.assign(others=theirs, edge=own - theirs, edge_low=low, edge_high=high, clear=clear)
    )


def extremes(rates: pd.DataFrame, count: int = MOST_CARDS) -> pd.DataFrame:
    """The rows of one case if they fit, or else those with the surest edges, up and down."""
    surest = rates.sort_values("sure", ascending=False, kind="stable")
    turns = surest.groupby(surest["edge"] > 0).cumcount().sort_values(kind="stable")
    return rates[rates.index.isin(turns.index[:count])]


def clear_edges(rates: pd.DataFrame) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The rows whose edge is clearly above 0, and those clearly below, the surest first."""
    rows = rates[rates["clear"]].sort_values("sure", ascending=False, kind="stable").to_dict("records")
    return [row for row in rows if row["edge"] > 0], [row for row in rows if row["edge"] < 0]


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
