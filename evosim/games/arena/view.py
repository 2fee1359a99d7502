"""What one seat knows of the table."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

from evosim.games.arena.cards import Card, Face, Profile
from evosim.games.arena.pieces import Entry
from evosim.games.arena.settings import ArenaSettings
from evosim.games.arena.taste import blend, contest_of
from evosim.games.interface import View


@dataclass
class ArenaView(View):
    seat: int
    round: int
    #: `creature`, `feature`, `best` or `worst`.
    phase: str
    judge: int
    hand: tuple[Card, ...]
    #: This seat's creature while it lies face down.
    chosen: Card | None
    challenge: Face | None
    arena: tuple[Entry, ...]
    best: int | None
    wins: tuple[int, ...]
    penalties: tuple[int, ...]
    #: Every card in these four was face up in some battle.
    piles: tuple[tuple[Card, ...], ...]
    prizes: tuple[tuple[Face, ...], ...]
    unclaimed: tuple[Face, ...]
    discards: tuple[Card, ...]
    deck_size: int
    #: This seat's liking for each attribute when a bot judges for it, and what is known of every seat's.
    taste: Profile
    reputations: tuple[Profile, ...]
    settings: ArenaSettings = field(compare=False, repr=False)

    @property
    def contest(self) -> Profile:
        return contest_of(self.challenge, self.settings.judging)

    @property
    def weights(self) -> Profile:
        """What a point of each attribute is worth to the judge, as far as this seat can tell."""
        return blend(self.contest, self.taste if self.seat == self.judge else self.reputations[self.judge])

    @cached_property
    def unseen(self) -> tuple[Card, ...]:
        """The cards that are in the deck, in other hands, or face down."""
        cards = Counter(self.settings.deck.cards)
        cards.subtract(chain(self.hand, self.discards, *self.piles, [self.chosen] if self.chosen else []))
        cards.subtract(card for entry in self.arena for card in (entry.card, *entry.known_features))
        return tuple(cards.elements())
