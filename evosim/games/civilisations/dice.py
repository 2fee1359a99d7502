"""Dice: how players write them, the exact odds against a god's possibility, and comparing them in combat."""

import operator
import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from fractions import Fraction
from itertools import zip_longest
from typing import Annotated, Any, NamedTuple

from evosim.config.kinds import Number, Whole


class _WithUnit(Number):
    """Players may write the unit too, as in `3d6` or `15%`."""

    unit = "d6?"

    def parse(self, value: Any) -> Any:
        if isinstance(value, str):
            value = re.sub(rf"(?<=\d)\s*{self.unit}\s*$", "", value, flags=re.I)
        return super().parse(value)


class WholeDice(_WithUnit, Whole):
    pass


class PerCent(_WithUnit, Whole):
    unit = "%"


Dice = Annotated[int, WholeDice(0, 30)]
TollDice = Annotated[float, _WithUnit(0, 20)]
SIDES = 6
POSSIBILITY = 13


def total(faces: Iterable[int], ones_count_zero: bool = True) -> int:
    return sum([face for face in faces if face > 1 or not ones_count_zero])


def total_odds(dice: int, *, ones_count_zero: bool = True) -> dict[int, Fraction]:
    """The exact chance of each total that a number of six-sided `dice` can show.

    With `ones_count_zero`, as in the published rules, a one adds nothing to the total.
    """
    ways = _ways(dice, SIDES * _counted(dice) + 1, ones_count_zero)
    return {shown: Fraction(count, SIDES ** _counted(dice)) for shown, count in enumerate(ways) if count}


def success_chance(dice: int, possibility: int = POSSIBILITY, *, ones_count_zero: bool = True) -> Fraction:
    """The exact chance that a number of six-sided `dice` total less than a god's `possibility`.

    With `ones_count_zero`, as in the published rules, a one adds nothing to the total.
    """
    below = min(possibility, SIDES * _counted(dice) + 1)
    return Fraction(sum(_ways(dice, below, ones_count_zero)), SIDES ** _counted(dice))


def _counted(dice: int) -> int:
    # A NumPy integer would overflow in a power of six.
    count = operator.index(dice)
    if count < 0:
        raise ValueError(f"the number of dice must be 0 or more, not {dice}")
    return count


def _ways(dice: int, below: int, ones_count_zero: bool) -> list[int]:
    """How many throws give each total from 0 up to, but not including, `below`."""
    values = [total([face], ones_count_zero) for face in range(1, SIDES + 1)]
    ways = [int(shown == 0) for shown in range(below)]
    for _ in range(dice):
        ways = [sum(ways[shown - value] for value in values if value <= shown) for shown in range(below)]
    return ways


class Clash(NamedTuple):
    offence_victories: int
    defence_victories: int
    #: What the defender threw after each tie.
    rerolls: tuple[int, ...]


def clash(
    offence: Iterable[int], defence: Iterable[int], reroll: Callable[[], int], discard_ones: bool = True
) -> Clash:
    """Each defending die, the highest first, takes on the highest attacking die that it beats or ties.

    A tie cancels the attacking die, and the defender throws again. Attacking dice left standing are
    victories, and each stops one defending die that found no match. Any beyond those win unopposed.
    """
    lowest = 2 if discard_ones else 1
    standing = sorted(face for face in offence if face >= lowest)
    waiting = deque(sorted(defence, reverse=True))
    won = unmatched = 0
    rerolls = []
    while waiting:
        face = waiting.popleft()
        if face < lowest:
            continue
        match = bisect_right(standing, face) - 1
        if match < 0:
            unmatched += 1
        elif standing.pop(match) < face:
            won += 1
        else:
            rerolls.append(reroll())
            waiting.append(rerolls[-1])
    return Clash(len(standing), won + max(0, unmatched - len(standing)), tuple(rerolls))


def highest_first(
    offence: Iterable[int], defence: Iterable[int], reroll: Callable[[], int], discard_ones: bool = True
) -> Clash:
    """A house rule that favours neither side: highest against highest, and a die without a rival wins.

    Ties count for nobody, so nothing is thrown again.
    """
    lowest = 2 if discard_ones else 1
    sides = (sorted((face for face in dice if face >= lowest), reverse=True) for dice in (offence, defence))
    pairs = list(zip_longest(*sides, fillvalue=0))
    return Clash(sum(one > other for one, other in pairs), sum(one < other for one, other in pairs), ())


MATCHINGS = {"rulebook": clash, "highest": highest_first}
