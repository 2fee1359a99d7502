"""What a seat can do."""

from functools import lru_cache
from typing import NamedTuple

from evosim.games.tabletop.cards import Card


class Move(NamedTuple):
    """By phase, the kinds are:

    food:     `offer` a card
    cards:    `trait`, `population`, `body`, `new_left`, `new_right`, `drop`, `done`
    feeding:  `graze`, `attack`, `think` (intelligence, for plants), `pass`

    A move that costs cards is followed by one `pay` for each, and happens after the last.
    """

    kind: str
    #: The position in the seat's own row, from the left.
    species: int | None = None
    card: Card | None = None
    #: The prey's seat, and its position in that seat's row.
    target: tuple[int, int] | None = None
    #: The defensive traits that intelligence ignores, at a card each.
    ignoring: tuple[str, ...] = ()

    @property
    def cost(self) -> int:
        return 1 if self.kind in _PAID else len(self.ignoring)


_PAID = frozenset(("population", "body", "new_left", "new_right", "think"))

#: The same moves are listed at decision after decision, and finding one is quicker than building it.
move = lru_cache(maxsize=2**14)(Move)
