"""Dealing, choosing food, playing cards, the last round and the scoring."""

import pytest

from evosim.games.interface import IllegalAction
from evosim.games.tabletop.cards import Card
from evosim.games.tabletop.model import MODEL, TabletopState
from evosim.games.tabletop.moves import Move
from tests.games.tabletop.positions import (
    DONE,
    SPARE,
    animal,
    attack,
    feeding,
    play,
    playing,
    position,
    settings,
)

NECK, HORNS = Card("long_neck", 5), Card("horns", 2)


def kinds(state):
    return {action.kind for action in state.legal_actions()}


def dealt(*rows, **details):
    state = position(*rows, kind=TabletopState, **details)
    state.deal()
    return state


@pytest.mark.parametrize(("seats", "boxed"), [(2, 40), (3, 0), (6, 0)])
def test_everyone_starts_with_one_plain_species_and_four_cards(seats, boxed):
    state = MODEL.new_game(settings(seats))
    assert [[species[:4] for species in row] for row in state.rows] == [[(1, 1, 0, ())]] * seats
    assert [len(hand) for hand in state.hands] == [4] * seats
    assert (len(state.box), len(state.deck), state.hole) == (boxed, 129 - boxed - 4 * seats, 0)


def test_the_deal_is_three_cards_and_one_a_species_a_free_one_included():
    state = dealt([animal()] * 3, [], [animal()], hand=[NECK])
    assert ([len(hand) for hand in state.hands], len(state.rows[1])) == ([1 + 6, 4, 4], 1)


def test_house_rules_change_the_deal_and_the_new_species():
    rules = {"deal": {"cards": 1, "per_species": 2}, "species.starting_body_size": 3}
    state = dealt([animal()] * 2, [], [], rules=rules)
    assert ([len(hand) for hand in state.hands], state.rows[1][0].body_size) == ([5, 3, 3], 3)


def test_a_food_card_is_compulsory_leaves_the_hand_and_stays_secret():
    state = dealt([animal()], hand=[NECK])
    assert kinds(state) == {"offer"}
    state.apply(Move("offer", card=NECK))
    assert NECK not in state.hands[0]
    assert (state.view(0).food_card, state.view(1).food_card) == (NECK, None)
    assert NECK in state.view(1).unseen()
    assert state.events[-1].seen_by(1) == ""


def test_a_discard_buys_one_population_or_one_body_size_up_to_six():
    state = playing([animal(body=5, pop=5)], hand=[HORNS, NECK, SPARE])
    play(state, Move("body", 0), Move("population", 0))
    assert (state.rows[0][0][:2], state.discards) == ((6, 6), (HORNS, NECK))
    assert not kinds(state) & {"body", "population"}


def test_new_species_go_at_either_end_without_limit():
    state = playing([animal(body=2), animal(body=3)], hand=[SPARE] * 30)
    play(state, Move("new_left"), *[Move("new_right")] * 29)
    assert [species.body_size for species in state.rows[0]] == [1, 2, 3] + [1] * 29
    assert len({species.name for species in state.rows[0][3:]}) == 29
    assert kinds(state) == {"done"}


def test_a_species_cannot_have_a_trait_twice_but_another_species_can_have_it():
    other_neck = Card("long_neck", 9)
    state = play(playing([animal(), animal()], hand=[NECK, other_neck]), Move("trait", 0, NECK))
    with pytest.raises(IllegalAction):
        state.apply(Move("trait", 0, other_neck))
    assert play(state, Move("trait", 1, other_neck)).uses == {(0, "long_neck"): 2}


@pytest.mark.parametrize(("seats", "traits"), [(2, "horns climbing"), (3, "horns climbing fertile")])
def test_a_full_species_must_drop_a_trait_to_take_another(seats, traits):
    state = playing([animal(traits)], *[[]] * (seats - 1), hand=[NECK])
    assert "trait" not in kinds(state)
    play(state, Move("drop", 0, Card("horns", 0)), Move("trait", 0, NECK))
    assert (state.discards, state.hands[0]) == ((Card("horns", 0),), ())


def test_dropping_fat_tissue_bags_the_fat():
    state = play(playing([animal("fat_tissue", body=3, fat=2)]), Move("drop", 0, Card("fat_tissue", 0)))
    assert (state.bags[0], state.rows[0][0].fat, state.rows[0][0].traits) == (2, 0, ())


