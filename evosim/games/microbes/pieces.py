"""What lies in play, and what a seat can do with it. All of it is immutable, so views can share it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from evosim.games.microbes.cards import NOTHING, Ability, Card


class Attached(NamedTuple):
    card: Card
    owner: int


class Microbe(NamedTuple):
    """`strength`, `tolerance`, `evolve_cost` and `actions` include its mutations."""

    #: Such as `2B`: its owner's seat, and a letter that it keeps through its evolutions.
    tag: str
    owner: int
    card: Card
    strength: int
    tolerance: int
    evolve_cost: int
    actions: tuple[Ability, ...]
    mutations: tuple[Attached, ...] = ()
    energy: int = 0
    stressed: bool = False
    #: Actions left this turn: none in the turn that it is played.
    moves: int = 0

    @classmethod
    def of(cls, card: Card, owner: int, tag: str) -> Microbe:
        return cls(tag, owner, card, card.strength, card.tolerance, card.evolve, card.actions)

    def __str__(self) -> str:
        return f"{self.tag} {self.card.name}"

    @property
    def ready(self) -> bool:
        return self.moves > 0 and not self.stressed

    @property
    def room(self) -> int:
        """The energy that it can still gain."""
        return self.evolve_cost - self.energy

    @property
    def load(self) -> int:
        return sum([attached.card.mutation_strength for attached in self.mutations])

    def tolerates(self, mutation: Card) -> bool:
        return self.load + mutation.mutation_strength <= self.tolerance

    def with_mutations(self, mutations: tuple[Attached, ...]) -> Microbe:
        cards = [self.card, *(attached.card for attached in mutations)]
        evolve_cost = max(1, sum([card.evolve for card in cards]))
        return self._replace(
            strength=max(0, sum([card.strength for card in cards])),
            tolerance=max(0, sum([card.tolerance for card in cards])),
            evolve_cost=evolve_cost,
            actions=tuple(dict.fromkeys([action for card in cards for action in card.actions])),
            mutations=mutations,
            energy=min(self.energy, evolve_cost),
        )


class Food(NamedTuple):
    card: Card
    counters: int
    stressed: bool = False


class Move(NamedTuple):
    """By the view's `decision`, the kinds are:

    toss:      `go_first`, `go_second`
    mulligan:  `mulligan`, `keep`
    unstress:  `unstress` a microbe, `done`
    main:      `play` a card, `act` with a microbe, `evolve` one, `aim` a mutation or an action, `end`
    respond:   `aim` a mutation, `pass`, `doze` (pass, and be asked again only when provoked)
    target:    `mutate` or `act` on a target
    energy:    `pay` for the mutation that is attaching, `refuse`
    take:      `take` an amount of energy from the attacked microbe
    successor: `become` a card, `stay`
    discard:   `discard` a card
    """

    kind: str
    card: Card | None = None
    #: The tags of the seat's own microbe, and of the one that is aimed at.
    microbe: str = ""
    target: str = ""
    ability: Ability = NOTHING
    food: Food | None = None
    amount: int = 0

    def aimed(self, tags: Iterable[str]) -> list[Move]:
        """The moves that complete an `aim`, given the microbes in play."""
        kind = "mutate" if self.card else "act"
        return [Move(kind, self.card, self.microbe, tag, self.ability) for tag in tags if tag != self.microbe]


PASS, DOZE, END, DONE = Move("pass"), Move("doze"), Move("end"), Move("done")


class Declared(NamedTuple):
    """An `act`, `evolve` or `mutate` that is paid for and waits to be applied."""

    seat: int
    move: Move


def most_taken(attacker: Microbe, defender: Microbe, attack: Ability) -> int:
    """The most energy that an attack can take as things stand."""
    return min(attack.take, defender.energy, attacker.room) if attacker.strength >= defender.strength else 0
