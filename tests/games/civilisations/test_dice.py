"""Rolls against possibility, and their exact odds."""

from collections import Counter
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from evosim.games.civilisations import success_chance, total_odds
from evosim.games.civilisations.people import Roll
from tests.games.civilisations.positions import LoadedDice, settled


@pytest.mark.parametrize(
    ("faces", "plus", "config", "passes"),
    [
        ([6, 6], 0, {}, True),
        ([6, 5, 2], 0, {}, False),
        ([6, 6, 1, 1], 0, {}, True),
        ([6, 6, 1, 1], 0, {"rolls.ones_count_zero": False}, False),
        ([6, 5, 2], 0, {"rolls.possibility": 14}, True),
        ([6, 3], 3, {}, True),
        ([6, 3], 4, {}, False),
    ],
)
def test_a_roll_must_total_under_13_with_ones_counting_0(faces, plus, config, passes):
    state = settled(**config)
    state.rng = LoadedDice(faces)
    assert state.passes(0, Roll(len(faces), plus), "tries") is passes


def test_the_percentage_die_shows_0_10_or_20():
    state = settled()
    state.rng = LoadedDice([1, 2, 3, 4, 5, 6, *[6] * 6])
    assert [state.percentage() for _ in range(6)] == [0, 0, 10, 10, 20, 20]
    assert state.percentage(6) == 100


def test_odds_worked_by_hand():
    assert success_chance(0) == success_chance(2) == 1
    # Three dice total 13 or more in 56 of 216 throws, and three of those (6 6 1) need their one.
    assert success_chance(3, ones_count_zero=False) == Fraction(160, 216)
    assert success_chance(3) == Fraction(163, 216)
    assert success_chance(5, possibility=0) == success_chance(5, possibility=-3) == 0
    assert success_chance(np.int64(40), possibility=1) == Fraction(1, 6**40)


@pytest.mark.parametrize("dice", range(6))
def test_odds_agree_with_listing_every_throw(dice):
    totals = Counter(map(sum, product((0, 2, 3, 4, 5, 6), repeat=dice)))
    assert total_odds(dice) == {shown: Fraction(ways, 6**dice) for shown, ways in totals.items()}


@settings(max_examples=30)
@given(st.integers(0, 25), st.integers(0, 80), st.booleans())
def test_a_chance_is_the_sum_of_its_totals_and_falls_with_each_die(dice, possibility, zero):
    odds, chance = (
        total_odds(dice, ones_count_zero=zero),
        success_chance(dice, possibility, ones_count_zero=zero),
    )
    assert sum(odds.values()) == 1
    assert chance == sum(share for shown, share in odds.items() if shown < possibility)
    assert success_chance(dice + 1, possibility, ones_count_zero=zero) <= chance


@pytest.mark.parametrize("dice", [3, 4, 5, 7])
def test_the_games_own_rolls_have_these_odds(dice):
    state, rolls = settled(), 10_000
    state.narrated = False
    successes = sum(state.passes(0, Roll(dice), "tries") for _ in range(rolls))
    low, high = binomtest(successes, rolls).proportion_ci(0.999, method="wilson")
    assert low < success_chance(dice) < high


@pytest.mark.parametrize("odds", [success_chance, total_odds])
def test_a_number_of_dice_is_whole_and_not_negative(odds):
    with pytest.raises(ValueError, match="0 or more, not -1"):
        odds(-1)
    with pytest.raises(TypeError):
        odds(2.5)
