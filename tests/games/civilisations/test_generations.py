"""Genesis, births, the columns and the extra column."""

import pytest

from evosim.games.civilisations.moves import BOYS, GIRLS, NO, PASS, YES, Move, Step
from tests.games.civilisations.positions import (
    HIGH,
    LOW,
    LoadedDice,
    column,
    knows,
    new_game,
    offered,
    play,
    roll,
    settled,
    sexes,
    teach,
)


def test_each_god_starts_with_25_males_and_25_females_on_a_free_square_of_land():
    state = new_game(map=["PSF", "SSM"])
    assert [move.what for move in state.legal_actions()] == [0, 2, 5]
    state.apply(Move("settle", 2))
    assert [move.what for move in state.legal_actions()] == [0, 5]
    state.apply(Move("settle", 0))
    assert [(p.home, p.males, p.females, p.in_eden, p.known) for p in state.peoples] == [
        (2, 25, 25, True, 0),
        (0, 25, 25, True, 0),
    ]


def test_the_order_of_a_generation():
    state = settled()
    state.rng = LoadedDice([6, 2])
    steps = []
    while state.turn == 1:
        steps.append((state.step.kind, state.seat, state.step.what))
        state.apply(PASS)
    assert steps == [
        *(("column", seat, number) for number in range(6) for seat in (0, 1)),
        *[("offer", 0, 0), ("offer", 1, 0), ("extra", 1, 1), ("extra", 0, 5)],
        *[("motion", 0, 0), ("motion", 1, 0)],
    ]
    assert state.step == Step("births", 0)
    assert state.events[-1].text == "**Generation 2** (years 33 to 64)"


def test_each_female_brings_one_birth_and_nobody_dies_of_age():
    state = settled()
    play(state, Step("births", 0), PASS)
    assert sexes(state) == (25 + 12, 25 + 13)
    play(state, Step("births", 0), PASS)
    assert sexes(state) == (37 + 19, 38 + 19)


@pytest.mark.parametrize(
    ("wish", "dice", "born"),
    [(GIRLS, [3, 3, 3, 3], (6, 19)), (BOYS, [6, 6, 1, 1], (19, 6)), (GIRLS, [3, 3, 3, 4], (12, 13))],
)
def test_4d6_under_possibility_sway_the_sex_ratio(wish, dice, born):
    state = settled()
    play(state, Step("births", 0), wish, dice=dice)
    assert sexes(state) == (25 + born[0], 25 + born[1])


@pytest.mark.parametrize(
    ("config", "developments", "females", "born"),
    [
        ({}, ["Farming", "Marriage"], 30, 34),
        ({"population.births_per_female": 0.29}, [], 100, 29),
        ({"population.limit": 60}, [], 30, 5),
        ({}, [], 0, 0),
    ],
)
def test_growth_and_house_rules_change_the_births(config, developments, females, born):
    state = settled(**config)
    teach(state, 0, *developments)
    state.change(0, females=females)
    play(state, Step("births", 0), PASS)
    assert sum(sexes(state)) == 25 + females + born


def test_a_column_offers_its_own_developments_once_their_prerequisites_are_met():
    state = settled()
    assert offered(state, column("economy")) == ["Gathering", "Sharing", PASS]
    teach(state, 0, "Sharing", "Simple tools")
    assert offered(state, column("economy")) == ["Barter", "Fishing", "Gathering", "Hunting parties", PASS]
    teach(state, 0, "Barter")
    assert "Fur trade" not in offered(state, column("economy"))
    teach(state, 0, "Hunting parties")
    assert "Fur trade" in offered(state, column("economy"))


@pytest.mark.parametrize(
    ("first", "second"), [("Sea worship", "Sun worship"), ("Sun worship", "Sea worship")]
)
def test_developments_exclude_each_other_both_ways(first, second):
    state = settled()
    teach(state, 0, "Mortality")
    assert second in offered(state, column("faith"))
    teach(state, 0, first)
    assert second not in offered(state, column("faith"))


def test_each_failure_takes_a_die_off_until_the_idea_becomes_an_institution():
    state = settled()
    for dice in (6, 5, 4):
        play(state, column("action"), "Manna", dice=[HIGH] * dice)
        assert not knows(state, 0, "Manna")
    assert (roll(state, "Manna"), roll(state, "Manna", seat=1)) == ("3d6", "6d6")
    play(state, column("action"), "Manna", dice=[4, 4, 4])
    assert knows(state, 0, "Manna") and not knows(state, 1, "Manna")
    assert state.peoples[0].failures == ()
    assert state.peoples[0].culture.lacks == ("clothing", "shelter")
    assert state.uses == {(0, "Manna"): 1}


def test_past_successes_argue_the_dice_down():
    state = settled(**{"rolls.fewest_dice": 3})
    assert roll(state, "Farming") == "5d6"
    teach(state, 0, "Simple tools")
    assert roll(state, "Farming") == "4d6"
    teach(state, 0, "Turn the seasons")
    assert roll(state, "Farming") == "3d6"
    state.change(0, failures=(state.catalogue["Farming"].move,))
    assert roll(state, "Farming") == "3d6"


def test_a_toll_comes_only_with_success():
    state = settled()
    play(state, column("technology"), "Fire", dice=[HIGH] * 3)
    assert state.peoples[0].toll == 0
    play(state, column("technology"), "Fire", dice=[LOW] * 2)
    assert state.peoples[0].toll == 0.3


def extra_columns(state):
    played = []
    while state.step.kind == "extra":
        played.append((state.seat, state.step.what + 1))
        state.apply(PASS)
    return played


@pytest.mark.parametrize(
    ("answer", "order"), [(NO, [(1, 1), (2, 3), (0, 6)]), (YES, [(0, 1), (2, 3), (1, 6)])]
)
def test_extra_columns_are_traded_by_consent_and_played_in_number_order(answer, order):
    state = settled(3)
    play(state, "roll_extras", Move("swap", 1), dice=[6, 1, 3])
    assert state.seat == 1
    for move in (answer, PASS, PASS):
        state.apply(move)
    assert extra_columns(state) == order


def test_an_extra_column_is_a_second_proposal_in_that_column():
    state = settled(**{"extra.trading": False})
    play(state, "roll_extras", "Simple tools", "Mortality", dice=[3, 4, 2, 2, 2, 2])
    assert knows(state, 0, "Simple tools") and knows(state, 1, "Mortality")


def test_a_house_rule_drops_the_extra_column():
    state = settled(**{"extra.column": False})
    for _ in range(12):
        state.apply(PASS)
    assert state.step.kind == "motion"
