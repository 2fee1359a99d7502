"""A finished run's tallies, as tables."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from evosim.ecosystem.columns import COLUMNS, kept_columns
from evosim.ecosystem.kernel.genes import BODY_SIZES, CARNIVORE, SIZE_SHIFT, join_traits
from evosim.ecosystem.kernel.state import CAUSES, STILL_ALIVE, Array, World
from evosim.ecosystem.own_names import NAMED_TABLES, names_by_id, names_by_number, with_names
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.simulation import Simulation
from evosim.ecosystem.traits import DIETS, TraitTable
from evosim.model_base import Columns

_DIETS, _CAUSES = map(pa.array, (DIETS, CAUSES))


class _Labels(NamedTuple):
    traits: pa.Array
    groups: pa.Array
    #: The diet and the group of each row of `lifetimes`.
    possible: tuple[Array, ...]


@lru_cache(maxsize=16)
def _labels(table: TraitTable) -> _Labels:
    groups = ("all", *(f"size_{size}" for size in range(1, BODY_SIZES + 1)), *table.names)
    possible = [[True] * (1 + BODY_SIZES) + [diet in t.diets for t in table.rows.values()] for diet in DIETS]
    return _Labels(pa.array(table.names), pa.array(groups), np.array(possible).nonzero())


def columns_of(name: str, settings: EcosystemSettings) -> Columns:
    columns = _counted_columns(name, settings)
    return with_names(columns, settings) if name in NAMED_TABLES else columns


def _counted_columns(name: str, settings: EcosystemSettings) -> Columns:
    if name == "species" and settings.has_descent:
        # `lineage` is missing in the scenarios of an experiment that have no descent.
        return {**COLUMNS[name], "parent": "int?", "lineage": "int?"}
    if name == "rounds":
        return kept_columns(name, settings.has_removals, settings.landscape is not None)
    return COLUMNS[name]


def build_table(name: str, run: Simulation) -> pa.RecordBatch:
    settings, names = run.settings, list(columns_of(name, run.settings))
    columns = dict(zip(_counted_columns(name, settings), _BUILDERS[name](run), strict=True))
    if name == "introduced":
        columns |= names_by_number(columns["name"], settings)
    elif "name" in names:
        columns |= names_by_id(columns["id"], run.world.introductions, settings)
    arrays = [
        pa.array(values, from_pandas=True) if isinstance(values, np.ndarray) else values
        for values in map(columns.get, names)
    ]
    return pa.RecordBatch.from_arrays(arrays, names=names)


def _named(codes: Array, names: pa.Array, missing: Array | None = None) -> pa.Array:
    return pa.DictionaryArray.from_arrays(pa.array(codes.astype(np.int32), mask=missing), names, safe=False)


def _recorded_rounds(world: World) -> Array:
    rules = world.rules[0]
    return np.append(np.arange(0, rules["rounds"], rules["every"]), rules["rounds"])


def _from_ledgers(table: str, run: Simulation) -> list[Array]:
    return [run.world.tallies.rounds[name].copy() for name in columns_of(table, run.settings)]


def _traits(run: Simulation) -> list[Array]:
    world = run.world
    rounds = _recorded_rounds(world)
    names = _labels(run.traits).traits
    traits = np.tile(np.arange(len(names), dtype=np.int32), len(rounds))
    return [rounds.repeat(len(names)), _named(traits, names), *world.tallies.traits.reshape(2, -1)]


def _sizes(run: Simulation) -> list[Array]:
    world = run.world
    row, diet, size = np.indices(world.tallies.sizes.shape[1:]).reshape(3, -1)
    return [_recorded_rounds(world)[row], _named(diet, _DIETS), size + 1, *world.tallies.sizes.reshape(2, -1)]


def _with_all(by_group: Array) -> Array:
    """Put the `all` group first on the last axis. Every species has exactly one size."""
    return np.concatenate([by_group[..., :BODY_SIZES].sum(axis=-1, keepdims=True), by_group], axis=-1)


def _by_age(world: World) -> tuple[Array, Array]:
    """The ages that occurred, and counts by [age, (died, censored), diet, group]."""
    ages = np.flatnonzero(world.tallies.age_rows)
    return ages, _with_all(world.tallies.survival[world.tallies.age_rows[ages]])


def _lifetimes(run: Simulation) -> list[Array]:
    world = run.world
    ages, counts = _by_age(world)
    _, groups, (diet, group) = _labels(run.traits)
    died, alive = counts.sum(axis=0)[:, diet, group]
    survived = (ages @ counts.sum(axis=1)[:, diet, group]).astype(float)
    eaten, population = (
        _with_all(world.tallies.lifetimes[name])[diet, group] for name in ("food_eaten", "population_sum")
    )
    species = died + alive
    with np.errstate(invalid="ignore"):
        means = [survived / species, eaten / species, population / survived]
    return [_named(diet, _DIETS), _named(group, groups), species, alive, *means]


def _survival(run: Simulation) -> list[Array]:
    world = run.world
    ages, counts = _by_age(world)
    died, censored = counts.transpose(1, 2, 3, 0)
    diet, group, row = counted = np.nonzero(died + censored)
    return [
        _named(diet, _DIETS),
        _named(group, _labels(run.traits).groups),
        ages[row],
        died[counted],
        censored[counted],
    ]


def _kills(run: Simulation) -> list[Array]:
    world = run.world
    hunter, prey, diet = np.indices(world.tallies.kills.shape).reshape(3, -1)
    return [hunter + 1, prey + 1, _named(diet, _DIETS), world.tallies.kills.ravel()]


def _species(run: Simulation) -> list[Array]:
    lives = run.lives("species")
    genes, alive = lives["genes"], lives["cause"] == STILL_ALIVE
    arrived, survived = lives["arrived"].astype(np.int64), lives["rounds_survived"].astype(np.int64)
    return [
        np.arange(len(lives)),
        _named((genes & CARNIVORE) != 0, _DIETS),
        (genes >> SIZE_SHIFT).astype(np.int64),
        _trait_texts(join_traits(genes, lives["own"]), run.traits),
        arrived,
        pa.array(np.maximum(arrived, 1) + survived, mask=alive),
        _named(np.maximum(lives["cause"], 0), _CAUSES, missing=alive),
        survived,
        lives["food_eaten"].astype(np.int64),
        lives["peak_population"].astype(np.int64),
        *(_family(run.lives("parents") - 1) if run.settings.has_descent else ()),
    ]


def _trait_texts(traits: Array, table: TraitTable) -> pa.Array:
    combinations = pa.array(traits).dictionary_encode()
    names = pa.array([table.as_text(bits) for bits in combinations.dictionary.to_pylist()], pa.string())
    return pa.DictionaryArray.from_arrays(combinations.indices, names)


def _family(parents: Array) -> list[Array]:
    """Each species' parent and first ancestor. Every step of the search doubles the generations covered."""
    ancestors = np.where(parents < 0, np.arange(len(parents)), parents)
    while not np.array_equal(ancestors, older := ancestors[ancestors]):
        ancestors = older
    return [pa.array(parents, mask=parents < 0), ancestors]


