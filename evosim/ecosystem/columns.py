"""The columns of the ecosystem's tables and of its summary, with their types."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from evosim.model_base import Columns


def _typed(names: str, kind: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), kind)


#: The columns of `rounds` and of the summary that only a landscape has.
SPATIAL_COUNTS = ("colonies", "colonisations", "local_extinctions", "dispersers", "deaths_dispersal")
SPATIAL = (*SPATIAL_COUNTS, "alpha_diversity", "beta_diversity")
SPATIAL_SUMMARY = ("dispersal_share", "mean_alpha_diversity", "mean_beta_diversity")

COLUMNS: Mapping[str, Columns] = {
    "rounds": {"round": "int", "climate": "float"}
    | _typed("food_supply food_left species population herbivore_population carnivore_population", "int")
    | _typed("arrivals arrived_population extinctions births", "int")
    | _typed("deaths_predation deaths_horns deaths_climate deaths_starvation deaths_removed", "int")
    | _typed("mean_body_size shannon_diversity simpson_diversity", "float")
    | dict.fromkeys(SPATIAL_COUNTS, "int")
    | _typed("alpha_diversity beta_diversity", "float"),
    "traits": {"round": "int", "trait": "text"} | _typed("species population", "int"),
    "sizes": {"round": "int", "diet": "text"} | _typed("body_size species population", "int"),
    "lifetimes": _typed("diet group", "text")
    | _typed("species alive", "int")
    | _typed("mean_rounds_survived mean_food_eaten mean_population", "float"),
    "survival": _typed("diet group", "text") | _typed("age died censored", "int"),
    "kills": {"hunter_size": "int", "prey_size": "int", "prey_diet": "text", "kills": "int"},
    "species": {"id": "int", "diet": "text", "body_size": "int", "traits": "text", "arrived": "int"}
    | {"died": "int?", "cause": "text"}
    | _typed("rounds_survived food_eaten peak_population", "int"),
    "introduced": {"round": "int", "name": "text"} | _typed("species population", "int"),
    "lineages": _typed("round lineage species population", "int"),
    "combinations": {"round": "int"} | _typed("diet traits", "text") | _typed("species population", "int"),
    "energy": _typed("round stock arrived plants meat spent lost", "int"),
    "abundances": _typed("round id population", "int"),
    "catches": _typed("round hunter prey kills", "int"),
    "patches": _typed("round row column", "int")
    | {"climate": "float"}
    | _typed("species population carnivore_population", "int")
    | {"mean_body_size": "float"},
    "ranges": _typed("round id patches population", "int") | _typed("mean_row mean_column", "float"),
    "colonies": _typed("round row column id", "int") | {"name": "text", "population": "int"},
    "occupancy": _typed("patches species", "int"),
}

SUMMARY: Columns = {
    "mean_species": "float",
    "min_species": "int",
    "final_species": "int",
    "mean_population": "float",
    "min_population": "int",
    "max_population": "int",
    "final_population": "int",
    "population_cv": "float",
    "climate_mean": "float",
    "climate_sd": "float",
    "carnivore_fraction": "float",
    "mean_body_size": "float",
    "extinction_rate": "float",
    **_typed("predation_share horns_share climate_share starvation_share removed_share", "float"),
    "collapse_round": "int?",
    "species_drift": "float",
    **dict.fromkeys(SPATIAL_SUMMARY, "float"),
}


@cache
def kept_columns(table: str, removals: bool, landscape: bool) -> Columns:
    """Those of `rounds` or of the `summary`, without the ones for what a run doesn't have."""
    absent = ("deaths_removed", "removed_share") * (not removals) + (*SPATIAL, *SPATIAL_SUMMARY) * (
        not landscape
    )
    return {name: kind for name, kind in COLUMNS.get(table, SUMMARY).items() if name not in absent}
