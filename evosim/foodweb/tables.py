"""A run of the food web as tables and a summary. No sum here goes through BLAS, whose order may vary."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from evosim.compiled.casts import Array
from evosim.ecology.own_species import DIETS
from evosim.ecology.simulation import Rows, labelled
from evosim.foodweb.columns import AVERAGED, FINAL

#: That of `engine`, which makes its tables with this module.
FoodWebRun = Any


def _rounds(run: FoodWebRun) -> Rows:
    kept = run.settings.kept_rounds
    rows, years = run.web.rounds[kept], run.settings.calendar_years(kept)
    years = kept / run.settings.pace if years is None else years
    return {name: rows[name] for name in rows.dtype.names} | {"round": kept, "year": years}


def _species(run: FoodWebRun) -> Rows:
    pool, summarised = run.pool, run.round - run.settings.record.burn_in
    return {
        "id": np.arange(len(pool.mass)),
        "diet": labelled(pool.carnivore, pa.array(DIETS)),
        **{name: getattr(pool, name) for name in ("mass", "optimum", "defence")},
        "first_population": run.first_population,
        "mean_population": run.web.population_sum / max(summarised, 0),
        "final_population": run.web.totals.population,
    }


def _kills(run: FoodWebRun) -> Rows:
    web, classes = run.web, len(run.pool.classes)
    in_class = web.species.guild[:, None] % classes == np.arange(classes)
    offered, wanted = (
        np.einsum("ps,sc->pc", web.population, in_class * each[:, None]) / web.patches["area"][:, None]
        for each in (web.species.openness * web.species.mass, web.species.intake * web.species.carnivore)
    )
    effort = wanted / (web.rules[0]["predation_saturation"] + np.einsum("pc,hc->ph", offered, web.liking))
    areas = web.patches["area"] * web.patches["intact"]
    eaten = web.liking * np.einsum("ph,pc,p->hc", effort, offered, areas) / areas.sum()
    hunter, prey = np.nonzero(eaten > 0)
    masses = 10**run.pool.classes
    return {"hunter_mass": masses[hunter], "prey_mass": masses[prey], "biomass": eaten[hunter, prey]}


def _introduced(run: FoodWebRun) -> Rows:
    """From its surveys, in which a name that was yet to be given to `World.introduce` has no row."""
    counted, rounds, names = run.joined("introduced"), run.settings.kept_rounds, run.settings.introduced_names
    place = rounds.searchsorted(counted["round"]) * len(names) + counted["number"]
    rows = {
        name: np.bincount(place, counted[name], len(rounds) * len(names))
        for name in ("species", "population")
    }
    numbers = np.tile(np.arange(len(names)), len(rounds))
    texts = {key: texts.take(numbers) for key, texts in run.settings.texts_by_name.items()}
    return rows | texts | {"round": rounds.repeat(len(names))}


TALLIED: Mapping[str, Callable[[FoodWebRun], Rows]] = {
    "rounds": _rounds,
    "optima": _rounds,
    "species": _species,
    "kills": _kills,
    "introduced": _introduced,
}


def _own_species(run: FoodWebRun) -> Rows:
    population = run.web.totals.population[run.pool.size :].copy()
    return {"number": run.settings.name_numbers, "species": population > 0, "population": population}


def _living(run: FoodWebRun, **means: str) -> Rows:
    """The living species, with the `means` over their individuals of some of their totals."""
    totals = run.web.totals
    ids = np.flatnonzero(totals.population)
    rows = {name: getattr(totals, field)[ids] / totals.population[ids] for name, field in means.items()}
    return rows | {"id": ids, "population": totals.population[ids]}


def _ranges(run: FoodWebRun) -> Rows:
    rows = _living(run, mean_row="row", mean_column="column")
    return rows | {"patches": run.web.totals.patches[rows["id"]]}


def _colonies(run: FoodWebRun) -> Rows:
    web = run.web
    patch, ids = living = np.nonzero(web.population)
    places = {axis: web.patches[axis][patch] for axis in ("row", "column")}
    return places | {"id": ids, "population": web.population[living], "optimum": web.optimum[living]}


def _patch_sums(run: FoodWebRun, weights: Array) -> Array:
    """Own species are added one by one, so that one that is yet to come can't change a last digit."""
    population, size = run.web.population, run.pool.size
    of_pool = np.einsum("ps,s->p", population[:, :size], weights[:size])
    return np.column_stack([of_pool, population[:, size:] * weights[size:]]).cumsum(axis=1)[:, -1]


