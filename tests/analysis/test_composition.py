"""Rank–abundance and turnover, against communities worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import braycurtis, dice

from evosim.ecology.community import rank_abundance, turnover


def table(rounds):
    rows = [(now, *species) for now, living in rounds.items() for species in living.items()]
    return pd.DataFrame(rows, columns=["round", "id", "population"])


def test_ranks_count_the_species_at_least_as_populous_and_an_empty_round_as_none():
    rows = table({0: {9: 6}, 1: {0: 3, 1: 1, 2: 1}, 2: {0: 3, 1: 2, 5: 1}})
    found = rank_abundance(rows, np.array([1, 2, 3]))
    assert found["population"].tolist() == [1, 2, 3]
    assert found["rank"].tolist() == pytest.approx([6 / 3, 3 / 3, 2 / 3])


def test_turnover_of_two_rounds_by_hand():
    rows = table({10: {0: 4, 1: 2, 2: 1}, 15: {1: 5, 0: 1, 7: 1, 8: 2}})
    (found,) = turnover(rows[::-1], np.array([10, 15])).to_dict("records")
    # Two species of 3 + 4 are shared, and 1 + 2 individuals of 7 + 9.
    assert found == pytest.approx({"lag": 5, "sorensen": 4 / 7, "bray_curtis": 6 / 16})


def test_turnover_agrees_with_scipy():
    counts = np.random.default_rng(1).integers(0, 4, (12, 30))
    rows = table({now: {i: n for i, n in enumerate(row) if n} for now, row in enumerate(counts)})
    found = turnover(rows, np.arange(12))
    assert found["lag"].tolist() == [1, 2, 3, 4, 5, 6]
    for lag, sorensen, bray_curtis in found.to_numpy():
        pairs = list(zip(counts, counts[int(lag) :], strict=False))
        assert sorensen == pytest.approx(1 - np.mean([dice(a > 0, b > 0) for a, b in pairs]))
        assert bray_curtis == pytest.approx(1 - np.mean([braycurtis(a, b) for a, b in pairs]))


def test_a_queue_of_twenty_species_is_replaced_in_twenty_rounds():
    rows = table({now: dict.fromkeys(range(now, now + 20), 2) for now in range(300)})
    found = turnover(rows, np.arange(300))
    assert found["lag"].max() == 150
    np.testing.assert_allclose(found["sorensen"], (1 - found["lag"] / 20).clip(0))


def test_two_empty_rounds_are_not_compared():
    rows = table({1: {0: 1}, 2: {0: 1}})
    assert turnover(rows, np.arange(1, 6))["sorensen"].tolist() == [0.5, 0]
    assert turnover(rows, np.arange(3, 9)).empty
    assert turnover(rows, np.array([1])).empty
