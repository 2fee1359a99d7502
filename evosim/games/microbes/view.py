"""What one seat knows: its own hand, both deck lists, and all that is face up."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from evosim.games.interface import View
from evosim.games.microbes.cards import Card
from evosim.games.microbes.pieces import Declared, Food, Microbe, Move
from evosim.games.microbes.settings import Deck, MicrobesSettings
from evosim.games.microbes.table import Side


class Player(NamedTuple):
    """What both seats know of one player."""

    deck_list: Deck
    dna: int
    deck_size: int
    hand_size: int
    food: tuple[Food, ...]
    discards: tuple[Card, ...]
    #: The cards that mulligans showed and that are still under the deck, the lowest first.
    bottom: tuple[Card, ...]

    @classmethod
    def showing(cls, side: Side) -> Player:
        bottom = tuple(side.deck[: side.shown])
        return cls(side.deck_list, side.dna, len(side.deck), len(side.hand), side.food, side.discards, bottom)


@dataclass(slots=True)
class MicrobesView(View):
    seat: int
    #: 0 while the game is being set up.
    turn: int
    first: int
    current: int
    #: What is being decided; `Move` lists the choices of each.
    decision: str
    players: tuple[Player, ...]
    hand: tuple[Card, ...]
    #: Both players' microbes, by tag.
    microbes: dict[str, Microbe]
    #: What waits to be applied, the latest last.
    stack: tuple[Declared, ...]
    #: The move whose target this seat is choosing.
    aiming: Move | None
    #: The seats that get the same chance to respond, or to mulligan, next.
    waiting: tuple[int, ...]
    free_unstress: int
    #: Whether the current player has offered to end the main step.
    closing: bool
    #: Whether this seat is asked to respond only when provoked.
    dozing: bool
    settings: MicrobesSettings = field(compare=False, repr=False)

    @property
    def me(self) -> Player:
        return self.players[self.seat]

    @property
    def opponent(self) -> Player:
        return self.players[1 - self.seat]

    def owned(self, seat: int) -> list[Microbe]:
        return [microbe for microbe in self.microbes.values() if microbe.owner == seat]

    def successors(self, microbe: Microbe) -> list[Card]:
        """The cards in this seat's hand that the microbe could evolve into, whatever they cost."""
        step = self.settings.evolution.step
        return [card for card in self.hand if card.tier > 1 and microbe.card.evolves_into(card, step)]

    def wins_by_evolving(self, microbe: Microbe) -> bool:
        return microbe.card.tier >= self.settings.evolution.winning_tier

    def unseen(self, seat: int) -> list[Card]:
        """A player's cards whose place this seat doesn't know."""
        player = self.players[seat]
        cards = Counter(player.deck_list.cards)
        cards.subtract((*player.discards, *player.bottom, *(food.card for food in player.food)))
        cards.subtract(microbe.card for microbe in self.owned(seat))
        cards.subtract(card for m in self.microbes.values() for card, owner in m.mutations if owner == seat)
        cards.subtract(move.card for by, move in self.stack if by == seat and move.card)
        cards.subtract(self.hand if seat == self.seat else ())
        return list(cards.elements())
