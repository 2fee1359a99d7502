"""Mutations and responses, worked by hand."""

import pytest

from evosim.games.microbes.pieces import Attached, Food
from tests.games.microbes.positions import (
    act,
    attach,
    change,
    do,
    end_turns,
    food,
    germ,
    kinds,
    mutate,
    mutation,
    position,
    settle,
    stressed,
)

QUIRK, SHOCK = mutation(), mutation("stress", name="Shock")


@pytest.mark.parametrize("host", ["1A", "2A"])
def test_a_mutation_costs_dna_and_changes_either_players_microbe(host):
    card = mutation("gain 2 energy and draw 1", "attack", dna=3, strength=2, tolerance=1, evolve=4)
    state = position(hand=[card])
    mutate(state, card, host)
    after = state.microbes[host]
    assert (after.strength, after.tolerance, after.evolve_cost, after.energy) == (4, 3, 7, 2)
    assert (after.mutations, after.actions) == ((Attached(card, 0),), card.actions)
    assert [(side.dna, len(side.hand)) for side in state.sides] == [(1, 1), (4, 0)]


def test_numbers_have_floors_and_energy_falls_with_the_evolve_cost():
    state = position(hand=[card := mutation(strength=-5, tolerance=-5, evolve=-5)])
    change(state, "2A", energy=3)
    mutate(state, card, "2A")
    after = state.microbes["2A"]
    assert (after.strength, after.tolerance, after.evolve_cost, after.energy) == (0, 0, 1, 1)
    assert after.mutations == (Attached(card, 0),)


@pytest.mark.parametrize(
    ("load", "strength", "attaches"), [(0, 2, 1), (0, 3, 0), (1, 1, 1), (1, 2, 0), (2, 0, 1)]
)
def test_a_mutation_over_the_tolerance_alone_or_in_total_is_discarded(load, strength, attaches):
    old, new = mutation(name="Old", mutation_strength=load), mutation("draw 1", mutation_strength=strength)
    state = position(hand=[new])
    attach(state, "2A", old, 1)
    mutate(state, new, "2A")
    assert [card for card, _ in state.microbes["2A"].mutations] == [old, new][: 1 + attaches]
    side = state.sides[0]
    assert (side.dna, len(side.hand), side.discards) == (3, attaches, (new,) * (not attaches))


@pytest.mark.parametrize(("answer", "energy", "attached"), [("pay", 1, 1), ("refuse", 3, 0)])
@pytest.mark.parametrize(("host", "owner"), [("1A", 0), ("2A", 1)])
def test_the_hosts_owner_decides_whether_it_pays_the_energy(host, owner, answer, energy, attached):
    state = position(hand=[card := mutation(energy=2)])
    change(state, host, energy=3)
    mutate(state, card, host)
    assert (state.seat, kinds(state)) == (owner, {"pay", "refuse"})
    do(state, answer)
    assert (state.microbes[host].energy, len(state.microbes[host].mutations)) == (energy, attached)
    assert state.sides[0].discards == (card,) * (not attached)


@pytest.mark.parametrize(("energy", "strength"), [(1, 1), (3, 3)], ids=["too poor", "over the tolerance"])
def test_no_energy_is_paid_for_a_mutation_that_cannot_attach(energy, strength):
    state = position([germ(), germ()], hand=[card := mutation(energy=2, mutation_strength=strength)])
    change(state, "1A", energy=energy)
    change(state, "1B", energy=3)
    mutate(state, card, "1A")
    assert (state.decision, state.microbes["1A"].energy, state.sides[0].discards) == ("main", energy, (card,))


def test_the_last_mutation_played_attaches_first_and_may_crowd_out_the_first():
    first, second, third = (mutation(name=name) for name in ("First", "Second", "Third"))
    state = position(hand=[first, third], their_hand=[second])
    for card in (first, second, third):
        assert not state.microbes["1A"].mutations
        mutate(state, card, "1A")
    assert state.microbes["1A"].mutations == (Attached(third, 0), Attached(second, 1))
    assert state.sides[0].discards == (first,)


def test_a_mutation_whose_target_dies_first_is_discarded():
    state = position(hand=[QUIRK], their_hand=[SHOCK])
    change(state, "1A", stressed=True)
    mutate(state, QUIRK, "1A")
    mutate(state, SHOCK, "1A")
    assert [side.discards for side in state.sides] == [(germ(), QUIRK), (SHOCK,)]


def test_a_response_changes_the_strengths_before_the_attack_is_applied():
    armour = mutation(strength=2)
    state = position([germ("attack and gain 1 DNA", strength=3)], their_hand=[armour])
    act(state, target="2A")
    assert (state.seat, stressed(state)) == (1, [])
    mutate(state, armour, "2A")
    assert (stressed(state), [side.dna for side in state.sides]) == (["1A", "2A"], [4, 3])


def test_a_player_may_respond_to_their_own_action_but_with_no_organism_or_action():
    claws = mutation(strength=1)
    state = position([germ("attack")] * 2, hand=[claws, germ(), food()])
    act(state, target="2A")
    assert [move.card for move in state.options() if move.kind not in ("pass", "doze")] == [claws]
    mutate(state, claws, "1A")
    assert stressed(state) == ["2A"]


