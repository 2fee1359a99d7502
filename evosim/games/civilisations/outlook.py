"""Rough forecasts for the heuristic bots: what a development is worth, and how a war would go."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

from evosim.games.civilisations.catalogue import Catalogue, Culture
from evosim.games.civilisations.combat import MATCHINGS
from evosim.games.civilisations.people import People
from evosim.games.civilisations.settings import Rolls
from evosim.games.civilisations.terms import Roll
from evosim.games.rng import Rng

NEED_WORTH = 3.0
TOLL_DIE_WORTH = 0.5
#: With so many dice the toll roll nearly always fails, and more make no difference.
HOPELESS_TOLL = 7
SAMPLED_CLASHES = 40


class Taste(NamedTuple):
    """The worth of one point, where 10% more births are worth about 1."""

    combat: float
    zeal: float
    devotion: float


def plain_worth(effects: Culture, taste: Taste, lacks: tuple[str, ...]) -> float:
    """Leaving out tolls, which depend on those that a people has already."""
    worth = 0.1 * effects.growth + 0.5 * effects.protection + 0.2 * effects.travel
    worth += taste.combat * effects.combat + taste.zeal * effects.zeal + taste.devotion * effects.devotion
    for grant in sorted(effects.grants):
        if grant in ("seasons", "storms"):
            worth -= len(lacks) + 0.3 * (grant == "storms")
        elif grant == "peace":
            worth -= 2 * taste.combat
        else:
            worth += NEED_WORTH if grant in lacks else 0.25
    return worth


@lru_cache(maxsize=256)
def worths(catalogue: Catalogue, taste: Taste, lacks: tuple[str, ...]) -> tuple[float, ...]:
    """Each entry's plain worth, with a share of the best that it leads to or helps."""
    own = [plain_worth(item.effects, taste, lacks) for item in catalogue.all]
    onward = [
        [
            (later.move.what, 0.5 if later.requires & item.bit else 0.2)
            for later in catalogue.all
            if (later.requires | later.helped_by) & item.bit
        ]
        for item in catalogue.all
    ]
    cures = [-0.3 * sum(item.effects.tolls) for item in catalogue.all]
    full = own
    for _ in range(3):
        full = [
            worth + max([0.0, *(share * (full[index] + cures[index]) for index, share in links)])
            for worth, links in zip(own, onward, strict=True)
        ]
    return tuple(full)


def toll_cost(people: People, effects: Culture) -> float:
    """Negative for a cure."""
    if not any(effects.tolls):
        return 0.0
    before = after = 0.0
    for held, added in zip(people.tolls, effects.tolls, strict=True):
        if held > 0:
            before += held
        if held + added > 0:
            after += held + added
    # Up to two dice can't fail, so the first tolls are cheap.
    cheap = before < 2 or before > HOPELESS_TOLL
    return TOLL_DIE_WORTH * (after - before) * (0.4 if cheap else 1.0)


def prospect(people: People, living: tuple[int, ...]) -> float:
    """The logarithm of the population, plus a worth for what will change it.

    Most weights are rounded from a logistic fit to the winners of games between two heuristic bots. Those
    seldom lack anything or win by war, so the weights for needs and combat are guesses.
    """
    if not people.population:
        return -math.inf
    culture = people.culture
    # Each failed mission makes the next one easier.
    missions = sum([move.kind == "convert" and move.what in living for move in people.failures])
    return (
        math.log(people.females + 0.5 * people.males)
        + 0.45 * people.females / people.population
        + 0.07 * (culture.zeal + culture.devotion + missions)
        + 0.04 * culture.combat
        + 0.01 * (culture.growth - people.toll)
        - (0.2 if people.in_eden else 0.6) * len(culture.lacks)
    )


def tries(roll: Roll, rolls: Rolls) -> float:
    """About how many attempts a success takes, as failures make it easier."""
    return _tries(roll, rolls.retry_dice, rolls.possibility, rolls.ones_count_zero)


@lru_cache(maxsize=1024)
def _tries(roll: Roll, retry_dice: int, possibility: int, ones_count_zero: bool) -> float:
    rolls = Rolls(possibility=possibility, ones_count_zero=ones_count_zero)
    expected, failing = 0.0, 1.0
    for failures in range(20):
        expected += failing
        failing *= 1 - Roll(max(0, roll.dice - retry_dice * failures), roll.plus).chance(rolls)
    return expected


@lru_cache(maxsize=4096)
def survivors(
    ratings: tuple[int, int], rounds: int, loss_per_victory: float, matching: str = "rulebook"
) -> tuple[float, float]:
    """The share of the attacker's and of the defender's army left after a typical war."""
    left, offence = [1.0, 1.0], 0
    for _ in range(min(rounds, 20)):
        won, lost = _mean_victories(ratings[offence], ratings[1 - offence], matching)
        left[offence] *= max(0.05, 1 - loss_per_victory * lost)
        left[1 - offence] *= max(0.05, 1 - loss_per_victory * won)
        offence = 1 - offence if lost > won else offence
    return left[0], left[1]


@lru_cache(maxsize=1024)
def _mean_victories(offence: int, defence: int, matching: str) -> tuple[float, float]:
    rng, clash = Rng("sample clashes"), MATCHINGS[matching]
    sample = [
        clash(rng.roll(offence), rng.roll(defence), lambda: rng.roll(1)[0]) for _ in range(SAMPLED_CLASHES)
    ]
    won, lost, _ = zip(*sample, strict=True)
    return sum(won) / SAMPLED_CLASHES, sum(lost) / SAMPLED_CLASHES
