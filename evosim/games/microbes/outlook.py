"""Rough worths, in about the unit of one DNA, for the heuristic bot and for judging a play-out."""

from __future__ import annotations

from math import log

from evosim.games.microbes.pieces import Food, Microbe
from evosim.games.microbes.view import MicrobesView

WIN = 1000.0
CARD = 0.8


def worth(view: MicrobesView, microbe: Microbe) -> float:
    """What a microbe is worth to its owner, stress aside."""
    body = 1.5 + 2.0 * microbe.card.tier + 0.5 * microbe.strength + 0.4 * len(microbe.actions)
    if view.wins_by_evolving(microbe):
        return body + 24 / (1 + 0.3 * microbe.room)
    return body + 0.5 * microbe.energy - 0.3 * (microbe.evolve_cost - microbe.card.evolve)


def deck_worth(size: int) -> float:
    """The last cards of a deck matter most."""
    return 0.25 * size + 6 * log(2 + max(0, size))


def food_worth(food: Food) -> float:
    return 1.0 + 0.3 * food.counters + 0.5 * food.card.growth


def standing(view: MicrobesView) -> float:
    me, microbes = view.me, view.owned(view.seat)
    in_play = sum([worth(view, microbe) - microbe.stressed for microbe in microbes]) if microbes else -10.0
    reserves = 0.7 * min(me.dna, 8) + CARD * me.hand_size + sum(map(food_worth, me.food))
    return in_play + reserves + deck_worth(me.deck_size)