@pytest.mark.parametrize(
    ("response", "host", "hurt"),
    [(SHOCK, "1A", ["1A", "2A"]), (SHOCK, "2A", []), (mutation("purge"), "1A", ["2A"])],
    ids=["the attacker is stressed", "the defender dies", "the action is lost"],
)
def test_an_impossible_action_is_cancelled_but_stays_paid_and_spent(response, host, hurt):
    state = position([germ("gain 1 energy")], [germ(), germ()], their_hand=[response])
    attach(state, "1A", mutation("", "pay 1 energy and pay 2 DNA to attack and draw 1"), 0)
    change(state, "1A", energy=2)
    change(state, "2A", stressed=True)
    act(state, target="2A", action=1)
    mutate(state, response, host)
    assert (stressed(state), state.microbes["1A"].energy) == (hurt, 1)
    assert (state.sides[0].dna, state.sides[0].hand, kinds(state)) == (2, (), {"end"})


def test_a_cancelled_meal_leaves_the_food():
    crumb = food(counters=1)
    state = position([germ("consume to gain 2 energy")], their_hand=[SHOCK] * 2, larder=[crumb])
    act(state)
    mutate(state, SHOCK, "1A")
    mutate(state, SHOCK, "1A")
    assert (state.owned(0), state.sides[0].food, state.decision) == ([], (Food(crumb, 1),), "main")


def test_a_cancelled_evolution_costs_the_energy_but_not_the_card():
    state = position(hand=[heir := germ(tier=2)], their_hand=[SHOCK])
    change(state, "1A", energy=3)
    do(state, "evolve", microbe="1A")
    mutate(state, SHOCK, "1A")
    assert (state.microbes["1A"].card.tier, state.microbes["1A"].energy) == (1, 0)
    assert (state.sides[0].hand, state.sides[0].dna) == ((heir,), 4)


def test_a_response_can_undo_the_one_that_would_cancel_an_action():
    cure = mutation("unstress", name="Cure")
    state = position([germ("gain 3 DNA")], hand=[cure], their_hand=[SHOCK])
    act(state)
    mutate(state, SHOCK, "1A")
    do(state, "pass")
    assert (stressed(state), len(state.stack)) == (["1A"], 1)
    mutate(state, cure, "1A")
    assert (stressed(state), state.sides[0].dna) == ([], 6)


def test_a_purging_mutation_discards_the_others_and_stays():
    state = position(hand=[cleanser := mutation("purge", name="Cleanser")])
    attach(state, "1A", QUIRK, 1)
    mutate(state, cleanser, "1A")
    assert (state.microbes["1A"].mutations, state.sides[1].discards) == ((Attached(cleanser, 0),), (QUIRK,))


def test_the_opponent_has_a_chance_after_each_play_and_before_the_main_step_ends():
    state = position(hand=[germ(), germ()], their_hand=[QUIRK])
    do(state, "play", germ())
    assert (state.seat, state.decision, state.stack) == (1, "respond", ())
    do(state, "pass")
    do(state, "end")
    mutate(state, QUIRK, "1B")
    assert (state.turn, state.seat, kinds(state)) == (3, 0, {"play", "end"})


def test_the_opponent_has_a_chance_as_the_main_step_begins_but_not_in_the_start_step():
    state = position(theirs=[germ(), germ()], hand=[QUIRK])
    change(state, "2A", stressed=True)
    end_turns(state)
    assert (state.seat, state.decision) == (1, "unstress")
    do(state, "unstress", microbe="2A")
    assert (state.seat, state.decision) == (0, "respond")


def test_a_player_without_the_dna_cannot_respond():
    state = position([germ("gain 1 DNA")], their_hand=[mutation(dna=5)])
    act(state)
    assert (state.decision, state.sides[0].dna) == ("main", 5)


@pytest.mark.parametrize(
    ("provoke", "asked"),
    [
        (lambda state: act(state, "1B"), False),
        (lambda state: act(state, "1B", "2A", action=1), True),
        (lambda state: mutate(state, QUIRK, "1B"), True),
        (lambda state: do(state, "evolve", microbe="1B"), True),
    ],
    ids=["a plain action", "an attack", "a mutation", "an evolution"],
)
def test_a_dozing_player_is_asked_only_when_provoked(provoke, asked):
    state = position([germ("gain 1 DNA", "attack")] * 2, hand=[QUIRK], their_hand=[SHOCK])
    state.sides[0].dozing = True
    change(state, "1B", energy=3)
    act(state)
    do(state, "doze")
    provoke(state)
    assert (state.seat == 1) == asked
    settle(state)
    assert state.sides[1].dozing != asked


@pytest.mark.parametrize(("energy", "asked"), [(2, False), (3, True)])
def test_a_dozing_player_is_woken_before_a_win_by_evolving(energy, asked):
    state = position(theirs=[germ(tier=3)], hand=[SHOCK])
    state.sides[0].dozing = True
    change(state, "2A", energy=energy)
    do(state, "end")
    assert (state.turn, state.seat == 0) == (4, asked)
