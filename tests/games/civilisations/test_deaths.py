"""Death's Toll, life outside Eden, disasters, and the last god."""

import pytest

from evosim.games.interface import Result
from tests.games.civilisations.positions import (
    HIGH,
    LOW,
    NEEDS_MET,
    column,
    play,
    populations,
    settled,
    sexes,
    teach,
)

#: Tolls of 1 + 1 + 1 + 0.5 + 0.3 dice.
ILLS = ("Coinage", "Trade routes", "Twin births", "Marriage", "Fire")


@pytest.mark.parametrize(
    ("dice", "left"), [([4, 4, 4], 50), ([5, 4, 4, 2], 50), ([5, 4, 4, 3], 45), ([5, 4, 4, 6], 40)]
)
def test_toll_dice_add_up_and_round_down_and_a_failure_rolls_the_percentage_die(dice, left):
    state = settled()
    teach(state, 0, *ILLS)
    assert state.peoples[0].toll == 3.8
    play(state, "toll", dice=dice)
    assert populations(state) == [left, 50]
    assert state.ledger.flows[0]["toll_deaths"] == 50 - left
    assert state.peoples[0].toll == 3.8


def test_ten_tenths_make_a_die():
    state = settled(**{"rolls.possibility": 6})
    teach(state, 0, "Fire", "Boats", "Stone weapons")
    play(state, "toll")
    state.change(0, persecution=0.1)
    play(state, "toll", dice=[6, 3])
    assert populations(state) == [45, 50]


def test_medicine_lifts_3d_of_disease_and_no_other_toll():
    state = settled()
    teach(state, 0, "Trade routes", "Twin births", "Farming", "Herding", "Coinage")
    assert state.peoples[0].toll == 4
    teach(state, 0, "Medicine")
    assert state.peoples[0].toll == 1


def test_a_cure_waits_for_its_ill():
    state = settled()
    teach(state, 0, "Herb lore", "Marriage")
    assert state.peoples[0].toll == 0.5
    teach(state, 0, "Farming", "Trade routes")
    assert state.peoples[0].toll == 1


def test_a_cure_is_narrated():
    state = settled()
    teach(state, 0, "Fire")
    play(state, column("evolution"), "Nimble hands", dice=[LOW] * 3)
    assert state.events[-1].text == "  Ada eases accidents: Death's Toll is now 0d."


def test_deaths_round_up_and_fall_on_both_sexes_and_the_army_alike():
    state = settled()
    state.change(0, males=30, females=61, army=20)
    state.kill(0, 10, "toll", "a test")
    assert (*sexes(state), state.peoples[0].army) == (27, 54, 18)


@pytest.mark.parametrize(
    ("developments", "left"),
    [
        ((), 40),
        (("Bread trees",), 70),
        (("Huts", "Hide clothing"), 70),
        (("Manna", "Huts"), 85),
        (NEEDS_MET, 100),
    ],
)
def test_outside_eden_a_people_needs_food_clothing_and_shelter(developments, left):
    state = settled(**{"population.start": 100})
    teach(state, 0, *developments)
    state.change(0, in_eden=False)
    play(state, "hardship")
    assert populations(state) == [left, 100]
    assert state.ledger.flows[0]["hardship_deaths"] == 100 - left


def test_weather_comes_into_eden_when_its_god_starts_it_but_is_no_disaster():
    state = settled()
    teach(state, 0, "Turn the seasons")
    play(state, "hardship")
    play(state, "disasters")
    assert populations(state) == [35, 50]


@pytest.mark.parametrize(("dice", "left"), [([3, 3, 3, 3], 50), ([4, 3, 3, 3, 1], 50), ([4, 3, 3, 3, 5], 40)])
def test_each_god_without_an_eden_rolls_4d6_for_a_disaster(dice, left):
    state = settled()
    state.change(1, in_eden=False)
    play(state, "disasters", dice=dice)
    assert populations(state) == [50, left]
    assert state.ledger.flows[1]["disaster_deaths"] == 50 - left


def test_a_god_may_call_disasters_into_eden_and_protection_eases_the_roll():
    state = settled()
    teach(state, 0, "Call the storms", "Granaries")
    play(state, "disasters", dice=[HIGH, HIGH, HIGH, 4])
    assert populations(state) == [45, 50]


def test_the_toll_is_taken_before_the_council_opens_with_disasters():
    kinds = [step.kind for step in reversed(settled().agenda)]
    assert kinds[-8:] == [
        *("wars", "hardship", "toll", "disasters", "lose_edens", "expire_decrees", "motion", "motion")
    ]


@pytest.mark.parametrize(
    ("doomed", "result"),
    [((0,), None), ((0, 2), Result((1,), "last god, by survival")), ((0, 1, 2), Result((), "no god left"))],
)
def test_a_god_without_people_ceases_to_exist_and_the_last_one_wins(doomed, result):
    state = settled(3)
    for seat in doomed:
        state.change(seat, in_eden=False, males=1, females=0)
    play(state, "hardship")
    assert [people.fate for people in state.peoples] == [
        "destroyed" if s in doomed else None for s in range(3)
    ]
    assert state.result == result
    assert result or state.seat == 1
