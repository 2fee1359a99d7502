"""What one seat knows of the table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from evosim.games.interface import Setup, View
from evosim.games.rng import Rng
from evosim.games.tabletop import display
from evosim.games.tabletop.cards import Card
from evosim.games.tabletop.moves import Move
from evosim.games.tabletop.settings import TabletopSettings
from evosim.games.tabletop.species import Row, Species

if TYPE_CHECKING:
    from evosim.games.tabletop.state import TabletopState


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
        played = [
            card for player in self.players for species in player.species for card in species.known_cards
        ]
        cards.subtract((*played, *self.hand, *self.discards, *self.set_aside, *self.paid))
        if self.food_card:
            cards[self.food_card] -= 1
        return list(cards.elements())

    def guess(self, rng: Rng) -> TabletopState:
        from evosim.games.tabletop.state import TabletopState  # It imports this module.

        state = TabletopState(self.settings, Setup(rng))
        state.seat, state.turn, state.phase, state.first = self.seat, self.round, self.phase, self.first
        state.last_round, state.hole, state.idle = self.last_round, self.hole, self.idle
        state.pending, state.paid, state.discards = self.pending, self.paid, self.discards
        state.set_aside[self.seat] = self.set_aside
        state.bags = [player.bag for player in self.players]
        state.shown = [player.masked() for player in self.players]

        unseen = rng.shuffled(self.unseen())
        state.rows = [tuple([_guessed(s, unseen) for s in player.species]) for player in self.players]
        for seat, player in enumerate(self.players):
            own = seat == self.seat
            state.hands[seat] = (
                self.hand if own else tuple(sorted(unseen.pop() for _ in range(player.hand_size)))
            )
            if seat in self.offered:
                state.food_cards[seat] = self.food_card if own and self.food_card else unseen.pop()
        state.deck, state.box = unseen[: self.deck_size], unseen[self.deck_size :]

        order = state.clockwise(self.first)
        if self.phase == "food":
            state.waiting = [seat for seat in order[order.index(self.seat) + 1 :] if state.hands[seat]]
        elif self.phase == "cards":
            # In quick play nothing is known of the others' plays, so in a guess they are all still to come.
            state.waiting = (
                state.clockwise(self.seat)[1:] if state.at_once else order[order.index(self.seat) + 1 :]
            )
        return state

    def render(self, names: Sequence[str]) -> str:
        return "" if self.pending else display.table(self, names)

    def describe(self, action: Move, names: Sequence[str]) -> str:
        return display.choice(self, action)

    def question(self) -> str:
        return display.question(self)


def _guessed(species: Species, unseen: list[Card]) -> Species:
    """The species with its unknown face-down cards taken from `unseen`, none repeating a trait."""
    if None not in species.face_down:
        return species
    cards: list[Card] = []
    for _ in species.face_down:
        held = {*species.traits, *(card.trait for card in cards)}
        # With very few traits in the deck, earlier guesses may have used up all the cards that fit.
        cards.append(unseen.pop(next((i for i, card in enumerate(unseen) if card.trait not in held), 0)))
    return species._replace(face_down=tuple(cards))
