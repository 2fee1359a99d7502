"""The 22 traits. Each has a row here, a bit in `kernel.genes` in the same order, and its rule."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

DIETS = ("herbivore", "carnivore")
_HERBIVORES, _CARNIVORES = DIETS[:1], DIETS[1:]


@dataclass(frozen=True)
class Trait:
    name: str
    effect: str
    diets: tuple[str, ...] = DIETS
    cold: float = 0
    heat: float = 0


TRAITS = (
    Trait("ambush", "Hunts as if there were no warning calls", _CARNIVORES),
    Trait("burrowing", "A block once it has food for its whole population", cold=1, heat=1),
    Trait("climbing", "A block against hunters without climbing"),
    Trait("cooling_frills", "Counts as 2 sizes larger in defence", heat=3),
    Trait("cooperation", "Takes a bite whenever its left neighbour's turn yields one", _HERBIVORES),
    Trait("defensive_herding", "A block unless the hunter outnumbers it"),
    Trait("fat_tissue", "Eats up to its body size extra, and keeps that for the next round"),
    Trait("fertile", "Grows by 2 instead of 1 if the hole isn't emptied"),
    Trait("foraging", "Bites 2 instead of 1", _HERBIVORES),
    Trait("hard_shell", "Counts as 4 sizes larger in defence"),
    Trait("heavy_fur", "Protection from cold, at a cost in heat", cold=4, heat=-1),
    Trait("hibernation", "2 of its population can go without food", cold=1),
    Trait("horns", "Caught less often, and costs its killer 1 population"),
    Trait("intelligence", "A herbivore bites 0 to 2 more; a carnivore passes blocks more often"),
    Trait("long_neck", "One bite at dawn that doesn't come from the hole", _HERBIVORES),
    Trait("migratory", "Finds 2 food elsewhere if the hole is emptied", cold=1, heat=1),
    Trait("mud_wallowing", "Caught less often", heat=1),
    Trait("nocturnal", "Double turns, unless a nearby carnivore could catch it unhindered", heat=1),
    Trait("pack_hunting", "Adds its population to its size in attack", _CARNIVORES),
    Trait("scavenger", "Gains 1 food from each catch by itself or a nearby hunter", _CARNIVORES),
    Trait("symbiosis", "A block if its right neighbour is larger"),
    Trait("warning_call", "A block for each of its two neighbours"),
)
TRAIT_NAMES = tuple(trait.name for trait in TRAITS)


def pool(diet: str, excluded: Iterable[str] = ()) -> tuple[str, ...]:
    """The traits that a species of this diet can be dealt, in alphabetical order."""
    left_out = set(excluded)
    return tuple(trait.name for trait in TRAITS if diet in trait.diets and trait.name not in left_out)


def as_bits(names: Iterable[str]) -> int:
    return sum(1 << TRAIT_NAMES.index(name) for name in set(names))


def as_text(bits: int) -> str:
    return "+".join(name for bit, name in enumerate(TRAIT_NAMES) if bits >> bit & 1)