def _introduced(run: Simulation) -> list[Array]:
    counts = run.world.tallies.introduced
    row, name = map(np.ravel, np.indices(counts.shape[1:]))
    return [_recorded_rounds(run.world)[row], name, *counts.reshape(2, len(row))]


def _surveyed(table: str, run: Simulation) -> list[Array]:
    return list(np.hstack(run.surveys.rows[table]))


def _combinations(run: Simulation) -> list[Array]:
    rounds, kinds, *counts = _surveyed("combinations", run)
    diets, traits = np.divmod(kinds, 1 << len(run.traits.rows))
    return [rounds, _named(diets, _DIETS), _trait_texts(traits, run.traits), *counts]


def _patches(run: Simulation) -> list[Array]:
    *places, climate, species, population, carnivores, body_mass = _surveyed("patches", run)
    with np.errstate(invalid="ignore"):
        return [*places, climate.view(float), species, population, carnivores, body_mass / population]


def _ranges(run: Simulation) -> list[Array]:
    *counts, population, rows, columns = _surveyed("ranges", run)
    return [*counts, population, rows / population, columns / population]


def _colonies(run: Simulation) -> list[Array]:
    *keys, population = _surveyed("colonies", run)
    return [*keys, None, population]


def _occupancy(run: Simulation) -> list[Array]:
    assert run.landscape is not None
    return list(np.unique(np.bincount(run.landscape.colonies.listed()[1]), return_counts=True))


_BUILDERS: Mapping[str, Callable[[Simulation], list[Array]]] = {
    "rounds": partial(_from_ledgers, "rounds"),
    "energy": partial(_from_ledgers, "energy"),
    "traits": _traits,
    "sizes": _sizes,
    "lifetimes": _lifetimes,
    "survival": _survival,
    "kills": _kills,
    "species": _species,
    "introduced": _introduced,
    **{name: partial(_surveyed, name) for name in ("lineages", "abundances", "catches")},
    "combinations": _combinations,
    "patches": _patches,
    "ranges": _ranges,
    "colonies": _colonies,
    "occupancy": _occupancy,
}
