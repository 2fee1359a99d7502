"""Statistics of a landscape, each for one run."""

from __future__ import annotations

import numpy as np
import pandas as pd

#: The rows must account for this much of the variance between the patches' climates.
_ALONG_THE_ROWS = 0.8


def species_area(held: np.ndarray, species: np.ndarray, patches: int, areas: np.ndarray) -> np.ndarray:
    """The species expected in so many of the patches, chosen at random, if `species` hold `held` each."""
    from scipy.special import gammaln

    free, areas = patches - np.asarray(held)[:, None], np.asarray(areas)[None, :]
    can_miss = free >= areas
    ways = gammaln(free + 1) - gammaln(np.where(can_miss, free - areas, 0) + 1)
    missed = np.exp(np.where(can_miss, ways - gammaln(patches + 1) + gammaln(patches - areas + 1), -np.inf))
    return np.asarray(species @ (1 - missed))


def slope_by_row(shift: np.ndarray) -> float:
    """How much warmer each row of a map is than the one above; 0 unless that is most of its pattern."""
    known = ~np.isnan(shift)
    rows, values = np.nonzero(known)[0], shift[known]
    if not np.ptp(rows) or not np.ptp(values) or np.corrcoef(rows, values)[0, 1] ** 2 < _ALONG_THE_ROWS:
        return 0.0
    return float(np.polyfit(rows, values, 1)[0])


def range_shift(ranges: pd.DataFrame, rounds: np.ndarray) -> np.ndarray:
    """The rows that species have moved by each of these rounds, since the first.

    Each step is the mean move of the species alive at both its ends, weighted by population, so one species
    taking another's place is no move. After a step that no species survives there is no value.
    """
    rows = ranges[ranges["round"].isin(rounds)].sort_values(["id", "round"])
    ids, row, heads = (rows[name].to_numpy() for name in ("id", "mean_row", "population"))
    later = np.flatnonzero(ids[1:] == ids[:-1]) + 1
    step, weights = np.searchsorted(rounds, rows["round"].to_numpy()[later]), heads[later] + heads[later - 1]
    moved, weight = (
        np.bincount(step, values, len(rounds))
        for values in (weights * (row[later] - row[later - 1]), weights)
    )
    with np.errstate(invalid="ignore"):
        return np.append(0.0, np.cumsum(moved[1:] / weight[1:]))
