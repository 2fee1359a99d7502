"""Rolls against a god's possibility, and their exact odds."""

from __future__ import annotations

import operator
from collections.abc import Iterable
from fractions import Fraction

SIDES = 6
POSSIBILITY = 13


def total(faces: Iterable[int], ones_count_zero: bool = True) -> int:
    return sum([face for face in faces if face > 1 or not ones_count_zero])


def total_odds(dice: int, *, ones_count_zero: bool = True) -> dict[int, Fraction]:
    """The exact chance of each total that the dice can show."""
    ways = _ways(dice, SIDES * _counted(dice) + 1, ones_count_zero)
    return {shown: Fraction(count, SIDES ** _counted(dice)) for shown, count in enumerate(ways) if count}


def success_chance(dice: int, possibility: int = POSSIBILITY, *, ones_count_zero: bool = True) -> Fraction:
    """The exact chance that the dice total less than `possibility`."""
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
