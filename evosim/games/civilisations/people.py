"""A god's game sheet, and the dice, births and terms of war that follow from it for rules, bots and menus."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from evosim.games.civilisations.catalogue import Catalogue, Culture
from evosim.games.civilisations.dice import success_chance
from evosim.games.civilisations.moves import NOBODY, Motion, Move, Step
from evosim.games.civilisations.settings import CivilisationsSettings, Rolls
from evosim.games.interface import Board

NOWHERE = -1
GENESIS = Step("genesis")


class People(NamedTuple):
    males: int
    females: int
    #: The effects of its developments and of the decrees in force.
    culture: Culture
    #: By seat, the generation of first contact, or 0.
    met: tuple[int, ...]
    home: int = NOWHERE
    #: Its developments, as a bit mask.
    known: int = 0
    #: One item for each failed attempt, until that attempt succeeds.
    failures: tuple[Move, ...] = ()
    in_eden: bool = True
    #: The generation in whose council its Eden must go, if a majority has set one.
    eden_deadline: int | None = None
    #: The seats that it can talk with, and those whose land it has fought in.
    understands: frozenset[int] = frozenset()
    invaded: frozenset[int] = frozenset()
    #: Toll dice for having forbidden missionaries.
    persecution: float = 0.0
    foe: int = NOBODY
    #: The males who are at war.
    army: int = 0
    #: How its god ceased to exist: `destroyed`, `conquered` or `converted`.
    fate: str | None = None

    @property
    def population(self) -> int:
        return self.males + self.females

    @property
    def tolls(self) -> tuple[float, ...]:
        """Dice for each of the catalogue's tolls, negative where the cures exceed the ill."""
        first, *rest = self.culture.tolls
        return (first + self.persecution, *rest)

    @property
    def toll(self) -> float:
        # Rounded, so that ten tenths make a die.
        return round(sum([dice for dice in self.tolls if dice > 0], 0.0), 6)


class War(NamedTuple):
    """Both pairs have the side that is on the offensive first."""

    sides: tuple[int, int]
    ratings: tuple[int, int]
    rounds_left: int


def portion(count: int, percent: int) -> int:
    """Rounded up, so that a small people is not immune."""
    return -(-count * min(percent, 100) // 100)


class Roll(NamedTuple):
    dice: int
    #: Added to the total.
    plus: int = 0

    def __str__(self) -> str:
        return f"{self.dice}d6+{self.plus}" if self.plus else f"{self.dice}d6"

    def chance(self, rolls: Rolls) -> float:
        return _chance(self.dice, rolls.possibility - self.plus, rolls.ones_count_zero)


@lru_cache(maxsize=4096)
def _chance(dice: int, possibility: int, ones_count_zero: bool) -> float:
    return float(success_chance(dice, possibility, ones_count_zero=ones_count_zero))


def agreed_years(asked: int, answered: int) -> int:
    return (asked + answered) // 2


@dataclass(eq=False)
class CivilisationsBoard(Board[CivilisationsSettings]):
    catalogue: Catalogue = field(compare=False, repr=False)
    peoples: tuple[People, ...]
    living: tuple[int, ...]
    turn: int = 0
    #: The step in progress, and those to come in this generation, the next one last.
    step: Step = GENESIS
    agenda: tuple[Step, ...] = ()
    #: By seat, the number of the extra column, from the roll until the generation ends.
    extras: tuple[int, ...] = ()
    motion: Motion | None = None
    #: Each decree in force: its place in the catalogue, and its last generation if it has one.
    decrees: tuple[tuple[int, int | None], ...] = ()
    wars: tuple[War, ...] = ()

    def roll_for(self, seat: int, move: Move, forbidden: bool = False) -> Roll:
        """`forbidden` is for a conversion that the other god opposes."""
        settings, people = self.settings, self.peoples[seat]
        rolls, plus = settings.rolls, 0
        if move.kind == "develop":
            item = self.catalogue.all[move.what]
            dice = item.entry.dice - rolls.helper_dice * (item.helped_by & people.known).bit_count()
        elif move.kind == "explore":
            steps = self.journey(seat, move.what)
            assert steps is not None
            dice = settings.contact.dice + settings.contact.dice_per_square * steps - people.culture.travel
        elif move.kind == "talk":
            own, theirs = people.culture.languages, self.peoples[move.what].culture.languages
            dice = (
                settings.contact.alike_dice if own == theirs or own & theirs else settings.contact.unlike_dice
            )
            plus = self.differences(seat, move.what)
            if settings.contact.differences_are_dice:
                dice, plus = dice + plus, 0
        elif move.kind == "convert":
            dice = settings.conversion.dice + self.peoples[move.what].culture.devotion - people.culture.zeal
            dice += settings.conversion.forbidding_dice * forbidden
        else:
            dice = settings.war.dice
        return Roll(max(rolls.fewest_dice, dice - rolls.retry_dice * people.failures.count(move)), plus)

    def journey(self, seat: int, other: int) -> int | None:
        people = self.peoples[seat]
        sailing = "sailing" in people.culture.grants
        return self.settings.world.distance(people.home, self.peoples[other].home, sailing)

    def differences(self, seat: int, other: int) -> int:
        """What still sets two peoples apart, beside the form of their language."""
        people = self.peoples[seat]
        # Contact is made after the Social column, so the generation that follows is the first spent together.
        faded = self.settings.contact.fading * max(0, self.turn - people.met[other] - 1)
        return max(0, self.catalogue.difference(people.known, self.peoples[other].known) - faded)

    def combat_ratings(self, attacker: int, defender: int) -> tuple[int, int]:
        """Advantages less disadvantages, for a war in the defender's land."""
        rules, terrain = self.settings.war, self.settings.world.terrain
        invader, host = self.peoples[attacker], self.peoples[defender]
        rating, grants = invader.culture.combat, invader.culture.grants
        if terrain[host.home] != terrain[invader.home] and terrain[host.home] not in grants:
            rating -= rules.foreign_terrain
        if defender not in invader.invaded and "scouting" not in grants:
            rating -= rules.unfamiliar_land
        return max(rules.lowest_rating, rating), max(rules.lowest_rating, host.culture.combat)

    def combat_rounds(self, years: int) -> int:
        return max(1, years // self.settings.war.round_years)

    def births(self, people: People) -> int:
        rules = self.settings.population
        # Rounded first, or 0.29 births for each of 100 females would come to 28.
        born = int(round(people.females * rules.births_per_female * (100 + people.culture.growth) / 100, 4))
        return max(0, min(born, rules.limit - people.population))

    def hardship(self, people: People) -> dict[str, int]:
        """The per cent who die in a generation for each need that the people feels and can't meet."""
        lacks = people.culture.lacks
        if people.in_eden:
            weather = not people.culture.grants.isdisjoint(("seasons", "storms"))
            lacks = tuple([need for need in lacks if weather and need != "food"])
        return {need: getattr(self.settings.eden.hardship, need) for need in lacks}
