"""The columns that the ecological models share, as people read them."""

import math
from typing import Any

from evosim.ecology.own_species import DIETS
from evosim.report.words import Measure, spaced

POSITIVE = (0, math.inf)
POPULATION = Measure("mean_population", "Mean population", "individuals", limits=POSITIVE)
SPECIES = Measure("mean_species", "Mean species", "count", limits=POSITIVE)
CARNIVORES = Measure("carnivore_fraction", "Carnivore share", percent=True, limits=(0, 1))
#: Not stored, but worked out from `collapse_round`.
COLLAPSE = Measure("collapsed", "Collapse risk", percent=True, binary=True)
VARIABILITY = Measure("population_cv", "Population swing", "SD / mean", limits=POSITIVE)
ALPHA = Measure("mean_alpha_diversity", "Alpha diversity", "species in a patch", limits=POSITIVE)
BETA = Measure("mean_beta_diversity", "Beta diversity", "total / alpha", limits=(1, math.inf))
REALISED_CLIMATE = (
    Measure("climate_mean", "Climate mean"),
    Measure("climate_sd", "Climate spread", "SD", limits=POSITIVE),
    Measure("climate_autocorrelation", "Autocorrelation", "one round apart", limits=(-1, 1)),
)
DIET_NAMES = {diet: f"{diet.capitalize()}s" for diet in DIETS}
CLIMATE = "Climate (+ is hot)"
HEADCOUNT = "Population (individuals)"


def telling(settings: Any, column: str) -> str:
    """This column of `rounds`, or the one that says the same better in a model that has it."""
    better = {"climate": "temperature", "species": "established"}.get(column, column)
    return better if better in settings.TABLES["rounds"].columns else column


def column_label(settings: Any, column: str, table: str = "rounds") -> str:
    """A column's name with the unit that its model declares."""
    unit = settings.TABLES[table].columns[column].unit
    if column == "climate" and not unit:
        return CLIMATE
    return Measure(column, spaced(column).capitalize(), "count" if unit == column else unit).label
