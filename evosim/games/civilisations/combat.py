"""Comparing the dice of one round of combat."""

from __future__ import annotations

from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import NamedTuple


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
