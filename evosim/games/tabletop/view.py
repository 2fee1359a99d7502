"""What one seat knows of the table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from evosim.games.interface import View
from evosim.games.tabletop.cards import Card
from evosim.games.tabletop.moves import Move
from evosim.games.tabletop.settings import TabletopSettings
from evosim.games.tabletop.species import Row


class Score(NamedTuple):
    food: int
    population: int
    traits: int


class Tableau(NamedTuple):
    """What lies in front of one player."""

    species: Row
    hand_size: int
    bag: int

    def masked(self) -> Tableau:
        return Tableau(tuple([species.masked() for species in self.species]), self.hand_size, self.bag)

    def points(self, settings: TabletopSettings) -> Score:
        worth, row = settings.points, self.species
        return Score(
            worth.food * (self.bag + sum([species.food + species.fat for species in row])),
            worth.population * sum([species.population for species in row]),
            worth.trait * sum([len(species.cards) + len(species.face_down) for species in row]),
        )


def rounds_left(
    settings: TabletopSettings, now: int, last_round: int | None, deck_size: int, rows: Sequence[Row]
) -> float:
    """About how many rounds follow this one."""
    if last_round is not None:
        return last_round - now
    deal = settings.deal
    return 0.5 + deck_size / (deal.cards * len(rows) + deal.per_species * (sum(map(len, rows)) + len(rows)))


@dataclass(slots=True)
class TabletopView(View):
    seat: int
    round: int
    #: `food`, `cards` or `feeding`.
    phase: str
    first: int
    last_round: int | None
    #: By seat. In quick play, the others stay as they were until the traits are revealed.
    players: tuple[Tableau, ...]
    hand: tuple[Card, ...]
    hole: int
    #: This seat's card on the watering hole, and the seats that have one there.
    food_card: Card | None
    offered: frozenset[int]
    deck_size: int
    discards: tuple[Card, ...]
    #: This seat's discards in quick play, which the others have yet to see.
    set_aside: tuple[Card, ...]
    #: The move that this seat is paying for, and what it has paid so far.
    pending: Move | None
    paid: tuple[Card, ...]
    #: Feeding turns in a row in which nobody ate. Feeding ends when all have had one.
    idle: int
    settings: TabletopSettings = field(compare=False, repr=False)

    @property
    def species(self) -> Row:
        """This seat's own row."""
        return self.players[self.seat].species

    def unseen(self) -> list[Card]:
        """The cards that are in the deck, the box, other hands, or face down."""
        cards = Counter(self.settings.deck.cards)
        played = [card for player in self.players for one in player.species for card in one.known_cards]
        cards.subtract((*played, *self.hand, *self.discards, *self.set_aside, *self.paid))
        if self.food_card:
            cards[self.food_card] -= 1
        return list(cards.elements())
