"""How a run's population is shared among its species, and how fast those are replaced."""

from __future__ import annotations

import numpy as np
import pandas as pd

#: Neighbouring pairs of rounds say much the same, so a lag is measured on this many at most.
MOST_PAIRS = 48
_LAGS = 20
_GOLDEN = (5**0.5 - 1) / 2


def rank_abundance(abundances: pd.DataFrame, rounds: np.ndarray) -> pd.DataFrame:
    """`population` from 1 up, and `rank`: the species that have at least as many, averaged over `rounds`.

    That is the rank of the last of them. `abundances` is one run's; a round without rows has no species.
    """
    chosen = np.isin(abundances["round"].to_numpy(), rounds)
    species = np.bincount(abundances["population"].to_numpy(np.int64)[chosen], minlength=2)[1:]
    ranks = species[::-1].cumsum()[::-1] / len(rounds)
    return pd.DataFrame({"population": np.arange(1, len(ranks) + 1), "rank": ranks})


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
    earlier = np.zeros(ids.max(initial=0) + 1, np.int32)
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
