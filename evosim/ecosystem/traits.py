"""The trait table. A built-in trait has a row here and a bit in `kernel.genes`, in the same order."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

from evosim.config.kinds import fold
from evosim.ecology.own_species import DIETS

_HERBIVORES, _CARNIVORES = DIETS[:1], DIETS[1:]


@dataclass(frozen=True)
class Trait:
    name: str
    effect: str = ""
    diets: tuple[str, ...] = DIETS
    cold: float = 0
    heat: float = 0
    attack: int = 0
    defence: int = 0
    bite: int = 0
    upkeep: float = 0.0
    catch: float = 1.0
    countered_by: str | None = None
    weight: float = 1.0
    dispersal: float = 1.0


TRAITS = (
    Trait("ambush", "Hunts as if there were no warning calls", _CARNIVORES),
    Trait("burrowing", "A block once it has food for its whole population", cold=1, heat=1),
    Trait("climbing", "A block against hunters without climbing"),
    Trait("cooling_frills", "Counts as 2 sizes larger in defence", heat=3, defence=2),
    Trait("cooperation", "Takes a bite whenever its left neighbour's turn yields one", _HERBIVORES),
    Trait("defensive_herding", "A block unless the hunter outnumbers it"),
    Trait("fat_tissue", "Eats up to its body size extra, and keeps that for the next round"),
    Trait("fertile", "Grows by 2 instead of 1 if the hole isn't emptied"),
    Trait("foraging", "Bites 2 instead of 1", _HERBIVORES, bite=1),
    Trait("hard_shell", "Counts as 4 sizes larger in defence", defence=4),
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


class TraitTable:
    """A run's traits: the built-in ones, then its own. Settings refer to one by its `fold`ed name."""

    def __init__(self, rows: Iterable[Trait]) -> None:
        self.rows = {fold(row.name): row for row in rows}
        self.names = tuple(row.name for row in self.rows.values())
        self.places = {key: place for place, key in enumerate(self.rows)}
        self.alphabet = [(self.places[key], self.rows[key].name) for key in sorted(self.rows)]

    def spelling(self, name: str) -> str:
        """As the tables have it."""
        return self.rows[fold(name)].name

    def of_diet(self, diet: str) -> list[str]:
        return [key for key, row in self.rows.items() if diet in row.diets]

    def pool(self, diet: str, excluded: Iterable[str] = ()) -> list[str]:
        """Those that a species of this diet can be dealt."""
        return [key for key in self.of_diet(diet) if key not in excluded and self.rows[key].weight > 0]

    def as_bits(self, keys: Iterable[str]) -> int:
        return sum(1 << self.places[key] for key in set(keys))

    def as_text(self, bits: int) -> str:
        return _as_text(self, bits)


@lru_cache(maxsize=2**15)
def _as_text(table: TraitTable, bits: int) -> str:
    return "+".join(name for place, name in table.alphabet if bits >> place & 1)


BUILT_IN_TABLE = TraitTable(TRAITS)
