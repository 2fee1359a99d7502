"""Declaring a model's output. The stored schema, the docs, arrays and own measures follow from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple


class Column(NamedTuple):
    #: One of `model_base.COLUMN_TYPES`.
    type: str
    meaning: str
    unit: str = ""
    #: An attribute of the settings. Only runs in which it is true have the column.
    needs: str = ""


@dataclass(frozen=True)
class Table:
    meaning: str
    columns: Mapping[str, Column]
    #: Whether it has rows for each kept round, for about `record.surveys` of those, or for the whole run.
    rows: Literal["round", "survey", "run"] = "run"
    #: The columns that tell the rows of one round apart.
    keys: tuple[str, ...] = ()
    needs: str = ""
    #: So large that it is kept only if `record.tables` names it.
    on_request: bool = False


def whole(meaning: str, unit: str = "", needs: str = "") -> Column:
    return Column("int", meaning, unit, needs)


def real(meaning: str, unit: str = "", needs: str = "") -> Column:
    return Column("float", meaning, unit, needs)


ROUND = {"round": whole("The round. Counts describe its end")}
ID = {"id": whole("The species' number")}
#: The columns of an own species' `details` follow it.
NAME = {"name": Column("text", "The name of one of your own species", needs="designs")}
DIET = {"diet": Column("text", "herbivore or carnivore")}
PLACE = {"row": whole("The row, from 0 at the top"), "column": whole("The column, from 0 at the left")}
SPECIES = {"species": whole("Living species", "species")}
POPULATION = {"population": whole("Living individuals", "individuals")}
CARNIVORES = {"carnivore_population": whole("Living carnivores", "individuals")}
BY_DIET = {"herbivore_population": whole("Living herbivores", "individuals"), **CARNIVORES}
DIVERSITY = {
    "shannon_diversity": real("The effective number of species: exp(Shannon's index)", "species"),
    "simpson_diversity": real("The effective number of species: 1 / Σ p² (inverse Simpson)", "species"),
}
LOCAL_DIVERSITY = {
    "alpha_diversity": real("The mean number of species in an intact patch", "species", "landscape"),
    "beta_diversity": real("The total of species, divided by `alpha_diversity`", needs="landscape"),
}
RANGES = Table(
    "Where each living species is",
    {
        **ROUND,
        **ID,
        **NAME,
        "patches": whole("The patches that it lives in", "patches"),
        **POPULATION,
        "mean_row": real("Its individuals' mean row"),
        "mean_column": real("Their mean column"),
    },
    rows="survey",
    needs="landscape",
)
COLLAPSE_ROUND = {
    "collapse_round": Column("int?", "The first round with under `record.collapse_below` species")
}
