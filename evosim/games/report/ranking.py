"""Which rates stand out, and the strongest and the weakest of many cards by what their intervals support."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betainc

from evosim.analysis.intervals import LEVEL, wilson
from evosim.games.report.rates import Rate, with_rate

#: The cards that a figure or a table has room for.
MOST_CARDS = 24
#: With fewer seats than this on either side, no edge is called clear.
FEWEST_SEATS = 30

edge_cell = partial(Rate("edge", "Edge").cell_of, signed=True, ends="edge_")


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


def against_chance(rates: pd.DataFrame, wins: str) -> pd.DataFrame:
    """Add each rate's `edge` over a known `usual` one, and whether it is `clear` among its case's."""
    usual = rates["usual"]
    among = rates.groupby("case")["rows"].transform("size")
    clear = stands_out(rates[wins], rates["rows"], usual, among)
    low, high = rates["low"] - usual, rates["high"] - usual
    return by_support(rates.assign(edge=rates["mean"] - usual, edge_low=low, edge_high=high, clear=clear))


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
