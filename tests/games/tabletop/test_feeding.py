"""The watering hole, and the traits that bring plants."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evosim.games.tabletop.model import TabletopState
from evosim.games.tabletop.moves import Move
from evosim.games.tabletop.rules import BANK
from tests.games.tabletop.positions import (
    PASS,
    SPARE,
    animal,
    attack,
    feeding,
    food,
    graze,
    play,
    populations,
    position,
)

THINK = Move("think", 0)


@pytest.mark.parametrize(
    ("before", "cards", "after"), [(0, (5, 3, -2), 6), (4, (-3, 1, 0), 2), (1, (-3, -2), 0)]
)
def test_food_cards_add_to_the_hole_or_take_what_there_is(before, cards, after):
    state = feeding([], hole=before, food=cards)
    assert (state.hole, len(state.discards), state.food_cards) == (after, len(cards), {})


def test_seats_feed_in_turn_from_the_first_player_and_the_fed_sit_out():
    state = position([animal(pop=3)], [animal()], [animal(pop=2)], hole=9)
    state.first = 1
    state.begin_feeding()
    order = []
    while state.phase == "feeding":
        assert state.legal_actions() == (graze(),)
        order.append(state.seat)
        play(state, graze())
    assert (order, state.hole) == ([1, 2, 0, 2, 0, 0], 3)


def test_the_unfed_starve_food_is_bagged_and_the_first_player_moves_on():
    row = [animal("horns climbing"), animal(pop=4), animal()]
    state = play(feeding(row, hole=3, kind=TabletopState), graze(1), graze(2), graze(1))
    assert (populations(state), food(state), state.bags[0]) == ([2, 1], [0, 0], 3)
    # Two cards for the dead species' traits, and then the new round's three and one for each species.
    assert (state.turn, state.first, state.seat, len(state.hands[0])) == (2, 1, 1, 2 + 3 + 2)
    assert state.history[0].items() >= {"starved": 3, "extinctions": 1, "plants_eaten": 3}.items()


def test_plants_left_in_the_hole_stay_for_the_next_round():
    assert play(feeding([animal()], hole=3, kind=TabletopState), graze()).hole == 2


def test_a_long_neck_takes_a_plant_from_the_bank_first():
    state = feeding([animal("long_neck", pop=2)], food=[4])
    assert (food(state), state.hole) == ([1], 4)


@pytest.mark.parametrize(("pop", "hole", "eaten"), [(3, 5, 2), (1, 5, 1), (3, 1, 1)])
def test_foraging_takes_one_more_if_there_is_room_and_a_plant(pop, hole, eaten):
    state = play(feeding([animal("foraging", pop=pop)], hole=hole), graze())
    assert (food(state), state.hole) == ([eaten], hole - eaten)


def test_foraging_adds_one_to_every_feeding_on_plants():
    row = [animal("long_neck foraging intelligence", pop=6)]
    state = feeding(row, hand=[SPARE])
    assert food(state) == [2]
    assert food(play(state, THINK)) == [5]


def test_cooperation_chains_right_from_the_same_source_once_a_feeding():
    row = [animal(pop=3), *[animal("cooperation foraging", pop=3)] * 2, animal(pop=3), animal(pop=3)]
    state = play(feeding(row, hole=9), graze(1))
    assert (food(state), state.hole) == ([0, 2, 2, 1, 0], 4)


@pytest.mark.parametrize("block", [animal("cooperation", food=1), animal("cooperation carnivore")])
def test_cooperation_stops_at_a_species_that_takes_nothing(block):
    state = play(feeding([animal("cooperation"), block, animal()], hole=9), graze())
    assert (food(state)[2], state.hole) == (0, 8)


def test_cooperation_finds_nothing_in_an_empty_hole():
    assert food(play(feeding([animal("cooperation"), animal()], hole=1), graze())) == [1, 0]


def test_long_neck_and_intelligence_set_off_cooperation_from_the_bank():
    state = feeding([animal("long_neck intelligence cooperation", pop=3), animal(pop=3)], hand=[SPARE])
    assert food(state) == [1, 1]
    assert food(play(state, THINK)) == [3, 2]


eaters = st.builds(
    lambda traits, pop: animal(" ".join(sorted(traits)), pop=pop),
    st.sets(st.sampled_from(["long_neck", "cooperation", "foraging", "fat_tissue"]), min_size=2, max_size=3),
    st.integers(1, 6),
)


@given(st.lists(eaters, min_size=2, max_size=4), st.data())
def test_the_order_of_long_necks_makes_no_difference_so_nobody_is_asked(row, data):
    chosen = position(row)
    for index in data.draw(st.permutations(range(len(row)))):
        if "long_neck" in row[index].traits:
            chosen.feed(0, index, 1, BANK)
    assert chosen.rows == feeding(row).rows


@pytest.mark.parametrize(("hole", "cards", "pop", "after"), [(1, [-3], 2, 3), (0, [5], 2, 2), (1, [], 6, 6)])
def test_fertile_looks_at_the_hole_before_the_food_cards(hole, cards, pop, after):
    assert populations(feeding([animal("fertile", pop=pop)], hole=hole, food=cards)) == [after]


def test_fat_is_optional_comes_after_feeding_and_is_limited_by_body_size():
    state = feeding([animal("fat_tissue", body=2)], hole=9)
    assert state.legal_actions() == (graze(),)
    assert play(state, graze()).legal_actions() == (graze(), PASS)
    play(state, graze(), graze())
    assert (food(state), state.rows[0][0].fat, state.phase) == ([1], 2, "fed")


def test_food_that_a_trait_brings_spills_into_fat():
    assert feeding([animal("fat_tissue long_neck foraging", body=3)]).rows[0][0].fat == 1


def test_fat_moves_on_after_fertile_sets_nothing_off_and_keeps_what_does_not_fit():
    row = [animal("fat_tissue cooperation fertile", body=4, fat=3), animal()]
    state = feeding(row, hole=1)
    assert (food(state), state.rows[0][0].fat) == ([2, 0], 1)


def test_fat_is_not_bagged_at_the_end_of_a_round_but_is_when_its_species_dies():
    stout = animal("fat_tissue", body=2, fat=2)
    state = feeding([stout], kind=TabletopState)
    assert (state.bags[0], state.rows[0][0].fat) == (1, 1)
    assert play(feeding([animal("carnivore", body=3)], [stout]), attack(1)).bags[1] == 2


def test_intelligence_is_optional_and_does_not_use_up_the_turn():
    rows = [animal("intelligence", pop=6)], [animal()]
    assert feeding(*rows, hand=[SPARE]).legal_actions() == (THINK, PASS)
    state = play(feeding(*rows, hand=[SPARE] * 2, hole=2), THINK, THINK)
    assert (food(state), state.hands[0], state.hole) == ([4], (), 2)
    assert (state.seat, state.legal_actions()) == (0, (graze(),))


def test_a_seat_that_passed_is_asked_again_once_another_has_eaten():
    state = feeding([animal("fat_tissue", food=1)], [animal()], hole=5)
    assert play(state, PASS, graze()).seat == 0
    assert play(state, PASS).phase == "fed"


def test_house_rules_change_the_numbers_of_feeding():
    rules = {"traits": {"long_neck": 2, "foraging": 3, "cooperation": 2, "fertile": 2, "intelligence": 1}}
    row = [animal("intelligence fertile"), animal("long_neck foraging cooperation", pop=6), animal(pop=6)]
    state = play(feeding(row, hole=1, hand=[SPARE], rules=rules), THINK)
    assert (populations(state), food(state)) == ([3, 6, 6], [1, 5, 2])
