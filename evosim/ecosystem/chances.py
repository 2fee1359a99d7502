"""The chance of a catch: the table that the kernel looks it up in, and one pair's chance for people."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evosim.config.kinds import Choice
from evosim.ecosystem.kernel import catch
from evosim.ecosystem.kernel.genes import SIZE_SHIFT
from evosim.ecosystem.kernel.state import CATCH_CASES
from evosim.ecosystem.settings.sections import PredationSettings
from evosim.ecosystem.traits import BUILT_IN_TABLE, Trait


def _cases() -> NDArray[np.uint16]:
    intelligent, margin, defences = np.indices((2, catch.MARGINS, catch.DEFENCE_SETS)).reshape(3, -1)
    shortfall = np.maximum(0, margin - catch.OVERWHELMING + 1)
    blocks, horned, muddy = (
        np.bitwise_count(defences & d) for d in (catch.BLOCKS, catch.HORNED, catch.MUDDY)
    )
    return np.ravel_multi_index((intelligent, shortfall, blocks, horned, muddy), CATCH_CASES).astype(
        np.uint16
    )


#: Which of the `chances` holds, by the hunter's `table_start` plus the prey's `profile` against it.
CASE_AT = _cases()


def chances(predation: PredationSettings) -> NDArray[np.float64]:
    """[round, case] for the `CATCH_CASES`. One row, unless a factor is being ramped and so is an array."""
    # The rounds are the last axis, since NumPy is slow over a short one.
    intelligent, shortfall, blocks, horned, muddy, _ = np.indices((*CATCH_CASES, 1), sparse=True)
    size, defence, clever, mud, horns = (
        np.atleast_1d(getattr(predation, f"{name}_pass"))
        for name in ("size", "defence", "intelligent", "mud", "horns")
    )
    slip = np.where(intelligent, np.maximum(defence, clever), defence)
    table = size**shortfall * slip**blocks * np.where(muddy, mud, 1.0) * np.where(horned, horns, 1.0)
    return np.asarray(table).reshape(-1, table.shape[-1]).T


@dataclass(frozen=True)
class Species:
    """A hunter, its prey or a neighbour, for `catch_chance`.

    It has a `body_size` of 1 to 6, a `population`, the `food` eaten so far this round, and `traits` by name.
    """

    body_size: int
    population: int = 1
    food: int = 0
    traits: Collection[str] = ()

    def __post_init__(self) -> None:
        if not (1 <= self.body_size <= 6 and 1 <= self.population <= 100 and 0 <= self.food <= 118):
            raise ValueError(
                f"{self} needs a body size of 1 to 6, a population of 1 to 100 and food of 0 to 118"
            )


def catch_chance(
    hunter: Species,
    prey: Species,
    left: Species | None = None,
    right: Species | None = None,
    predation: PredationSettings | None = None,
) -> float:
    """The chance that one encounter of this `hunter` and this `prey` ends in a catch.

    `left` and `right` are the prey's neighbours, and `predation` is that section of a run's settings, by
    default the usual one. It knows the built-in traits, with their usual numbers.
    """
    genes = np.array(
        [_genes(species) if species else 0 for species in (hunter, prey, left, right)], np.uint32
    )
    defence = prey.body_size + sum(row.defence for row in _rows(prey))
    counts = np.array([hunter.body_size, hunter.population, defence, prey.population, prey.food], np.int8)
    return float(chances(predation or PredationSettings())[0, CASE_AT[catch.look_up(genes, counts)]])


def _rows(species: Species) -> set[Trait]:
    return {BUILT_IN_TABLE.rows[Choice(BUILT_IN_TABLE.names, "trait").parse(name)] for name in species.traits}


def _genes(species: Species) -> int:
    return BUILT_IN_TABLE.as_bits(row.name for row in _rows(species)) | species.body_size << SIZE_SHIFT
