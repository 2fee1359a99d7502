"""The phases of a round, the moves made in them, and what lies in the arena."""

from __future__ import annotations

from typing import NamedTuple

from evosim.games.arena.cards import Card, Profile

CREATURE, FEATURE, BEST, WORST = "creature", "feature", "best", "worst"
VERDICTS = (BEST, WORST)


class Move(NamedTuple):
    #: The phase in which it is made.
    kind: str
    #: The card played, unless this is a verdict.
    card: Card | None = None
    #: The position in the arena of the creature that is modified or picked.
    target: int = -1


class Placed(NamedTuple):
    """A feature under a creature. A view has None for what its seat doesn't know."""

    card: Card | None
    seat: int | None


class Entry(NamedTuple):
    """A creature in the arena."""

    card: Card
    #: None for the deck's entry. In a view, None for every creature but the seat's own.
    seat: int | None
    features: tuple[Placed, ...] = ()

    @property
    def known_features(self) -> list[Card]:
        return [card for card, _ in self.features if card]

    @property
    def profile(self) -> Profile:
        """The creature's attributes, as changed by the features that can be seen."""
        changes = [card.feature.profile for card in self.known_features]
        return tuple(map(sum, zip(self.card.creature.profile, *changes, strict=True)))
