"""One god's game sheet."""

from __future__ import annotations

from typing import NamedTuple

from evosim.games.civilisations.catalogue import Culture
from evosim.games.civilisations.moves import NOBODY, Move

NOWHERE = -1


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
