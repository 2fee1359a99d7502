"""Cards and positions for worked examples, so that none depends on the cards that ship."""

from evosim.config.resolve import read_settings
from evosim.games.interface import Setup
from evosim.games.microbes.cards import FOOD, MICROBE, MUTATION, NOTHING, Card, read_ability
from evosim.games.microbes.model import MicrobesState
from evosim.games.microbes.pieces import Attached, Food, Microbe, Move
from evosim.games.microbes.settings import Deck, MicrobesSettings
from evosim.games.rng import Rng


def settings_with(config=None):
    return read_settings(MicrobesSettings, config or {})


def germ(*actions, name="Germ", **numbers):
    usual = {"dna": 1, "tier": 1, "phylum": "rods", "strength": 2, "tolerance": 2, "evolve": 3}
    return Card(name, MICROBE, actions=tuple(map(read_ability, actions)), **usual | numbers)


def mutation(on_attach="", *actions, name="Quirk", **numbers):
    return Card(
        name,
        MUTATION,
        on_attach=read_ability(on_attach) if on_attach else NOTHING,
        actions=tuple(map(read_ability, actions)),
        **{"dna": 1, "mutation_strength": 1} | numbers,
    )


def food(**numbers):
    return Card("Crumb", FOOD, **{"dna": 1} | numbers)


#: A card that can't be played, to fill decks and hands.
BLANK = germ(name="Blank", tier=3, phylum="none")


def new_state(config=None, decks=((), ()), seed=0):
    lists = tuple(Deck(f"deck {seat + 1}", tuple(cards)) for seat, cards in enumerate(decks))
    return MicrobesState(settings_with(config), Setup(Rng(seed), names=("Ada", "Ben")), lists)


def position(mine=None, theirs=None, hand=(), their_hand=(), larder=(), config=None):
    """Seat 0's main step in turn 3. Both have 4 DNA, 10 cards to draw and, by default, a plain microbe."""
    state = new_state(config)
    state.turn = 3
    for seat, (cards, held) in enumerate([(mine, hand), (theirs, their_hand)]):
        state.sides[seat].deck, state.sides[seat].hand = [BLANK] * 10, tuple(sorted(held))
        for card in [germ()] if cards is None else cards:
            microbe = Microbe.of(card, seat, state.free_tag(seat))
            state.put(microbe._replace(moves=state.settings.turn.actions * (seat == 0)))
    state.sides[0].food = tuple(Food(card, card.counters) for card in larder)
    state.ask(0, "main")
    return state


def change(state, tag, **changes):
    state.put(state.microbes[tag]._replace(**changes))


def attach(state, tag, card, owner):
    host = state.microbes[tag]
    state.put(host.with_mutations((*host.mutations, Attached(card, owner))))


def kinds(state):
    return {move.kind for move in state.options()}


def do(state, kind, card=None, **fields):
    state.apply(Move(kind, card, **fields))


def act(state, tag="1A", target="", action=0):
    """Declare a microbe's action, on the first food if it consumes."""
    ability = state.microbes[tag].actions[action]
    if target:
        do(state, "aim", microbe=tag, ability=ability)
    eaten = state.sides[state.seat].food[0] if ability.consume else None
    do(state, "act", microbe=tag, target=target, ability=ability, food=eaten)


def mutate(state, card, target):
    do(state, "aim", card)
    do(state, "mutate", card, target=target)


def settle(state):
    """Nobody responds."""
    while state.decision == "respond" and not state.result:
        do(state, "pass")


def end_turns(state, turns=1):
    for _ in range(turns):
        do(state, "end")
        settle(state)


def stressed(state):
    return sorted(tag for tag, microbe in state.microbes.items() if microbe.stressed)


def won(state):
    return state.result and (*state.result.winners, state.result.ending)
