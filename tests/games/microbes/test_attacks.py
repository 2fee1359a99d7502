"""Attacks, worked by hand."""

import pytest

from tests.games.microbes.positions import act, attach, change, do, germ, kinds, mutation, position, stressed


def duel(action, strength=3, **defender):
    """1A is about to attack 2A, whose strength is 2."""
    state = position([germ(action, strength=strength)], [germ(evolve=9)])
    change(state, "2A", **defender)
    return state


@pytest.mark.parametrize(
    ("strength", "hurt", "dna"), [(3, ["2A"], 6), (2, ["1A", "2A"], 6), (1, ["1A", "2A"], 4)]
)
def test_strength_decides_who_is_stressed_and_whether_the_extra_effect_happens(strength, hurt, dna):
    state = duel("attack and gain 2 DNA", strength)
    act(state, target="2A")
    assert (stressed(state), state.sides[0].dna) == (hurt, dna)


@pytest.mark.parametrize(("strength", "hurt", "dna"), [(3, [], 6), (2, ["1A"], 6), (1, ["1A"], 4)])
def test_any_attack_discards_a_stressed_defender_and_its_mutations_to_their_owners(strength, hurt, dna):
    mine, theirs = mutation(name="Mine"), mutation(name="Theirs")
    state = duel("attack and gain 2 DNA", strength, stressed=True)
    attach(state, "2A", mine, 0)
    attach(state, "2A", theirs, 1)
    act(state, target="2A")
    assert (list(state.microbes), stressed(state), state.sides[0].dna) == (["1A"], hurt, dna)
    assert [side.discards for side in state.sides] == [(mine,), (theirs, germ(evolve=9))]


def test_any_other_microbe_can_be_attacked_but_only_with_an_attack_action():
    state = position([germ("attack"), germ()], [germ(), germ()])
    aim, _end = state.options()
    state.apply(aim)
    assert [(move.microbe, move.target) for move in state.options()] == [
        ("1A", t) for t in ("2A", "2B", "1B")
    ]
    do(state, "act", microbe="1A", target="1B", ability=aim.ability)
    assert stressed(state) == ["1A", "1B"]


def test_a_lone_microbe_has_nothing_to_attack():
    assert kinds(position([germ("attack")], [])) == {"end"}


@pytest.mark.parametrize(
    ("own", "theirs", "most"),
    [(0, 5, 2), (0, 1, 1), (2, 5, 1)],
    ids=["as printed", "all that the defender has", "all that the attacker can hold"],
)
@pytest.mark.parametrize("strength", [2, 3])
def test_the_attacker_takes_any_amount_up_to_three_limits(own, theirs, most, strength):
    for amount in range(most + 1):
        state = duel("attack and take 2 energy", strength, energy=theirs)
        change(state, "1A", energy=own)
        act(state, target="2A")
        assert [move.amount for move in state.options()] == list(range(most, -1, -1))
        do(state, "take", amount=amount)
        assert [state.microbes[tag].energy for tag in ("1A", "2A")] == [own + amount, theirs - amount]


def test_a_weaker_attacker_takes_nothing():
    state = duel("attack and take 2 energy", strength=1, energy=5)
    act(state, target="2A")
    assert (state.decision, state.microbes["1A"].energy, state.microbes["2A"].energy) == ("main", 0, 5)


def test_a_dying_defender_is_robbed_and_the_attacks_cost_makes_room():
    state = duel("pay 2 energy to attack and take 3 energy", energy=5, stressed=True)
    change(state, "1A", energy=3)
    act(state, target="2A")
    assert state.options()[0].amount == 2
    do(state, "take", amount=2)
    assert [(tag, microbe.energy) for tag, microbe in state.microbes.items()] == [("1A", 3)]


@pytest.mark.parametrize(
    ("action", "was_stressed", "fate"),
    [
        ("attack and stress", False, None),
        ("attack and stress", True, None),
        ("attack and unstress", False, False),
        ("attack and unstress", True, None),
    ],
)
def test_the_extra_effect_follows_the_stress(action, was_stressed, fate):
    state = duel(action, stressed=was_stressed)
    act(state, target="2A")
    defender = state.microbes.get("2A")
    assert (defender and defender.stressed) is fate
    assert len(state.sides[1].discards) == (fate is None)


def test_sap_and_purge_act_on_the_defender():
    state = duel("attack and sap 2 energy and purge", energy=1)
    attach(state, "2A", mutation(strength=1), 1)
    act(state, target="2A")
    defender = state.microbes["2A"]
    # The strengths are compared while the mutation is still there: 3 against 3.
    assert (defender.energy, defender.strength, stressed(state)) == (0, 2, ["1A", "2A"])
    assert (state.microbes["1A"].energy, state.sides[1].discards) == (0, (mutation(strength=1),))
