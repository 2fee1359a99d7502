"""Setting up, the steps of a turn, the resources and the three ways to win, worked by hand."""

import pytest

from evosim.games.interface import IllegalAction
from evosim.games.microbes.model import MODEL
from evosim.games.microbes.pieces import Food, Move
from evosim.games.microbes.rules import DECKED, EVOLVED, WIPED_OUT
from tests.games.microbes.positions import (
    BLANK,
    act,
    change,
    do,
    end_turns,
    food,
    germ,
    kinds,
    mutation,
    new_state,
    position,
    settings_with,
    stressed,
    won,
)

GERM = germ()


def dealt(deck, config=None):
    """Seat 0 goes first, and draws from the start of `deck`."""
    state = new_state(config)
    state.sides[0].deck, state.sides[1].deck = deck[::-1], [GERM] * 20
    do(state, "go_first")
    return state


def test_decks_are_shuffled_and_either_seat_may_win_the_toss():
    states = [MODEL.new_game(settings_with(), seed) for seed in range(8)]
    assert {(state.decision, state.seat) for state in states} == {("toss", 0), ("toss", 1)}
    assert len({tuple(state.sides[0].deck) for state in states}) == 8
    assert not any(side.hand for state in states for side in state.sides)


@pytest.mark.parametrize(("choice", "first"), [("go_first", 1), ("go_second", 0)])
def test_the_winner_of_the_toss_chooses_who_goes_first(choice, first):
    state = new_state(decks=[[GERM] * 40] * 2)
    state.set_up()
    state.seat = 1
    do(state, choice)
    assert (state.first, state.seat, state.decision, state.turn) == (first, first, "main", 1)


def test_without_a_toss_the_first_seat_starts():
    state = new_state({"opening.toss": False}, [[GERM] * 40] * 2)
    state.set_up()
    assert (state.seat, state.decision) == (0, "main")


@pytest.mark.parametrize(
    ("config", "first", "second"),
    [
        ({}, (4, 6), (5, 7)),
        ({"opening.skip_start_step": False}, (5, 7), (5, 7)),
        ({"opening": {"dna": 2, "hand": 3}, "turn": {"dna": 4, "draw": 2}}, (2, 3), (6, 5)),
    ],
)
def test_only_the_first_turn_has_no_start_step(config, first, second):
    state = dealt([GERM] * 20, config)
    assert (state.sides[0].dna, len(state.sides[0].hand)) == first
    do(state, "play", GERM)
    end_turns(state)
    assert (state.seat, state.sides[1].dna, len(state.sides[1].hand)) == (1, *second)


def test_a_hand_without_a_tier_1_microbe_is_shown_and_goes_under_the_deck_until_one_comes():
    crumbs, blanks = [food()] * 6, [BLANK] * 6
    state = dealt([*crumbs, *blanks, GERM, *blanks, BLANK])
    do(state, "mulligan")
    assert (state.decision, state.sides[0].hand) == ("mulligan", tuple(blanks))
    assert state.view(1).opponent.bottom == tuple(crumbs)
    assert "Crumb, Crumb" in "".join(event.seen_by(1) for event in state.events)
    do(state, "mulligan")
    assert state.sides[0].hand == (*[BLANK] * 5, GERM)
    assert state.sides[0].deck[::-1] == [BLANK, BLANK, *crumbs, *blanks]
    assert state.decision == "main"


def test_a_mulligan_is_optional_and_its_size_a_setting():
    kept, redrawn = (dealt([BLANK] * 6 + [GERM] * 9, {"opening.mulligan_hand": 4}) for _ in range(2))
    do(kept, "keep")
    do(redrawn, "mulligan")
    assert (kept.decision, kept.sides[0].hand) == ("main", (BLANK,) * 6)
    assert redrawn.sides[0].hand == (GERM,) * 4


def test_no_other_hand_may_mulligan():
    assert "mulligan" not in kinds(dealt([germ(dna=9), *[BLANK] * 9]))


def next_turn_with_three_stressed(dna, config=None):
    state = position(theirs=[GERM] * 3, config=config)
    for tag in ("1A", "2A", "2B", "2C"):
        change(state, tag, stressed=True)
    state.sides[1].dna = dna
    end_turns(state)
    return state


def test_one_microbe_recovers_free_and_others_for_1_dna_each():
    state = next_turn_with_three_stressed(dna=4)
    assert kinds(state) == {"unstress"}
    do(state, "unstress", microbe="2B")
    assert (state.sides[1].dna, stressed(state)) == (5, ["1A", "2A", "2C"])
    assert kinds(state) == {"unstress", "done"}
    do(state, "unstress", microbe="2A")
    do(state, "unstress", microbe="2C")
    # With none left stressed, no more can be paid.
    assert (state.sides[1].dna, stressed(state), state.decision) == (3, ["1A"], "main")


def test_paid_recovery_may_be_declined_and_ends_with_the_dna():
    declined, broke = next_turn_with_three_stressed(dna=4), next_turn_with_three_stressed(dna=0)
    for state, last in ((declined, Move("done")), (broke, Move("unstress", microbe="2B"))):
        do(state, "unstress", microbe="2A")
        state.apply(last)
        assert state.decision == "main"
    assert (declined.sides[1].dna, stressed(declined)) == (5, ["1A", "2B", "2C"])
    assert (broke.sides[1].dna, stressed(broke)) == (0, ["1A", "2C"])


def test_the_numbers_of_recovery_are_settings():
    state = next_turn_with_three_stressed(4, {"turn": {"free_unstress": 2, "unstress_cost": 3}})
    for tag in ("2A", "2B", "2C"):
        do(state, "unstress", microbe=tag)
    assert state.sides[1].dna == 2


