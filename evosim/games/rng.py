"""Seeded randomness for games and bots."""

import hashlib
import random
from collections.abc import Iterable, Sequence
from statistics import NormalDist
from typing import TypeVar

T = TypeVar("T")


class Rng:
    """A stream of draws named by its key, such as `Rng(seed, replicate, "table")`.

    Python promises the same sequence in every version for `Random.random` alone, not for `shuffle` or
    `choice`, so every draw here is built on that.
    """

    def __init__(self, *key: int | str) -> None:
        digest = hashlib.sha256("/".join(map(str, key)).encode()).digest()
        self._source = random.Random(int.from_bytes(digest))

    def random(self) -> float:
        """From 0 up to, but not including, 1."""
        return self._source.random()

    def below(self, count: int) -> int:
        """A whole number from 0 to `count` − 1."""
        return int(self._source.random() * count)

    def roll(self, dice: int, sides: int = 6) -> list[int]:
        """The faces of this many `dice`, each from 1 to `sides`."""
        return [1 + self.below(sides) for _ in range(dice)]

    def normal(self) -> float:
        """With a mean of 0 and a standard deviation of 1."""
        return NormalDist().inv_cdf(self.random() or 0.5)

    def choice(self, options: Sequence[T]) -> T:
        """One of the `options`, each as likely."""
        return options[self.below(len(options))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        """A new list of the `items`, in random order."""
        pile = list(items)
        draw = self._source.random
        for last in range(len(pile) - 1, 0, -1):
            other = int(draw() * (last + 1))
            pile[last], pile[other] = pile[other], pile[last]
        return pile

    def key(self) -> int:
        """A key for a new stream, independent of this one."""
        return self.below(2**53)
