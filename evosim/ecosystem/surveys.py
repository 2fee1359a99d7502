"""The tables whose rows depend on who is alive, counted between the kernel's rounds."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping

import numpy as np

from evosim.ecosystem.kernel.genes import CARNIVORE, join_traits
from evosim.ecosystem.kernel.state import Array, World
from evosim.ecosystem.landscape import Landscape
from evosim.ecosystem.record_settings import EVERY_KEPT_ROUND
from evosim.ecosystem.settings import EcosystemSettings

LARGEST_KEPT = 50


class Surveys:
    def __init__(self, settings: EcosystemSettings, tables: Collection[str]) -> None:
        every, self.last = settings.record.every, settings.rounds
        sparse = every * max(1, math.ceil(settings.rounds / every / settings.record.surveys))
        self.strides = {
            name: every if name in EVERY_KEPT_ROUND else sparse
            for name in (*_COUNTERS, *_MAPS)
            if name in tables
        }
        #: For each table, arrays of [column, row] that start with the round. None is ever changed.
        self.rows: dict[str, list[Array]] = {name: [] for name in self.strides}

    def next_round(self, first: int) -> int:
        """The first from this one on in which something is counted, or else the last."""
        return min([self.last, *(first + -first % stride for stride in self.strides.values())])

    def take(self, now: int, world: World, landscape: Landscape | None) -> None:
        for name, stride in self.strides.items():
            if now % stride == 0 or now == self.last:
                living = int(world.clock[0]["living"])
                columns = (
                    _MAPS[name](landscape) if landscape and name in _MAPS else _COUNTERS[name](world, living)
                )
                self.rows[name].append(np.stack([np.full(len(columns[0]), now), *columns], dtype=np.int64))


def _largest(keys: Array, populations: Array) -> list[Array]:
    groups, members, species = np.unique(keys, return_inverse=True, return_counts=True)
    population = np.bincount(members, populations, len(groups)).astype(np.int64)
    largest = np.argsort(-population, kind="stable")[:LARGEST_KEPT]
    return [groups[largest], species[largest], population[largest]]


def _lineages(world: World, living: int) -> list[Array]:
    return _largest(world.community.lineage[:living], world.community.population[:living])


def _combinations(world: World, living: int) -> list[Array]:
    """A combination is a set of traits, with the diet in the next bit."""
    community, genes = world.community, world.community.genes[:living]
    diets = (genes & CARNIVORE != 0) * (1 << int(world.rules[0]["trait_count"]))
    return _largest(join_traits(genes, community.own[:living]) | diets, community.population[:living])


def _abundances(world: World, living: int) -> list[Array]:
    order = np.argsort(world.community.id[:living])
    return [world.community.id[order], world.community.population[order]]


def _catches(world: World, living: int) -> list[Array]:
    catches = world.tallies.catches[: world.tallies.ledger[0]["deaths_predation"]]
    pairs, kills = np.unique(catches, axis=0, return_counts=True)
    return [*pairs.T, kills]


def _patches(landscape: Landscape) -> list[Array]:
    """The climate goes as its bits, among the whole numbers."""
    patches = landscape.colonies.land.patches
    intact = patches[patches["rank"] >= 0]
    counts = [intact[name] for name in ("living", "population", "carnivore_population", "body_mass")]
    return [intact["row"], intact["column"], intact["climate"].view(np.int64), *counts]


def _ranges(landscape: Landscape) -> list[Array]:
    land, (places, slots) = landscape.colonies.land, landscape.colonies.listed()
    heads = land.colonies.population[places].astype(np.int64)
    weights = [
        None,
        heads,
        *(heads * land.patches[axis].repeat(land.patches["living"]) for axis in ("row", "column")),
    ]
    sums = [np.bincount(slots, weight).astype(np.int64) for weight in weights]
    ids = landscape.species.id[: len(sums[0])]
    order = np.argsort(ids)
    return [column[order] for column in (ids, *sums)]


def _colonies(landscape: Landscape) -> list[Array]:
    land, (places, slots) = landscape.colonies.land, landscape.colonies.listed()
    rows, columns = (land.patches[axis].repeat(land.patches["living"]) for axis in ("row", "column"))
    ids = landscape.species.id[slots]
    order = np.lexsort((ids, columns, rows))
    return [column[order] for column in (rows, columns, ids, land.colonies.population[places])]


def _colonies_of_one_patch(world: World, living: int) -> list[Array]:
    return [*np.zeros((2, living), np.int64), *_abundances(world, living)]


_MAPS: Mapping[str, Callable[[Landscape], list[Array]]] = {
    "patches": _patches,
    "ranges": _ranges,
    "colonies": _colonies,
}
_COUNTERS: Mapping[str, Callable[[World, int], list[Array]]] = {
    "lineages": _lineages,
    "combinations": _combinations,
    "abundances": _abundances,
    "catches": _catches,
    "colonies": _colonies_of_one_patch,
}
