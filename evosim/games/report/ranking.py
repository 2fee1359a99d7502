"""The strongest and the weakest of many cards, by their edge over a usual rate of winning."""

from __future__ import annotations

import pandas as pd

from evosim.games.report.rates import RATE, luck, stands_out
from evosim.report.parts import Cell

#: The cards that a figure or a table has room for.
MOST_CARDS = 24


def ranked(rates: pd.DataFrame, wins: str) -> pd.DataFrame:
    """Add each rate's `edge` over `usual`, whether it is `clear` among its case's, and sort by the edge.

    `sure` is higher the less likely the edge is to be luck, and picks out the cards to show.
    """
    rates = rates.assign(edge=rates["mean"] - rates["usual"], clear=False)
    low, high = rates["low"] - rates["usual"], rates["high"] - rates["usual"]
    rates = rates.assign(edge_low=low, edge_high=high, sure=-luck(rates[wins], rates["rows"], rates["usual"]))
    for _, rows in rates.groupby("case"):
        rates.loc[rows.index, "clear"] = stands_out(rows[wins], rows["rows"], rows["usual"], len(rows))
    return rates.sort_values(["case", "edge"], ascending=[True, False], kind="stable")


def extremes(rates: pd.DataFrame, count: int = MOST_CARDS) -> pd.DataFrame:
    """The rows of one case if they fit, or else those with the surest edges, up and down."""
    surest = rates.sort_values("sure", ascending=False, kind="stable")
    turns = surest.groupby(surest["edge"] > 0).cumcount().sort_values(kind="stable")
    return rates[rates.index.isin(turns.index[:count])]


def edge_cell(row: dict) -> Cell:
    interval = RATE.interval(row["edge_low"], row["edge_high"], signed=True)
    return Cell(RATE.show(row["edge"], signed=True), interval, row["clear"])
