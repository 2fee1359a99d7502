"""Statistics of one run's community: its abundances, its turnover, and its spread over a landscape."""

import numpy as np
import pandas as pd

#: Neighbouring pairs of rounds say much the same, so a lag is measured on this many at most.
MOST_PAIRS = 48
_LAGS = 20
_GOLDEN = (5**0.5 - 1) / 2
#: Every population up to 100, and then twenty to a power of ten.
_POPULATIONS = np.append(np.arange(1, 100), np.round(10 ** np.arange(2, 15, 0.05))).astype(np.int64)
#: The rows must account for this much of the variance between the patches' climates.
_ALONG_THE_ROWS = 0.8


def rank_abundance(abundances: pd.DataFrame, rounds: np.ndarray) -> pd.DataFrame:
    """`population` from 1 up, and `rank`: the species that have at least as many, averaged over `rounds`.

    That is the rank of the last of them. `abundances` is one run's; a round without rows has no species.
    """
    chosen = np.isin(abundances["round"].to_numpy(), rounds)
    classes = np.searchsorted(_POPULATIONS, abundances["population"].to_numpy(np.int64)[chosen], "right")
    species = np.bincount(classes, minlength=2)[1:]
    ranks = species[::-1].cumsum()[::-1] / len(rounds)
    return pd.DataFrame({"population": _POPULATIONS[: len(ranks)], "rank": ranks})


def turnover(abundances: pd.DataFrame, rounds: np.ndarray) -> pd.DataFrame:
    """`lag`, and the mean `sorensen` and `bray_curtis` similarity of one run's rounds that far apart.

    `rounds` are evenly spaced, and the lags reach up to half of their span. An empty round has nothing in
    common with a living one, and two empty ones are not compared.
    """
    if not abundances["round"].is_monotonic_increasing:
        abundances = abundances.sort_values("round")
    when, ids, populations = (abundances[name].to_numpy(np.int64) for name in ("round", "id", "population"))
    starts, ends = np.searchsorted(when, rounds), np.searchsorted(when, rounds, "right")
    # By id, so that matching two rounds takes no search.
    earlier = np.zeros(ids.max(initial=0) + 1, np.int64)
    found = []
    for step in _steps(len(rounds)):
        similarities = []
        for first in _spread(len(rounds) - step):
            old, new = (slice(starts[i], ends[i]) for i in (first, first + step))
            if species := len(ids[old]) + len(ids[new]):
                earlier[ids[old]] = populations[old]
                shared = np.minimum(earlier[ids[new]], populations[new])
                earlier[ids[old]] = 0
                everyone = populations[old].sum() + populations[new].sum()
                similarities.append((2 * np.count_nonzero(shared) / species, 2 * shared.sum() / everyone))
        if similarities:
            found.append((rounds[step] - rounds[0], *np.mean(similarities, axis=0)))
    return pd.DataFrame(found, columns=["lag", "sorensen", "bray_curtis"], dtype=float)


def _steps(count: int) -> np.ndarray:
    if count < 2:
        return np.empty(0, int)
    return np.unique(np.geomspace(1, count // 2, _LAGS).round().astype(int))


def _spread(count: int) -> np.ndarray:
    """Not evenly spaced, or they could all fall on one phase of the climate's cycle."""
    if count <= MOST_PAIRS:
        return np.arange(count)
    return np.unique((np.arange(MOST_PAIRS) * _GOLDEN % 1 * count).astype(int))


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
