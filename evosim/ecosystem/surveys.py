"""The tables whose rows depend on who is alive, counted between the kernel's rounds."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping

import numpy as np

from evosim.ecosystem.kernel.genes import CARNIVORE, join_traits
from evosim.ecosystem.kernel.state import Array, World
from evosim.ecosystem.settings import ON_REQUEST, EcosystemSettings

SURVEYS = 100
LARGEST_KEPT = 50


class Surveys:
    def __init__(self, settings: EcosystemSettings, tables: Collection[str]) -> None:
        every, self.last = settings.record.every, settings.rounds
        sparse = every * max(1, math.ceil(settings.rounds / every / SURVEYS))
        self.strides = {name: every if name in ON_REQUEST else sparse for name in _COUNTERS if name in tables}
        #: For each table, arrays of [column, row] that start with the round. None is ever changed.
        self.rows: dict[str, list[Array]] = {name: [] for name in self.strides}

    def next_round(self, first: int) -> int:
        """The first from this one on in which something is counted, or else the last."""
        return min([self.last, *(first + -first % stride for stride in self.strides.values())])

    def take(self, now: int, world: World) -> None:
        for name, stride in self.strides.items():
            if now % stride == 0 or now == self.last:
                columns = _COUNTERS[name](world, int(world.clock[0]["living"]))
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


_COUNTERS: Mapping[str, Callable[[World, int], list[Array]]] = {
    "lineages": _lineages,
    "combinations": _combinations,
    "abundances": _abundances,
    "catches": _catches,
}