def test_all_food_recovers_and_grows_in_its_owners_start_step():
    plain, capped, endless = food(), food(growth=2, max_counters=3), food(growth=1)
    state = position()
    state.sides[0].food = before = (
        Food(plain, 0, True),
        Food(capped, 0, True),
        Food(capped, 2),
        Food(endless, 7),
    )
    end_turns(state)
    assert state.sides[0].food == before
    end_turns(state)
    assert state.sides[0].food == (Food(plain, 0), Food(capped, 2), Food(capped, 3), Food(endless, 8))


def test_only_food_and_tier_1_microbes_are_played_and_they_cost_dna():
    two, crumb = germ("gain 1 DNA", dna=2), food(counters=3)
    state = position(hand=[two, two, crumb, germ(tier=2), germ(dna=5)])
    assert {move.card for move in state.options() if move.card} == {two, crumb}
    do(state, "play", two)
    do(state, "play", crumb)
    assert (state.sides[0].dna, state.sides[0].food) == (1, (Food(crumb, 3),))
    assert (state.microbes["1B"].card, state.microbes["1B"].energy) == (two, 0)
    with pytest.raises(IllegalAction):
        do(state, "play", two)


def test_a_new_microbe_acts_from_its_next_turn():
    state = position(hand=[card := germ("gain 1 DNA")])
    do(state, "play", card)
    assert kinds(state) == {"end"}
    end_turns(state, 2)
    assert kinds(state) == {"act", "end"}


@pytest.mark.parametrize("actions", [1, 2])
def test_each_unstressed_microbe_has_one_action(actions):
    card = germ("gain 1 DNA", "gain 1 energy")
    state = position([card] * 3, [card], config={"turn.actions": actions})
    change(state, "1C", stressed=True)
    for _ in range(actions):
        assert {move.microbe for move in state.options()} == {"1A", "1B", ""}
        act(state)
    assert {move.microbe for move in state.options()} == {"1B", ""}
    assert state.sides[0].dna == 4 + actions


def test_an_action_is_paid_from_the_microbes_own_energy():
    state = position([germ("pay 2 energy and pay 3 DNA to draw 2")] * 3)
    for tag, energy in (("1A", 3), ("1B", 1), ("1C", 3)):
        change(state, tag, energy=energy)
    assert {move.microbe for move in state.options()} == {"1A", "1C", ""}
    act(state)
    assert [microbe.energy for microbe in state.owned(0)] == [1, 1, 3]
    assert (state.sides[0].dna, len(state.sides[0].hand)) == (1, 2)
    assert "act" not in kinds(state), "1C has the energy, but the DNA would go below 0"


@pytest.mark.parametrize(
    ("action", "dna"),
    [("lose 3 DNA", [1, 4]), ("lose 9 DNA", [0, 4]), ("drain 3 DNA", [4, 1]), ("drain 9 DNA", [4, 0])],
)
def test_a_loss_of_dna_stops_at_0(action, dna):
    state = position([germ(action)])
    act(state)
    assert [side.dna for side in state.sides] == dna


@pytest.mark.parametrize(("config", "kept"), [({}, 6), ({"turn.hand_limit": 3}, 3)])
def test_the_current_player_discards_down_to_the_limit_and_no_card_can_be_played(config, kept):
    hand = [mutation(), *[BLANK] * 7]
    state = position(hand=hand, their_hand=hand, config=config)
    end_turns(state)
    for _ in range(8 - kept):
        assert (state.seat, kinds(state)) == (0, {"discard"})
        do(state, "discard", BLANK)
    assert (state.turn, len(state.sides[0].hand), len(state.sides[1].hand)) == (4, kept, 9)
    assert state.view(1).opponent.discards == (BLANK,) * (8 - kept)


def test_a_player_loses_by_ending_their_own_turn_without_a_microbe_whatever_their_food():
    state = position(theirs=[])
    state.sides[1].food = (Food(food(), 2),)
    end_turns(state)
    assert not state.result
    end_turns(state)
    assert won(state) == (0, WIPED_OUT)


def test_a_microbe_played_in_time_saves_them():
    state = position(mine=[], hand=[GERM])
    do(state, "play", GERM)
    end_turns(state)
    assert not state.result


@pytest.mark.parametrize(("tier", "config"), [(3, {}), (2, {"evolution.winning_tier": 2})])
def test_paying_the_evolve_cost_of_the_top_tier_wins_at_once(tier, config):
    state = position([germ(tier=tier)], their_hand=[mutation("stress")], config=config)
    change(state, "1A", energy=3)
    do(state, "evolve", microbe="1A")
    assert won(state) == (0, EVOLVED)


def test_an_empty_deck_loses_only_when_a_card_must_be_drawn():
    state = position([germ("mill 12")])
    act(state)
    assert (state.result, state.sides[1].deck, state.sides[1].discards) == (None, [], (BLANK,) * 10)
    end_turns(state)
    assert won(state) == (0, DECKED)


@pytest.mark.parametrize(
    ("action", "result"),
    [
        ("draw 10", None),
        ("draw 11", (1, DECKED)),
        ("opponent draws 10", None),
        ("opponent draws 11", (0, DECKED)),
        ("draw 11 and opponent draws 11", (1, DECKED)),
    ],
)
def test_a_card_can_force_the_losing_draw(action, result):
    state = position([germ(action)])
    act(state)
    assert won(state) == result


def test_draws_are_narrated_to_their_owner_alone():
    state = position([germ("draw 2")])
    act(state)
    assert [state.events[-1].seen_by(seat) for seat in (0, 1)] == [
        "  Ada draws Blank, Blank.",
        "  Ada draws 2 cards.",
    ]
