"""What a bot judge likes, and what a creature is worth to it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from operator import mul

from evosim.games.arena.cards import ATTRIBUTES, Face, Profile, profile_of
from evosim.games.arena.settings import Judging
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
