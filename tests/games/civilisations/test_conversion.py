"""Contact, language and conversion."""

import pytest

from evosim.games.civilisations.moves import FORBID, TOLERATE, Move
from evosim.games.interface import Result
from tests.games.civilisations.positions import (
    HIGH,
    LOW,
    column,
    neighbours,
    offered,
    play,
    populations,
    roll,
    settled,
    teach,
)

EXPLORE, TALK, CONVERT = (Move(kind, 1) for kind in ("explore", "talk", "convert"))
#: The rule book's strangers: another religion, colours as metaphors, hands that change colour, and fear.
STRANGE_WAYS = ("Sun worship", "Colour metaphors", "Blushing hands", "Fear of outsiders")


def on_speaking_terms(seats=2, **config):
    state = neighbours(seats, **config)
    for seat in (0, 1):
        state.change(seat, understands=frozenset({1 - seat}))
    return state


def test_explorers_leave_only_after_eden_and_contact_is_mutual():
    state = settled(homes=(0, 3))
    assert EXPLORE not in offered(state, column("action"))
    assert TALK not in offered(state, column("social"))
    state.change(0, in_eden=False)
    state.turn = 4
    play(state, column("action"), EXPLORE, dice=[HIGH] * (2 + 3))
    assert state.peoples[0].met == (0, 0)
    play(state, column("action"), EXPLORE, dice=[LOW] * 4)
    assert [people.met for people in state.peoples] == [(0, 4), (4, 0)]
    assert EXPLORE not in offered(state, column("action"))
    assert Move("talk", 0) in offered(state, column("social", 1))


def test_the_way_goes_round_the_sea_unless_a_people_sails_and_travel_shortens_it():
    state = settled(homes=(0, 2), map=["PSP", "PSP", "PPP"])
    assert roll(state, EXPLORE) == "6d6"
    teach(state, 0, "Gills")
    assert roll(state, EXPLORE) == "4d6"
    teach(state, 0, "The wheel")
    assert roll(state, EXPLORE) == "2d6"


def test_an_island_is_out_of_reach_without_sailing():
    state = settled(homes=(0, 2), map=["PSP"])
    state.change(0, in_eden=False)
    assert EXPLORE not in offered(state, column("action"))
    teach(state, 0, "Boats")
    assert EXPLORE in offered(state, column("action"))


def test_four_differences_fade_to_a_plain_4d6_in_generation_6_and_only_then_do_failures_help():
    state = neighbours()
    teach(state, 1, *STRANGE_WAYS)
    rolls = []
    for state.turn in range(2, 8):
        rolls.append(roll(state, TALK))
        play(state, column("social"), TALK, dice=[HIGH] * int(rolls[-1][0]))
    assert rolls == ["4d6+4", "4d6+3", "4d6+2", "4d6+1", "4d6", "3d6"]


def test_differences_follow_what_both_peoples_become():
    state = neighbours()
    teach(state, 1, *STRANGE_WAYS)
    assert roll(state, TALK) == "4d6+4"
    teach(state, 0, "Colour metaphors")
    assert roll(state, TALK) == "4d6+3"
    teach(state, 0, "Thick fur", "Gills")
    assert roll(state, TALK) == "4d6+5"


def test_a_house_rule_reads_each_difference_as_a_die():
    state = neighbours(**{"contact.differences_are_dice": True})
    teach(state, 1, *STRANGE_WAYS)
    assert roll(state, TALK) == "8d6"


def test_unlike_forms_of_language_are_harder_but_no_bar():
    state = neighbours()
    teach(state, 1, "Sign language")
    assert roll(state, TALK) == "6d6"
    teach(state, 0, "Sign language")
    assert roll(state, TALK) == "4d6"


def test_conversion_needs_a_shared_language_which_then_serves_both_gods():
    state = neighbours()
    assert CONVERT not in offered(state, column("action"))
    play(state, column("social"), TALK, dice=[3, 3, 3, 3])
    assert CONVERT in offered(state, column("action"))
    assert Move("convert", 0) in offered(state, column("action", 1))
    assert TALK not in offered(state, column("social"))


def test_the_makeup_of_both_peoples_sets_the_dice():
    state = on_speaking_terms()
    assert roll(state, CONVERT) == "5d6"
    teach(state, 0, "Mind speech")
    assert roll(state, CONVERT) == "3d6"
    teach(state, 1, "Priesthood")
    assert roll(state, CONVERT) == "4d6"


def test_converts_are_two_percentage_dice_of_the_preaching_people():
    state = on_speaking_terms()
    state.change(0, males=50, females=50)
    play(state, column("action"), CONVERT, TOLERATE, dice=[*[LOW] * 5, 3, 5])
    assert populations(state) == [130, 20]
    assert (state.ledger.flows[0]["joined"], state.ledger.flows[1]["left"]) == (30, 30)


def test_the_other_god_has_a_say_at_the_price_of_a_toll():
    state = on_speaking_terms()
    play(state, column("action"), CONVERT, FORBID, dice=[2] * 7)
    assert populations(state) == [50, 50]
    assert [people.toll for people in state.peoples] == [0, 1]
    teach(state, 1, "Tolerance")
    assert state.peoples[1].toll == 0


@pytest.mark.parametrize(("hosts", "left"), [(39, [120, 19]), (38, [138, 0]), (12, [112, 0])])
def test_a_god_whose_people_worship_another_ceases_to_exist(hosts, left):
    state = on_speaking_terms()
    state.change(0, males=50, females=50)
    state.change(1, males=hosts - 10, females=10)
    play(state, column("action"), CONVERT, TOLERATE, dice=[*[LOW] * 5, 3, 3])
    assert populations(state) == left
    assert state.result == (None if left[1] else Result((0,), "last god, by conversion"))
    assert state.peoples[1].fate == (None if left[1] else "converted")
