"""Bots that prepare for the exodus, grow, and then turn on whoever is weakest, with their rough forecasts.

Passing is worth 0.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from evosim.games.bots import RatingBot
from evosim.games.civilisations.catalogue import COLUMNS, Catalogue, Culture
from evosim.games.civilisations.dice import MATCHINGS
from evosim.games.civilisations.moves import BOYS, END_EDENS, GIRLS, LEAVE_EDEN, NO, PASS, TOLERATE, Move
from evosim.games.civilisations.people import People, Roll, agreed_years
from evosim.games.civilisations.settings import Rolls
from evosim.games.civilisations.view import CivilisationsView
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
def entry_worths(catalogue: Catalogue, taste: Taste, lacks: tuple[str, ...]) -> tuple[float, ...]:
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


#: How far whim moves a development's rating either way, so that peoples turn out differently.
WHIM = 0.3
#: Combat and zeal together, at which a prepared people has more to gain outside Eden than in it.
READY_STRENGTH = 4


class God(RatingBot):
    def __init__(self, taste: Taste) -> None:
        self.taste = taste

    def rate(self, view: CivilisationsView, actions: Sequence[Move], rng: Rng) -> list[float]:
        kind = view.step.kind
        if kind in ("column", "extra"):
            worths = self._worths(view)
            return [
                self._proposal(view, move, worths) * (1 + WHIM * (2 * rng.random() - 1)) for move in actions
            ]
        rate = getattr(self, f"_{kind}")
        return [0.0 if move in (PASS, NO, TOLERATE) else rate(view, move) for move in actions]

    def _worths(self, view: CivilisationsView) -> tuple[float, ...]:
        return entry_worths(view.catalogue, self.taste, view.people.culture.lacks)

    def _settle(self, view: CivilisationsView, move: Move) -> float:
        # Attackers from another terrain are at a disadvantage.
        world, terrain = view.settings.world, view.settings.world.terrain
        alike = sum(terrain[view.peoples[seat].home] == terrain[move.what] for seat in range(view.seat))
        # Where nobody can ever sail, a god on an island could never win.
        room = 0 if "sailing" in view.catalogue.grants else world.within_walk(move.what)
        return len(view.peoples) * room - alike

    def _births(self, view: CivilisationsView, move: Move) -> float:
        # Earlier seats have had their births already. As they stand, they would always look a threat.
        males = [
            people.males + (view.births(people) / 2 if seat >= view.seat else 0)
            for seat, people in enumerate(view.peoples)
        ]
        threat = max([males[seat] for seat in view.living if view.people.met[seat]], default=0)
        return float(move == (BOYS if threat > 2 * males[view.seat] else GIRLS))

    def _proposal(self, view: CivilisationsView, move: Move, worths: Sequence[float]) -> float:
        if move == PASS:
            return 0.0
        rolls, people = view.settings.rolls, view.people
        roll = view.roll_for(view.seat, move)
        if move.kind == "develop":
            effects = view.catalogue.all[move.what].effects
            worth = worths[move.what] - toll_cost(people, effects)
            if "sailing" in effects.grants and self._cut_off(view):
                worth += NEED_WORTH
            return worth / tries(roll, rolls)
        other = view.peoples[move.what]
        size = other.population / people.population
        if move.kind == "explore":
            worth = 2.0 if size < 1 else 1.0
        elif move.kind == "talk":
            edge = people.culture.zeal - other.culture.devotion - other.culture.zeal + people.culture.devotion
            worth = self.taste.zeal * (edge + (1.5 if size < 1 else -0.5))
        elif move.kind == "convert":
            finishing = size < 3 * view.settings.conversion.collapse_percent / 100
            worth = self.taste.zeal * (8.0 if finishing else 3.0)
        else:
            worth = self.taste.combat * max(
                self._war(view, view.seat, move.what, years) for years in view.settings.war.lengths
            )
        return worth / tries(roll, rolls)

    def _cut_off(self, view: CivilisationsView) -> bool:
        return any(view.journey(view.seat, other) is None for other in view.living)

    def _war(self, view: CivilisationsView, attacker: int, defender: int, years: int) -> float:
        """What the attacker stands to gain."""
        settings = view.settings
        ratings = view.combat_ratings(attacker, defender)
        own, theirs = survivors(
            ratings, view.combat_rounds(years), settings.rolls.mean_loss, settings.war.matching
        )
        males = view.peoples[attacker].males + 0.1, view.peoples[defender].males + 0.1
        lead = math.log(own * males[0] / (theirs * males[1]))
        # Short of a decisive victory, a war only weakens both sides.
        return 5 * (min(lead, 3.0) - 0.5)

    def _ask_years(self, view: CivilisationsView, move: Move) -> float:
        return move.what if self._war(view, view.seat, view.step.other, move.what) > 0 else -move.what

    def _answer_years(self, view: CivilisationsView, move: Move) -> float:
        return -self._war(view, view.step.other, view.seat, agreed_years(view.step.what, move.what))

    def _missionaries(self, view: CivilisationsView, move: Move) -> float:
        settings, mission = view.settings, Move("convert", view.seat)
        free, forbidden = (
            view.roll_for(view.step.other, mission, answer).chance(settings.rolls) for answer in (False, True)
        )
        return 4 * (free - forbidden) - TOLL_DIE_WORTH * settings.conversion.forbidding_toll

    def _column_worth(self, view: CivilisationsView, seat: int, column: int) -> float:
        people = view.peoples[seat]
        worths = entry_worths(view.catalogue, self.taste, people.culture.lacks)
        choices = view.catalogue.open_to(people.known, COLUMNS[column])
        ventures = 1.5 if COLUMNS[column] == "action" and not people.in_eden else 0.0
        return max([ventures, *(3 * worths[item.move.what] / max(3, item.entry.dice) for item in choices)])

    def _swap_gain(self, view: CivilisationsView, seat: int, other: int) -> float:
        offered, own = view.extras[other], view.extras[seat]
        return self._column_worth(view, seat, offered) - self._column_worth(view, seat, own)

    def _offer(self, view: CivilisationsView, move: Move) -> float:
        gain = self._swap_gain(view, view.seat, move.what)
        return gain if gain > 0 and self._swap_gain(view, move.what, view.seat) > -0.3 else -1.0

    def _swap(self, view: CivilisationsView, move: Move) -> float:
        return self._swap_gain(view, view.seat, view.step.other) - 0.01

    def _motion(self, view: CivilisationsView, move: Move) -> float:
        people = view.people
        if move == LEAVE_EDEN:
            strong = people.culture.combat + people.culture.zeal >= READY_STRENGTH
            return 1.0 if (strong and not people.culture.lacks) or self._done_with_eden(view) else -1.0
        if self._support(view, view.seat, move) <= 0:
            return -1.0
        ayes = sum(self._support(view, seat, move) > 0 for seat in view.living)
        if move == END_EDENS:
            return 2.0 if 2 * ayes > len(view.living) else -1.0
        return 0.5 if ayes == len(view.living) else -1.0

    def _done_with_eden(self, view: CivilisationsView) -> bool:
        """With a small catalogue, a people may run out of things to learn before it is strong."""
        worths, people = self._worths(view), view.people
        choices = (item for column in COLUMNS for item in view.catalogue.open_to(people.known, column))
        return all(worths[item.move.what] <= toll_cost(people, item.effects) for item in choices)

    def _vote(self, view: CivilisationsView, move: Move) -> float:
        assert view.motion is not None
        return self._support(view, view.seat, view.motion.move)

    def _support(self, view: CivilisationsView, seat: int, move: Move) -> float:
        """Above 0 if a god like this one, in that seat, would vote for the motion."""
        people = view.peoples[seat]
        if move == END_EDENS:
            unready = any(view.peoples[other].culture.lacks for other in view.living)
            return 1.0 if not people.in_eden or (unready and not people.culture.lacks) else -1.0
        effects = view.catalogue.all[move.what].effects
        worth = plain_worth(effects, self.taste, people.culture.lacks) - toll_cost(people, effects)
        # A god who is well ahead has no wish to help the others.
        rivals = max([view.peoples[other].population for other in view.living if other != seat])
        return worth - 0.3 if people.population < 1.5 * rivals else -1.0


STYLES = {
    "heuristic": God(Taste(combat=1.0, zeal=0.9, devotion=0.7)),
    "warlord": God(Taste(combat=2.0, zeal=0.2, devotion=0.7)),
    "missionary": God(Taste(combat=0.4, zeal=2.0, devotion=0.8)),
}
