"""A run's tallies as tables, and the surveys of who is alive between two rounds."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Protocol

import numpy as np
import pyarrow as pa

from evosim.compiled.casts import Array
from evosim.ecology.simulation import Rows, labelled
from evosim.ecosystem.kernel.genes import BODY_SIZES, CARNIVORE, join_traits
from evosim.ecosystem.kernel.state import CAUSES, State
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.traits import DIETS, TraitTable

LARGEST_KEPT = 50
_DIETS, _CAUSES = map(pa.array, (DIETS, CAUSES))


class EcosystemRun(Protocol):
    """What the tables read of the class of this name in `engine.simulation`, which imports this module."""

    settings: EcosystemSettings
    arrays: State
    living: int
    lives: Callable[[], Rows]
    colonies: Callable[[], Rows]
    catches: Callable[[], Array]
    intact_patches: Callable[[], Array]


def _ledgers(run: EcosystemRun) -> Rows:
    rounds = run.arrays.tallies.rounds
    return {name: rounds[name] for name in rounds.dtype.names}


def _by_round(run: EcosystemRun, counts: Array) -> tuple[Rows, Array]:
    """For counts by [(species, population), row, …]: those columns, and the places on the other axes."""
    row, *places = np.indices(counts.shape[1:]).reshape(counts.ndim - 1, -1)
    species, population = counts.reshape(2, -1)
    return {"round": run.settings.kept_rounds[row], "species": species, "population": population}, places


def _traits(run: EcosystemRun) -> Rows:
    rows, (trait,) = _by_round(run, run.arrays.tallies.traits)
    return rows | {"trait": labelled(trait, _groups(run.settings.trait_table)[0])}


def _sizes(run: EcosystemRun) -> Rows:
    rows, (diet, size) = _by_round(run, run.arrays.tallies.sizes)
    return rows | {"diet": labelled(diet, _DIETS), "body_size": size + 1}


def _introduced(run: EcosystemRun) -> Rows:
    rows, (number,) = _by_round(run, run.arrays.tallies.introduced)
    return rows | {key: texts.take(number) for key, texts in run.settings.texts_by_name.items()}


@lru_cache(maxsize=16)
def _groups(table: TraitTable) -> tuple[pa.Array, pa.Array, tuple[Array, ...]]:
    """The traits' names, the groups' names, and the diet and the group of each row of `lifetimes`."""
    groups = ("all", *(f"size_{size}" for size in range(1, BODY_SIZES + 1)), *table.names)
    possible = [[True] * (1 + BODY_SIZES) + [diet in t.diets for t in table.rows.values()] for diet in DIETS]
    return pa.array(table.names), pa.array(groups), np.array(possible).nonzero()


def _with_all(by_group: Array) -> Array:
    """Put the `all` group first on the last axis. Every species has exactly one size."""
    return np.concatenate([by_group[..., :BODY_SIZES].sum(axis=-1, keepdims=True), by_group], axis=-1)


def _by_age(arrays: State) -> tuple[Array, Array]:
    """The ages that occurred, and counts by [age, (died, censored), diet, group]."""
    ages = np.flatnonzero(arrays.tallies.age_rows)
    return ages, _with_all(arrays.tallies.survival[arrays.tallies.age_rows[ages]])


def _lifetimes(run: EcosystemRun) -> Rows:
    ages, counts = _by_age(run.arrays)
    _, groups, (diet, group) = _groups(run.settings.trait_table)
    died, alive = counts.sum(axis=0)[:, diet, group]
    species, survived = died + alive, (ages @ counts.sum(axis=1)[:, diet, group]).astype(float)
    sums = run.arrays.tallies.lifetimes
    return {
        "diet": labelled(diet, _DIETS),
        "group": labelled(group, groups),
        "species": species,
        "alive": alive,
        "mean_rounds_survived": survived / species,
        "mean_food_eaten": _with_all(sums["food_eaten"])[diet, group] / species,
        "mean_population": _with_all(sums["population_sum"])[diet, group] / survived,
    }


def _survival(run: EcosystemRun) -> Rows:
    ages, counts = _by_age(run.arrays)
    died, censored = counts.transpose(1, 2, 3, 0)
    diet, group, row = counted = np.nonzero(died + censored)
    labels = {"diet": labelled(diet, _DIETS), "group": labelled(group, _groups(run.settings.trait_table)[1])}
    return labels | {"age": ages[row], "died": died[counted], "censored": censored[counted]}


def _kills(run: EcosystemRun) -> Rows:
    kills = run.arrays.tallies.kills
    hunter, prey, diet = np.indices(kills.shape).reshape(3, -1)
    sizes = {"hunter_size": hunter + 1, "prey_size": prey + 1}
    return sizes | {"prey_diet": labelled(diet, _DIETS), "kills": kills.ravel()}


def in_words(rows: Rows, table: TraitTable) -> Rows:
    """With the `diet` and the set of `traits` by their names."""
    sets = pa.array(rows["traits"]).dictionary_encode()
    names = pa.array([table.as_text(bits) for bits in sets.dictionary.to_pylist()], pa.string())
    texts = pa.DictionaryArray.from_arrays(sets.indices, names)
    return rows | {"diet": labelled(rows["diet"], _DIETS), "traits": texts}


def _species(run: EcosystemRun) -> Rows:
    lives = run.lives()
    order = np.empty_like(lives["id"])
    order[lives["id"]] = np.arange(len(order))
    lives = {name: np.arange(len(order)) if name == "id" else one.take(order) for name, one in lives.items()}
    alive = lives["population"] > 0
    died = np.maximum(lives["arrived"], 1).astype(np.int64) + lives["rounds_survived"]
    ends = {"died": pa.array(died, mask=alive), "cause": labelled(lives["cause"], _CAUSES, missing=alive)}
    if "parent" in lives:
        ends["parent"] = pa.array(lives["parent"] - 1, mask=lives["parent"] == 0)
    return in_words(lives, run.settings.trait_table) | ends


def _occupancy(run: EcosystemRun) -> Rows:
    patches, species = np.unique(np.bincount(run.colonies()["slot"]), return_counts=True)
    return {"patches": patches, "species": species}


#: What makes each table at the end of a run. The others are their surveys, end to end.
TALLIED: Mapping[str, Callable[[EcosystemRun], Rows]] = {
    "rounds": _ledgers,
    "energy": _ledgers,
    "traits": _traits,
    "sizes": _sizes,
    "introduced": _introduced,
    "lifetimes": _lifetimes,
    "survival": _survival,
    "kills": _kills,
    "species": _species,
    "occupancy": _occupancy,
}


def _largest(keys: Array, run: EcosystemRun) -> tuple[Array, Rows]:
    groups, members, species = np.unique(keys, return_inverse=True, return_counts=True)
    population = np.bincount(members, run.arrays.community.population[: run.living], len(groups))
    largest = np.argsort(-population, kind="stable")[:LARGEST_KEPT]
    return groups[largest], {"species": species[largest], "population": population[largest].astype(np.int64)}


def _lineages(run: EcosystemRun) -> Rows:
    lineages, counts = _largest(run.arrays.community.lineage[: run.living], run)
    return counts | {"lineage": lineages}


def _combinations(run: EcosystemRun) -> Rows:
    genes = run.arrays.community.genes[: run.living]
    own_traits = run.arrays.community.own_traits[: run.living]
    kinds, counts = _largest(join_traits(genes, own_traits) + (genes & CARNIVORE != 0) * 2**32, run)
    return counts | {"diet": kinds // 2**32, "traits": kinds % 2**32}


def _abundances(run: EcosystemRun) -> Rows:
    order = np.argsort(run.arrays.community.id[: run.living])
    return {"id": run.arrays.community.id[order], "population": run.arrays.community.population[order]}


def _catches(run: EcosystemRun) -> Rows:
    pairs, kills = np.unique(run.catches(), axis=0, return_counts=True)
    return {"hunter": pairs[:, 0], "prey": pairs[:, 1], "kills": kills}


def _patches(run: EcosystemRun) -> Rows:
    patches = run.intact_patches()
    rows = {
        name: patches[name].copy()
        for name in ("row", "column", "climate", "population", "carnivore_population")
    }
    return rows | {
        "species": patches["living"].copy(),
        "mean_body_size": patches["body_mass"] / rows["population"],
    }


def _ranges(run: EcosystemRun) -> Rows:
    colonies, ids = run.colonies(), run.arrays.community.id[: run.living]
    slots, heads, order = colonies["slot"], colonies["population"].astype(float), np.argsort(ids)
    population = np.bincount(slots, heads)[order]
    rows = {"id": ids[order], "patches": np.bincount(slots)[order], "population": population.astype(np.int64)}
    for axis in ("row", "column"):
        rows[f"mean_{axis}"] = np.bincount(slots, heads * colonies[axis])[order] / population
    return rows


def _colonies(run: EcosystemRun) -> Rows:
    colonies = run.colonies()
    colonies["id"] = run.arrays.community.id[colonies.pop("slot")]
    order = np.lexsort((colonies["id"], colonies["column"], colonies["row"]))
    return {name: column[order] for name, column in colonies.items()}


SURVEYED: Mapping[str, Callable[[EcosystemRun], Rows]] = {
    "lineages": _lineages,
    "combinations": _combinations,
    "abundances": _abundances,
    "catches": _catches,
    "patches": _patches,
    "ranges": _ranges,
    "colonies": _colonies,
}
