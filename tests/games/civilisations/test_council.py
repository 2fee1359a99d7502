"""The gods' council, and the end of Eden."""

import pytest

from evosim.games.civilisations.moves import END_EDENS, LEAVE_EDEN, NO, PASS, YES, Step
from tests.games.civilisations.positions import offered, play, settled, teach

MOTION = Step("motion", 0)


def edens(state):
    return [people.in_eden for people in state.peoples]


def tolls(state):
    return [people.toll for people in state.peoples]


def test_a_god_may_destroy_their_own_eden_without_a_vote():
    state = settled()
    assert offered(state, MOTION) == [LEAVE_EDEN, END_EDENS, "Plague", PASS]
    play(state, MOTION, LEAVE_EDEN)
    assert edens(state) == [False, True]
    assert offered(state, MOTION) == [END_EDENS, "Plague", PASS]
    assert offered(state, Step("motion", 1)) == [LEAVE_EDEN, "Plague", PASS]


@pytest.mark.parametrize(
    ("votes", "left"),
    [
        ((YES, YES, YES), [False] * 4),
        ((YES, NO, YES), [False, False, True, False]),
        ((YES, NO, NO), [True] * 4),
    ],
    ids=["consent", "majority", "half"],
)
def test_ending_all_edens(votes, left):
    state = settled(4)
    play(state, MOTION, END_EDENS, *votes)
    assert edens(state) == left
    assert state.peoples[3].eden_deadline is None


def test_an_outvoted_god_has_three_more_generations():
    state = settled(3)
    play(state, MOTION, END_EDENS, NO, YES)
    assert END_EDENS not in offered(state, MOTION)
    for state.turn, still_there in ((2, True), (3, True), (4, False)):
        play(state, "lose_edens")
        assert edens(state) == [False, still_there, False]
    assert state.ledger.exodus == {0: 1, 2: 1, 1: 4}


def test_without_grace_the_outvoted_leave_at_once():
    state = settled(3, **{"eden.grace": 0})
    play(state, MOTION, END_EDENS, NO, YES)
    assert edens(state) == [False] * 3


def test_eden_dies_when_its_people_outgrow_it():
    state = settled(**{"eden.outgrown_at": 2})
    teach(state, 0, "Kinship", "Fire")
    teach(state, 1, "Kinship")
    play(state, "lose_edens")
    assert edens(state) == [False, True]


def test_the_vote_goes_round_from_the_proposer():
    state = settled(3)
    play(state, Step("motion", 1), "Plague")
    assert state.seat == 2
    state.apply(YES)
    assert state.seat == 0


def test_a_decree_needs_every_vote():
    state = settled(3)
    play(state, MOTION, "Plague", YES, NO)
    assert (state.decrees, tolls(state)) == ((), [0, 0, 0])


def test_a_plague_strikes_every_people_until_its_time_is_up():
    state = settled(3)
    teach(state, 1, "Herb lore")
    teach(state, 2, "Fire")
    play(state, MOTION, "Plague", YES, YES)
    assert "Plague" not in offered(state, MOTION)
    for state.turn in (2, 3, 4):
        assert tolls(state) == [3, 2, 3.3]
        play(state, "expire_decrees")
    assert tolls(state) == [0, 0, 0.3]
    assert "Plague" in offered(state, MOTION)


def test_a_decree_without_a_time_limit_lasts_and_only_its_proposer_needs_the_prerequisite():
    state = settled()
    assert "Open roads" not in offered(state, MOTION)
    teach(state, 0, "Trade routes")
    play(state, MOTION, "Open roads", YES)
    play(state, MOTION, "Plague", YES)
    state.turn = 4
    play(state, "expire_decrees")
    assert [people.culture.travel for people in state.peoples] == [3, 2]
    assert len(state.decrees) == 1
