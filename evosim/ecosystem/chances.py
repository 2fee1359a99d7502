"""The chance of a catch: the table that the kernel looks it up in, and one pair's chance for people."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from evosim.config.kinds import Choice
from evosim.ecosystem.kernel import catch
from evosim.ecosystem.kernel.draws import threshold
from evosim.ecosystem.kernel.genes import SIZE_SHIFT
from evosim.ecosystem.settings import PredationSettings
from evosim.ecosystem.traits import TRAIT_NAMES, as_bits


@lru_cache(maxsize=16)
def threshold_table(predation: PredationSettings) -> NDArray[np.uint32]:
    """`chance_table` as the kernel reads it. Runs share it, and none writes to it."""
    thresholds: NDArray[np.uint32] = threshold(chance_table(predation))
    return thresholds


@lru_cache(maxsize=16)
def chance_table(predation: PredationSettings) -> NDArray[np.float64]:
    """Chances by the hunter's `table_start` plus the prey's `profile` against this hunter."""
    margins = np.arange(catch.MARGINS) - catch.OVERWHELMING
    defences = np.arange(catch.DEFENCE_SETS)
    slips = np.array([predation.defence_pass, max(predation.defence_pass, predation.intelligent_pass)])
    return (
        predation.size_pass ** np.maximum(0, margins + 1)[:, None]
        * slips[:, None, None] ** np.bitwise_count(defences & catch.BLOCKS)
        * np.where(defences & catch.MUDDY, predation.mud_pass, 1.0)
        * np.where(defences & catch.HORNED, predation.horns_pass, 1.0)
    ).ravel()


@dataclass(frozen=True)
class Species:
    body_size: int
    population: int = 1
    food: int = 0
    traits: Collection[str] = ()

    def __post_init__(self) -> None:
        if not (1 <= self.body_size <= 6 and 1 <= self.population <= 100 and 0 <= self.food <= 106):
            raise ValueError(
                f"{self} needs a body size of 1 to 6, a population of 1 to 100 and food of 0 to 106"
            )


def catch_chance(
    hunter: Species,
    prey: Species,
    left: Species | None = None,
    right: Species | None = None,
    predation: PredationSettings | None = None,
) -> float:
    """The chance that one encounter ends in a catch. `left` and `right` are the prey's neighbours."""
    counts = np.array([hunter.population, prey.population, prey.food], np.int8)
    place = catch.look_up(_genes(hunter), _genes(prey), _genes(left), _genes(right), *counts)
    return float(chance_table(predation or PredationSettings())[place])


def _genes(species: Species | None) -> np.uint32:
    if species is None:
        return np.uint32(0)
    traits = map(Choice(TRAIT_NAMES, "trait").parse, species.traits)
    return np.uint32(as_bits(traits) | species.body_size << SIZE_SHIFT)