def test_traits_stay_face_down_until_every_seat_has_played():
    state = playing([animal()], [animal()], [animal()], hand=[HORNS, NECK])
    play(state, Move("trait", 0, NECK), Move("body", 0), DONE, DONE)
    seen = state.view(2).players[0].species[0]
    assert (state.seat, seen.body_size, seen.traits, seen.face_down) == (2, 2, (), (None,))
    assert not any("long neck" in event.seen_by(2) for event in state.events)
    assert play(state, DONE).view(2).players[0].species[0].traits == ("long_neck",)
    revealed = next(event for event in state.events if "revealed" in event.text)
    assert revealed.seen_by(2) == "\nThe traits are revealed.\n    long neck\n"
    assert revealed.text.count("body") == 3


@pytest.mark.parametrize(
    ("seats", "quick_play", "at_once"),
    [(5, "none", False), (6, "none", True), (6, False, False), (3, True, True)],
)
def test_in_quick_play_a_later_seat_learns_nothing_of_an_earlier_ones_plays(seats, quick_play, at_once):
    def after(*moves):
        rows = [[animal("fat_tissue", fat=1)]] * seats
        state = play(playing(*rows, hand=[HORNS, NECK], rules={"quick_play": quick_play}), *moves, DONE)
        return state, (state.view(1), [line for event in state.events if (line := event.seen_by(1))])

    busy, known = after(Move("new_left"), Move("trait", 0, NECK), Move("drop", 1, Card("fat_tissue", 0)))
    assert (known == after()[1]) is at_once
    play(busy, *[DONE] * (seats - 1))
    assert (len(busy.view(1).players[0].species), len(busy.view(1).discards)) == (2, 2)


def test_running_out_in_the_deal_reshuffles_and_makes_that_round_the_last():
    state = position([animal()], [animal()], [animal()], deck=11, kind=TabletopState)
    state.discards = (NECK,) * 5
    state.deal()
    assert (state.last_round, state.turn, len(state.deck), state.discards) == (2, 2, 4, ())
    assert sum(hand.count(NECK) for hand in state.hands) == 1


def test_a_deck_that_is_dealt_exactly_has_not_run_out():
    assert dealt([animal()], [animal()], [animal()], deck=12).last_round is None


def test_a_seat_that_no_card_is_left_for_offers_no_food():
    state = dealt([animal()], [animal()], [animal()], deck=2)
    assert play(state, Move("offer", card=SPARE)).phase == "cards"


def test_running_out_in_an_extinction_makes_the_next_round_the_last():
    rows = [animal("carnivore", body=2)], [animal("fertile foraging")]
    state = play(feeding(*rows, deck=1, kind=TabletopState), attack(1))
    assert (state.last_round, state.turn, state.result) == (2, 2, None)


def ended(*rows, bags, **details):
    state = position(*rows, kind=TabletopState, **details)
    state.last_round, state.bags = 1, list(bags)
    state.begin_feeding()
    return state


def test_running_out_in_the_last_round_adds_no_round():
    assert ended([animal("horns climbing")], [], bags=(1, 0), deck=0).result.winners == (0,)


def test_the_score_is_food_and_population_and_traits_but_not_body_size():
    row = [animal("horns climbing", body=5, pop=3, food=3), animal("burrowing", food=1), animal("ambush")]
    state = ended(row, [animal("fat_tissue", body=3, fat=3)], bags=(10, 0))
    # The third species starves. The other seat lives on one fat and scores the two that are left.
    assert state.scores() == [(10 + 4) + 4 + 3, (1 + 2) + 1 + 1]
    assert state.records()["seats"][0] == {
        "food_points": 14,
        "population_points": 4,
        "trait_points": 3,
        "species": 2,
    }


def test_house_rules_change_the_points():
    rules = {"points": {"food": 2, "population": 3, "trait": 5}}
    assert ended([animal("horns", food=1)], [], bags=(6, 0), rules=rules).scores() == [14 + 3 + 5, 0]


@pytest.mark.parametrize(
    ("rival", "bag", "winners", "ending"),
    [
        (animal(food=1), 9, (1,), "points"),
        (animal(pop=3, food=3), 4, (0,), "tie-break on traits"),
        (animal("horns", pop=3, food=3), 3, (1,), "tie-break on population"),
        (animal("horns", pop=2, food=2), 5, (0, 1), "unbroken tie"),
    ],
)
def test_ties_go_to_traits_then_population_and_are_then_shared(rival, bag, winners, ending):
    # The third seat has the most traits, but is not in the tie.
    state = ended(
        [animal("horns", pop=2, food=2)], [rival], [animal("horns ambush", food=1)], bags=(5, bag, 0)
    )
    assert (state.scores()[0], state.result.winners, state.result.ending) == (10, winners, ending)
