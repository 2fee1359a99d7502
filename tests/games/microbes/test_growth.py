"""Energy, food and evolving, worked by hand."""

import pytest

from evosim.games.microbes.pieces import Food, Microbe
from tests.games.microbes.positions import (
    act,
    attach,
    change,
    do,
    end_turns,
    food,
    germ,
    kinds,
    mutation,
    position,
)

EATER = germ("consume to gain 2 energy")


@pytest.mark.parametrize(("before", "after"), [(0, 2), (1, 3), (2, 3), (3, 3)])
def test_energy_stops_at_the_evolve_cost(before, after):
    state = position([germ("gain 2 energy")])
    change(state, "1A", energy=before)
    act(state)
    assert state.microbes["1A"].energy == after


def test_food_loses_its_counters_then_is_stressed_then_discarded_and_feeds_each_time():
    crumb = food(counters=2)
    state = position([EATER] * 4, larder=[crumb])
    left = [(Food(crumb, 1),), (Food(crumb, 0),), (Food(crumb, 0, stressed=True),), ()]
    for tag, larder in zip(["1A", "1B", "1C", "1D"], left, strict=True):
        act(state, tag)
        assert (state.sides[0].food, state.microbes[tag].energy) == (larder, 2)
    assert state.sides[0].discards == (crumb,)


def test_food_eaten_once_a_turn_lasts():
    state = position([EATER], larder=[food()])
    for _ in range(3):
        act(state)
        end_turns(state, 2)
    assert state.sides[0].food == (Food(food(), 0),)


def test_one_of_two_like_foods_is_eaten_and_the_bite_is_a_setting():
    crumb = food(counters=3)
    state = position([EATER], larder=[crumb] * 2, config={"turn.counters_consumed": 2})
    act(state)
    assert state.sides[0].food == (Food(crumb, 1), Food(crumb, 3))


def test_only_ones_own_food_is_eaten_even_if_new_and_only_with_consume():
    state = position([EATER, germ()], hand=[food()])
    state.sides[1].food = (Food(food(counters=5), 5),)
    assert "act" not in kinds(state)
    do(state, "play", food())
    assert [(m.microbe, m.food) for m in state.options() if m.kind == "act"] == [("1A", Food(food(), 0))]


def evolving(parent, hand, config=None):
    state = position([parent], hand=hand, config=config)
    change(state, "1A", energy=3)
    return state


@pytest.mark.parametrize("lack", [{"energy": 2}, {"stressed": True}, {"moves": 0}])
def test_evolving_needs_the_full_cost_and_the_turns_action(lack):
    state = evolving(germ(), [germ(tier=2)])
    assert "evolve" in kinds(state)
    change(state, "1A", **lack)
    assert "evolve" not in kinds(state)


@pytest.mark.parametrize(
    ("parent", "child", "allowed"),
    [
        ({}, {"tier": 2}, True),
        ({"tier": 2}, {"tier": 3}, True),
        ({}, {"tier": 1}, False),
        ({}, {"tier": 3}, False),
        ({"tier": 2}, {"tier": 1}, False),
        ({}, {"tier": 2, "phylum": "spheres"}, False),
        ({}, {"tier": 2, "phylum": "any"}, True),
        ({"phylum": "any"}, {"tier": 2}, True),
        ({"phylum": "any"}, {"tier": 3}, False),
        ({}, {"tier": 2, "dna": 4}, True),
        ({}, {"tier": 2, "dna": 5}, False),
    ],
)
def test_the_successor_is_one_tier_higher_of_a_matching_phylum_and_costs_its_dna(parent, child, allowed):
    state = evolving(germ(**parent), [germ(**child)])
    do(state, "evolve", microbe="1A")
    assert ("become" in kinds(state)) == allowed


def test_the_step_between_tiers_is_a_setting():
    state = evolving(germ(), [germ(tier=2), germ(tier=3)], {"evolution.step": 2})
    do(state, "evolve", microbe="1A")
    assert [move.card.tier for move in state.options() if move.card] == [3]


def test_the_parent_and_its_mutations_go_to_their_owners_piles_and_the_successor_waits_a_turn():
    parent, child = germ(), germ("gain 1 DNA", name="Heir", tier=2, dna=3, strength=5)
    own, hostile = mutation(name="Own", strength=1), mutation(name="Hostile")
    state = evolving(parent, [child])
    attach(state, "1A", own, 0)
    attach(state, "1A", hostile, 1)
    do(state, "evolve", microbe="1A")
    do(state, "become", child)
    assert state.owned(0) == [Microbe("1A", 0, child, 5, 2, 3, child.actions, (), energy=0, moves=0)]
    assert [side.discards for side in state.sides] == [(own, parent), (hostile,)]
    assert (state.sides[0].dna, state.sides[0].hand, kinds(state)) == (1, (), {"end"})


def test_the_successor_is_optional_but_the_energy_and_the_action_are_spent():
    parent = germ("gain 1 DNA")
    state = evolving(parent, [germ(tier=2)])
    do(state, "evolve", microbe="1A")
    do(state, "stay")
    assert (state.microbes["1A"].card, state.microbes["1A"].energy, kinds(state)) == (parent, 0, {"end"})
