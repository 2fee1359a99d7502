"""Positions set out by hand."""

from evosim.config.resolve import read_settings
from evosim.games.interface import Setup
from evosim.games.rng import Rng
from evosim.games.tabletop import Species
from evosim.games.tabletop.cards import Card
from evosim.games.tabletop.model import MODEL, TabletopState
from evosim.games.tabletop.moves import Move

SPARE = Card("ambush", 0)
DONE, PASS = Move("done"), Move("pass")


def settings(seats=3, rules=None):
    return read_settings(MODEL.settings, {"players": ["random"] * seats, **(rules or {})})


def animal(traits="", body=1, pop=1, food=0, fat=0):
    return Species(body, pop, food, fat=fat).holding(tuple(Card(trait, 0) for trait in traits.split()))


class OneRound(TabletopState):
    """Stops before it starves and bags, so that a test can see what was eaten."""

    def end_round(self):
        self.phase = "fed"


def position(*rows, hole=0, hand=(), food=(), deck=40, rules=None, kind=OneRound):
    """Round 1 with these rows. `hand` is the first seat's, and `food` the numbers on the food cards."""
    rows = [*rows, *[()] * (3 - len(rows))] if len(rows) < 2 else rows
    state = kind(settings(len(rows), rules), Setup(Rng(0), names=tuple("ABCDEF"[: len(rows)])))
    state.turn, state.hole, state.deck = 1, hole, [SPARE] * deck
    state.rows = [tuple(row) for row in rows]
    state.hands[0] = tuple(hand)
    state.food_cards = {seat: Card("ambush", number) for seat, number in enumerate(food)}
    return state


def feeding(*rows, **details):
    state = position(*rows, **details)
    state.begin_feeding()
    return state


def playing(*rows, **details):
    state = position(*rows, **details)
    state.begin_cards()
    return state


def play(state, *moves):
    """Make these moves, paying for each with the first cards in the hand."""
    for move in moves:
        state.apply(move)
        while state.pending:
            state.apply(state.legal_actions()[0])
    return state


def graze(index=0):
    return Move("graze", index)


def attack(seat, position=0, *ignoring, by=0):
    return Move("attack", by, None, (seat, position), ignoring)


def food(state, seat=0):
    return [species.food for species in state.rows[seat]]


def populations(state, seat=0):
    return [species.population for species in state.rows[seat]]
