"""A user's own measures, from tables that have every round."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import create_model

from evosim.compiled.casts import Array
from evosim.config.errors import unknown
from evosim.config.kinds import Choice, Kind, Text, Whole
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.ecology.columns import Table
from evosim.ecology.own_species import DIETS, Round


def autocorrelation(values: Array) -> float:
    """The correlation of each value with the next."""
    pairs = np.stack([values[:-1], values[1:]])
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    return float(np.corrcoef(pairs)[0, 1]) if pairs.size and np.ptp(pairs, axis=1).all() else math.nan


def _slope(values: Array) -> float:
    """Per round, by least squares."""
    rounds = np.flatnonzero(~np.isnan(values))
    centred = rounds - rounds.mean()
    return centred @ values[rounds] / (centred @ centred) if len(rounds) > 1 else math.nan


STATISTICS: Mapping[str, Callable[[Array], Any]] = {
    "mean": np.nanmean,
    "min": np.nanmin,
    "max": np.nanmax,
    "sd": np.nanstd,
    "cv": lambda values: np.nanstd(values) / (np.nanmean(values) or math.nan),
    "last": lambda values: values[-1],
    "slope": _slope,
    "autocorrelation": autocorrelation,
}
_KEYS: Mapping[str, Kind] = {
    "diet": Choice(DIETS, "diet"),
    "body_size": Whole(1, 6),
    "name": Text(),
    "trait": Text(),
}
_ID = Whole(0, 2**62)
Name = Annotated[str, Text()]


class Measure(Settings):
    tables: ClassVar[Mapping[str, Table]]

    table: str
    column: Name = setting(REQUIRED, "Its column. The rows of one round are added up")
    where: dict[Name, Name] = setting({}, "Keeps the rows that have these values, such as {name: wolf}")
    statistic: Annotated[str, Choice(STATISTICS, "statistic")] = setting(
        "mean", "How the rounds' values become one number"
    )
    to: Round | None = setting(None, "The last round; by default the run's")

    @property
    def first(self) -> int | None:
        return self.__dict__["from"]

    def conflicts(self) -> Iterator[Conflict]:
        table = self.tables[self.table]
        numbers = (name for name, column in table.columns.items() if column.type != "text")
        if self.column not in (columns := [name for name in numbers if name not in ("round", *table.keys)]):
            yield Conflict(("column", "table"), unknown(f"column of {self.table}:", self.column, columns))
        elif table.columns[self.column].type == "float" and (keys := {*table.keys} - {*self.where}):
            message = f"must choose one `{min(keys)}`, since {self.column} can't be added up over rows"
            yield Conflict(("where", "column"), message)
        for key, value in self.where.items():
            try:
                if key not in table.keys:
                    raise ValueError(unknown(f"key of {self.table}:", key, table.keys))
                _KEYS.get(key, _ID).parse(value)
            except ValueError as error:
                yield Conflict((f"where.{key}", "table"), str(error))


def measure_settings(tables: Mapping[str, Table], module: str) -> Any:
    """The section for a measure of a model with these tables. The `module` must call it `MeasureSettings`."""
    readable = Choice([name for name, table in tables.items() if table.rows == "round"], "table")
    fields: dict[str, Any] = {
        "table": (Annotated[str, readable], setting("rounds", "The table to read")),
        # It can't be written as a name in a class.
        "from": (Round | None, setting(None, "The first round; by default the first summarised")),
    }
    section = create_model("MeasureSettings", __base__=Measure, __module__=module, **fields)
    section.tables = tables
    return section


def measured(measure: Measure, table: pa.RecordBatch, settings: Any) -> float | None:
    """None if it is undefined. Rounds in which the column is undefined are left out."""
    first, last = settings.span_of(measure)
    if first > (last := min(last, settings.rounds)):
        return None
    for key, written in measure.where.items():
        value = (
            settings.trait_table.spelling(written) if key == "trait" else _KEYS.get(key, _ID).parse(written)
        )
        wanted = (
            table[key].cast(pa.scalar(value).type)
            if key in table.schema.names
            else pa.nulls(len(table), pa.string())
        )
        table = table.filter(pc.equal(wanted, value))
    rounds, values = table["round"].to_numpy(), np.zeros(len(table))
    is_count = measure.tables[measure.table].columns[measure.column].type != "float"
    # Where a run lacks a feature's columns, or a round has no row, counts are 0 and the rest is undefined.
    if measure.column in table.schema.names:
        values = table[measure.column].to_numpy(zero_copy_only=False)
    elif not is_count:
        return None
    totals = np.bincount(rounds, values, last + 1)
    totals = np.where(is_count | (np.bincount(rounds, None, last + 1) > 0), totals, np.nan)[first : last + 1]
    if np.isnan(totals).all():
        return None
    result = float(STATISTICS[measure.statistic](totals))
    return result if math.isfinite(result) else None
