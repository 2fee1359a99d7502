"""A species board, and who may attack whom."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from evosim.config.errors import ConfigError
from evosim.games.tabletop.cards import TRAIT, Card
from evosim.games.tabletop.settings import TraitNumbers

HARD_SHELL = TraitNumbers().hard_shell


class Species(NamedTuple):
    """A species on the table, as `can_attack` takes it.

    `body_size` and `population` are its two tracks, and `food` is what it has eaten this round. `traits`
    names its face-up traits, such as `hard_shell`. The rest matter only in a game: the `fat` that it has
    stored, the `cards` behind its traits, those still `face_down` (each None in another seat's view), and
    its `name`, such as `2B`, which unlike its position lasts.
    """

    body_size: int = 1
    population: int = 1
    food: int = 0
    traits: Collection[str] = ()
    fat: int = 0
    cards: tuple[Card, ...] = ()
    face_down: tuple[Card | None, ...] = ()
    name: str = ""

    @property
    def room(self) -> int:
        """The food that it can still take, fat included."""
        hunger = self.population - self.food
        return hunger + self.body_size - self.fat if "fat_tissue" in self.traits else hunger

    @property
    def known_cards(self) -> tuple[Card, ...]:
        """Its cards, face up or down, as far as they can be seen."""
        return (*self.cards, *filter(None, self.face_down)) if self.face_down else self.cards

    def holding(self, cards: tuple[Card, ...], face_down: tuple[Card | None, ...] = ()) -> Species:
        traits = tuple([card.trait for card in cards])
        return Species(
            self.body_size, self.population, self.food, traits, self.fat, cards, face_down, self.name
        )

    def revealed(self) -> Species:
        return self.holding(self.known_cards) if self.face_down else self

    def masked(self) -> Species:
        return self._replace(face_down=(None,) * len(self.face_down)) if self.face_down else self


#: One player's species, from left to right.
Row = tuple[Species, ...]


def with_neighbours(row: Row) -> list[tuple[Species, Species | None, Species | None]]:
    """Each species with those to its left and right."""
    return list(zip(row, (None, *row), (*row[1:], None), strict=False))


def attack_size(hunter: Species) -> int:
    return hunter.body_size + hunter.population if "pack_hunting" in hunter.traits else hunter.body_size


def defences(
    hunter: Species, prey: Species, left: Species | None, right: Species | None, hard_shell: int
) -> tuple[str, ...] | None:
    """The traits that keep the prey safe from this hunter, or None if it is simply too large."""
    size = attack_size(hunter)
    if size <= prey.body_size:
        return None
    found: tuple[str, ...] = ()
    if traits := prey.traits:
        if "hard_shell" in traits and size <= prey.body_size + hard_shell:
            found += ("hard_shell",)
        if "burrowing" in traits and prey.food >= prey.population:
            found += ("burrowing",)
        if "climbing" in traits and "climbing" not in hunter.traits:
            found += ("climbing",)
        if "defensive_herding" in traits and hunter.population <= prey.population:
            found += ("defensive_herding",)
        if "symbiosis" in traits and right and right.body_size > prey.body_size:
            found += ("symbiosis",)
    warned = (left and "warning_call" in left.traits) or (right and "warning_call" in right.traits)
    return (*found, "warning_call") if warned and "ambush" not in hunter.traits else found


def can_attack(
    attacker: Species,
    defender: Species,
    left: Species | None = None,
    right: Species | None = None,
    *,
    hard_shell: int = HARD_SHELL,
) -> bool:
    """Whether sizes and traits let `attacker`, which must be a carnivore, attack `defender`.

    `left` and `right` are the defender's neighbours, if it has any, and `hard_shell` is the size that a shell
    adds in defence. The attacker's hunger is not considered, nor the cards that its intelligence could spend.
    """
    hunter, prey = _checked(attacker), _checked(defender)
    found = defences(hunter, prey, left and _checked(left), right and _checked(right), hard_shell)
    return "carnivore" in hunter.traits and found == ()


def _checked(species: Species) -> Species:
    """A species as a user wrote it: a misspelt trait must not pass for no trait."""
    names = [species.traits] if isinstance(species.traits, str) else species.traits
    try:
        return species._replace(traits=tuple(TRAIT.parse(name) for name in names))
    except ValueError as error:
        raise ConfigError(str(error)) from None