def _patches(run: FoodWebRun) -> Rows:
    web, hunts = run.web, run.web.species.carnivore
    weights = {
        "population": np.ones_like(hunts),
        "carnivore_population": hunts,
        "herbivore_biomass": (1 - hunts) * web.species.mass,
        "carnivore_biomass": hunts * web.species.mass,
    }
    rows = {name: _patch_sums(run, each) for name, each in weights.items()}
    rows |= {name: rows[name] / web.patches["area"] for name in rows if name.endswith("biomass")}
    rows |= {name: web.patches[name] for name in ("row", "column", "temperature", "plants")}
    rows |= {
        "climate": rows["temperature"] - run.in_force.temperature,
        "species": np.count_nonzero(web.population, 1),
    }
    return {name: column[web.patches["intact"] > 0] for name, column in rows.items()}


SURVEYED: Mapping[str, Callable[[FoodWebRun], Rows]] = {
    "introduced": _own_species,
    "abundances": lambda run: _living(run, optimum="optimum"),
    "ranges": _ranges,
    "colonies": _colonies,
    "patches": _patches,
}


def community(run: FoodWebRun) -> Rows:
    colonies, pool = _colonies(run), run.pool
    ids, names = colonies["id"], np.array([None] * pool.size + [design.name for design in pool.designs])
    rows = {"id": ids, "name": names[ids], "diet": np.array(DIETS)[pool.carnivore[ids].astype(int)]}
    rows |= {
        "mass": pool.mass[ids],
        "optimum": colonies["optimum"],
        "population": colonies["population"].astype(np.int64),
    }
    return rows | {axis: colonies[axis] for axis in ("row", "column") if run.settings.landscape}


def summarise(run: FoodWebRun) -> dict[str, Any]:
    record = run.settings.record
    if not len(rows := run.web.rounds[record.burn_in + 1 :]):
        return {}
    found = {f"mean_{name}": _mean(rows[name]) for name in AVERAGED}
    third, last = np.split(rows["established"], [(len(rows) + 1) // 2, (3 * len(rows) + 3) // 4])[1:]
    found |= {
        "population_cv": rows["population"].std() / (found["mean_population"] or math.nan),
        "climate_mean": rows["climate"].mean(),
        "climate_sd": rows["climate"].std(),
        "lost_share": _mean(run.web.totals.population[run.first_population >= record.established] == 0),
        "species_drift": (_mean(last) - _mean(third)) / (found["mean_established"] or math.nan),
    }
    # Rounds before the first species comes don't count, unless none ever does.
    lived = np.maximum.accumulate(run.web.rounds["species"] > 0) | (run.settings.species.pool > 0)
    collapsed = (
        (lived | ~lived[-1])[record.burn_in + 1 :] & (rows["species"] < record.collapse_below)
    ).nonzero()[0]
    counts = {f"final_{name}": int(rows[name][-1]) for name in FINAL}
    if len(collapsed):
        counts["collapse_round"] = record.burn_in + 1 + int(collapsed[0])
    return {name: float(value) for name, value in found.items() if math.isfinite(value)} | counts


def _mean(values: Array) -> float:
    """Of those that are defined."""
    values = values[~np.isnan(values)]
    return float(values.mean()) if len(values) else math.nan
