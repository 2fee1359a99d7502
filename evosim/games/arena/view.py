"""What one seat knows of the table, and what a creature is worth to a bot judge's taste."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from operator import mul

from evosim.games.arena.cards import ATTRIBUTES, Card, Face, Profile, profile_of
from evosim.games.arena.pieces import Entry
from evosim.games.arena.settings import ArenaSettings, Judging
from evosim.games.interface import View
from evosim.games.rng import Rng

NEUTRAL: Profile = (1.0,) * len(ATTRIBUTES)


def draw_reputation(judging: Judging, rng: Rng) -> Profile:
    """The part of a judge's taste that everyone knows, and so their best guess at all of it."""
    return _scattered(NEUTRAL, judging.taste * math.sqrt(judging.familiarity), rng)


def draw_taste(reputation: Profile, judging: Judging, rng: Rng) -> Profile:
    return _scattered(reputation, judging.taste * math.sqrt(1 - judging.familiarity), rng)


def contest_of(challenge: Face | None, judging: Judging) -> Profile:
    """What counts in a battle."""
    return challenge.profile if challenge else profile_of(judging.battle)


def blend(contest: Profile, taste: Profile) -> Profile:
    """The worth of a point of each attribute. All contests get one scale, so noise means the same in each."""
    total = sum(map(abs, contest))
    return tuple([weight / total * liking for weight, liking in zip(contest, taste, strict=True)])


def merit(profile: Profile, weights: Profile) -> float:
    # Unlike `sum`, `fsum` rounds alike in every version of Python.
    return math.fsum(map(mul, profile, weights))


def chances(merits: Sequence[float], telling_lead: float) -> list[float]:
    """Each creature's chance to be picked, if a lead of `telling_lead` makes one e times as likely."""
    top = max(merits)
    odds = [math.exp((worth - top) / telling_lead) for worth in merits]
    total = math.fsum(odds)
    return [share / total for share in odds]


def _scattered(centre: Profile, spread: float, rng: Rng) -> Profile:
    return tuple([liking + spread * rng.normal() for liking in centre])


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
