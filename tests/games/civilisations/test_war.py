"""Combat, with the rule book's examples."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import evosim
from evosim.games.civilisations.dice import MATCHINGS, clash
from evosim.games.civilisations.moves import NOBODY, Move
from evosim.games.civilisations.people import War
from evosim.games.interface import Result
from evosim.games.rng import Rng
from tests.games.civilisations.positions import (
    HIGH,
    LOW,
    column,
    neighbours,
    offered,
    play,
    populations,
    settled,
    sexes,
    teach,
)

ATTACK = Move("attack", 1)
FIGHTERS = ("Stone weapons", "Strong build", "Warrior caste")


def at_war(armies=(300, 175), ratings=(4, 2), rounds=1, seats=2, **config):
    state = neighbours(seats, **config)
    state.wars = (War((0, 1), ratings, rounds),)
    for seat, army in enumerate(armies):
        state.change(seat, males=army, females=100, army=army, foe=1 - seat)
    return state


def armies(state):
    return [people.males for people in state.peoples]


@pytest.mark.parametrize(
    ("offence", "defence", "rerolls", "victories"),
    [
        pytest.param([6, 1, 4, 2], [5, 2], [6, 2], (0, 2), id="the first example"),
        pytest.param([3, 3, 4, 6], [5, 3], [2], (2, 1), id="the second example"),
        pytest.param([6, 1, 4, 2], [5, 2], [6, 1], (0, 1), id="the first example, had he rolled a one"),
        pytest.param([5], [4], [], (1, 0), id="higher attack"),
        pytest.param([4], [5], [], (0, 1), id="higher defence"),
        pytest.param([1, 1], [1], [], (0, 0), id="ones are discarded"),
        pytest.param([1], [2, 3], [], (0, 2), id="unopposed defence"),
        pytest.param([3, 5], [3], [6], (0, 1), id="a reroll beats a victory die"),
    ],
)
def test_victory_dice(offence, defence, rerolls, victories):
    assert clash(offence, defence, iter(rerolls).__next__) == (*victories, tuple(rerolls))


def test_ones_fight_under_the_house_rule():
    assert clash([1, 1], [2], iter(()).__next__, discard_ones=False) == (1, 1, ())


faces = st.lists(st.integers(1, 6), max_size=8)


@given(faces, faces, st.integers(1, 6))
def test_no_side_has_more_victories_than_dice_and_their_order_is_no_matter(offence, defence, reroll):
    outcome = clash(offence, defence, lambda: reroll)
    assert outcome.offence_victories <= len(offence) - offence.count(1) - len(outcome.rerolls)
    assert outcome.defence_victories <= len(defence) - defence.count(1)
    assert clash(offence[::-1], defence[::-1], lambda: reroll) == outcome


def test_three_advantages_less_a_strange_terrain_and_an_unknown_land_give_a_rating_of_1():
    state = neighbours(map=["MD"], **{"war.lowest_rating": 0})
    teach(state, 0, *FIGHTERS)
    assert state.combat_ratings(0, 1) == (1, 0)
    assert state.combat_ratings(1, 0) == (0, 3)
    teach(state, 0, "Keen eyes")
    assert state.combat_ratings(0, 1) == (2, 0)
    teach(state, 0, "Irrigation")
    assert state.combat_ratings(0, 1) == (3, 0)


def test_ratings_hold_for_the_whole_war_and_may_differ_in_the_next():
    state = neighbours()
    teach(state, 0, *FIGHTERS)
    play(state, column("action"), ATTACK, Move("years", 80), Move("years", 5), dice=[LOW] * 3)
    assert state.wars == (War((0, 1), (2, 1), 4),)
    teach(state, 0, "Giants")
    play(state, "wars", dice=[LOW] * 3 * 3)
    play(state, "wars", dice=[LOW] * 3)
    assert state.wars == ()
    assert state.combat_ratings(0, 1) == (5, 1)


@pytest.mark.parametrize(("years", "rounds"), [(1, 1), (9, 1), (10, 1), (19, 1), (20, 2), (40, 4)])
def test_a_round_for_every_ten_years_and_at_least_one(years, rounds):
    assert settled().combat_rounds(years) == rounds


def test_forty_years_are_three_rounds_in_one_generation_and_one_in_the_next_and_then_a_draw():
    state = neighbours()
    state.change(0, males=300)
    state.change(1, males=175)
    play(state, column("action"), ATTACK, Move("years", 40), Move("years", 40), dice=[LOW] * 3)
    assert [people.army for people in state.peoples] == [300, 175]
    play(state, "wars", dice=[LOW] * 2 * 3)
    assert state.wars[0].rounds_left == 1
    play(state, "wars", dice=[LOW] * 2)
    assert (state.wars, state.living) == ((), (0, 1))
    assert [(people.foe, people.army) for people in state.peoples] == [(NOBODY, 0)] * 2
    assert state.ledger.rules["war drawn"] == 1


def test_each_side_rolls_a_percentage_die_for_each_victory_against_it():
    state = at_war()
    # The second example: A suffers one victory die (20% of 300), and B two (10% + 20% of 175, rounded up).
    play(state, "wars", dice=[3, 3, 4, 6, 5, 3, 2, 5, 3, 6])
    assert [sexes(state, seat) for seat in (0, 1)] == [(240, 100), (122, 100)]
    assert [flows["war_deaths"] for flows in state.ledger.flows] == [60, 53]


@pytest.mark.parametrize(
    ("dice", "following"),
    [
        ([6, 1, 4, 2, 5, 2, 6, 2, 1, 1], War((1, 0), (2, 4), 1)),
        ([3, 3, 4, 6, 5, 3, 2, 1, 1, 1], War((0, 1), (4, 2), 1)),
        ([6, 2, 1, 1, 3, 1, 1, 1], War((0, 1), (4, 2), 1)),
    ],
    ids=["defence wins", "offence wins", "level"],
)
def test_the_offensive_goes_to_the_side_with_more_victories(dice, following):
    state = at_war(rounds=2, generation_years=10)
    play(state, "wars", dice=dice)
    assert state.wars == (following,)


def test_an_army_at_15_per_cent_of_the_other_is_beaten_and_its_people_conquered():
    state = at_war((300, 50), (1, 1), rounds=3)
    play(state, "wars", dice=[5, 2, 3])
    assert populations(state) == [400 + 45 + 100, 0]
    assert (state.peoples[1].fate, state.result) == ("conquered", Result((0,), "last god, by conquest"))


def test_one_soldier_more_holds_out():
    state = at_war((300, 46), (1, 1))
    play(state, "wars", dice=[LOW, LOW])
    assert populations(state) == [400, 146]


def test_a_defender_can_win_and_a_house_rule_limits_the_conquest():
    state = at_war((10, 100), (1, 1), **{"war.conquest_percent": 50})
    play(state, "wars", dice=[LOW, LOW])
    assert (populations(state), state.wars, state.result) == ([55, 255], (), None)


def test_only_the_army_falls_and_two_dead_armies_draw():
    state = at_war(ratings=(2, 1), rounds=3, **{"rolls.percentage_die": [100] * 6})
    state.change(0, males=500)
    play(state, "wars", dice=[6, 2, 3, 1, 1])
    assert (armies(state), state.wars, state.living) == ([200, 0], (), (0, 1))


def test_a_war_ends_when_one_side_dies_of_something_else():
    state = at_war(seats=3, rounds=5)
    state.kill(1, 100, "disaster", "a test")
    assert (state.wars, state.peoples[0].foe, state.living) == ((), NOBODY, (0, 2))


def test_a_call_to_war_can_fail():
    state = neighbours()
    play(state, column("action"), ATTACK, dice=[HIGH] * 3)
    assert (state.wars, state.peoples[0].failures) == ((), (ATTACK,))


@pytest.mark.parametrize(
    ("seat", "change"),
    [(0, {"in_eden": True}), (0, {"met": (0, 0, 1)}), (0, {"males": 0}), (0, {"foe": 2}), (1, {"foe": 2})],
)
def test_who_may_not_attack(seat, change):
    state = neighbours(3)
    assert ATTACK in offered(state, column("action"))
    state.change(seat, **change)
    assert ATTACK not in offered(state, column("action"))


def test_a_peaceful_people_cannot_attack_but_can_be_attacked():
    state = neighbours()
    teach(state, 0, "Pacifism")
    assert ATTACK not in offered(state, column("action"))
    assert Move("attack", 0) in offered(state, column("action", 1))


def test_the_rule_books_matching_favours_the_defender_and_the_house_rule_nobody():
    rng = Rng(0)
    throws = [(rng.roll(4), rng.roll(4)) for _ in range(20_000)]
    for name, expected in (("rulebook", [0.74, 2.55]), ("highest", [1.43, 1.43])):
        rounds = [MATCHINGS[name](*throw, lambda: rng.roll(1)[0])[:2] for throw in throws]
        assert np.mean(rounds, axis=0) == pytest.approx(expected, abs=0.04)


def test_highest_meets_highest_and_the_setting_reaches_the_war():
    assert MATCHINGS["highest"]([2, 6, 4, 3], [5, 5, 3, 1], None) == (2, 1, ())
    config = {"model": "civilisations", "players": ["warlord"] * 3}
    told = [evosim.simulate(config, {"war.matching": name}, seed=4).transcript for name in MATCHINGS]
    assert [("for ties" in text, "defends with" in text) for text in told] == [(True, True), (False, True)]
    assert "e+0" not in told[0]
