"""A census: counts by time and species, with a column for each species (wide) or a row for each (long)."""

import os
import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError
from evosim.config.files import InputFile
from evosim.config.kinds import Number, fold
from evosim.config.sources import presets
from evosim.inputs.rows import Floats, is_figures, is_missing, number_speller
from evosim.inputs.tables import REMARKS, TextTable, read_table
from evosim.inputs.times import LEEWAY, read_times
from evosim.inputs.workbooks import as_text

_YEARS_IN = {"year": 1, "yr": 1, "month": 1 / 12, "week": 7 / 365.25, "day": 1 / 365.25}
_TIMES = ("date", "round", *_YEARS_IN, "time", "period", "season", "census", "survey", "visit", "step")
_SPECIES = ("species", "species_id", "species_code", "species_name", "taxon", "name", "id")
_COUNTS = ("count", "counts", "abundance", "population", "individuals", "captures", "number")
_SUMS = ("total", "sum")
_ABOUT_THE_SURVEY = (*_TIMES, "site", "plot", "effort")
_COUNT = Number(0, 1e18)
#: Dates are read as days or months since the year 0, and only days come to more.
_MOST_MONTHS = 12 * 10**4


@dataclass(frozen=True)
class Census:
    file: InputFile
    #: A row for each time, in order, and a column for each species.
    counts: pd.DataFrame
    #: The years in one unit of its times, if the file tells.
    years: float | None
    #: Whether its times are a run's rounds.
    in_rounds: bool

    @property
    def times(self) -> Floats:
        return self.counts.index.to_numpy(float)

    @property
    def one_step(self) -> np.ndarray:
        """For each time but the last, whether the next is a step away. Dates are only nearly even."""
        gaps = np.diff(self.times)
        return gaps <= gaps.min() * (1 + LEEWAY * (self.times % 1).any())

    @property
    def seems_split(self) -> bool:
        """Whether times come in bursts a few days long, as when one survey takes several nights."""
        gaps = np.diff(self.times)
        days_apart = self.years is not None and gaps.min() * self.years < 0.9 * _YEARS_IN["week"]
        return bool(days_apart and gaps[self.one_step].sum() < gaps.sum() / 4)


def read_census(source: Any) -> Census:
    """`source` is a path, the name of a census that comes with the presets, or a DataFrame."""
    file = _file_of(source)
    with as_text(file, None, "Move the one with the census to the front") as text:
        table = read_table(text, (*_TIMES, *_SPECIES, *_COUNTS)).squared()
        timed = _time_columns(table)
        if len({tuple(row.cells[column] for column in timed) for row in table.rows}) < 2:
            text.refuse("has fewer than two times, and a census needs two or more to show any change")
        times, years = _times(table, timed)
        counts = _counts(table, timed, times)
        if len(counts) < 2:
            text.refuse("writes one time in several ways, and a census needs two or more times")
        if not counts.to_numpy().any():
            text.refuse("has no individuals at any time")
    in_rounds = fold(table.name(timed[0])) == "round"
    return Census(file, counts.rename_axis(index="time", columns="species"), years, in_rounds)


def _file_of(source: Any) -> InputFile:
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        shipped = presets()["default"].with_name(f"{path.name}.csv")
        return InputFile.read(shipped if source == path.name and shipped.is_file() > path.is_file() else path)
    if not isinstance(source, pd.DataFrame):
        raise ConfigError(f"a census should be a path or a DataFrame, but is a {type(source).__name__}")
    index = source.index
    if not any(fold(str(name)) in _TIMES for name in source):
        if any(index.names):
            source = source.reset_index()
        elif not index.equals(pd.RangeIndex(len(index))):
            if index.dtype.kind == "i" and index.min() < 1500:
                raise ConfigError("the census's times may be its index or its first column; call one `time`")
            source = source.reset_index(names="time")
    return InputFile("census.csv", source.to_csv(index=False, lineterminator="\n"))


def _named(table: TextTable, names: Collection[str]) -> list[int]:
    """The columns that have these names, in the names' order."""
    own = list(map(fold, table.header.cells))
    return [own.index(name) for name in names if name in own]


def _time_columns(table: TextTable) -> list[int]:
    first, calendar = (*_named(table, _TIMES), 0)[0], _named(table, ("year", "yr", "month", "day"))
    return calendar if first in calendar else [first]


def _times(table: TextTable, timed: list[int]) -> tuple[Floats, float | None]:
    """Each row's, and the years in their unit."""
    # Field dates are uneven, and may by chance be less so in a climate model's calendar.
    times, numeric = read_times(table, timed, spacing_matters=True, calendars=[None])
    if not numeric:
        return (times / 365.25 + 1 if times.max() > _MOST_MONTHS else (times - 1) / 12), 1
    calendar = 1 if 1500 <= times.min() <= times.max() <= 2500 else None
    return times, _YEARS_IN.get(fold(table.name(timed[0])), calendar)


def _counts(table: TextTable, timed: list[int], times: Floats) -> pd.DataFrame:
    header = table.header
    others = [
        column
        for column, name in enumerate(header.cells)
        if column not in timed and (name or (column and any(table.cells(column))))
        if not REMARKS.fullmatch(name) and fold(name) not in _ABOUT_THE_SURVEY
    ]
    species, counted = _named(table, _SPECIES), _named(table, _COUNTS)
    if len(others) == 2 and (species or counted or not any(map(is_figures, table.cells(others[0])))):
        species = species or [column for column in others if column not in counted]
        counted = [column for column in others if column != species[0]]
    if species and counted:
        counts = pd.Series(_numbers(table, counted[:1])[:, 0])
        wide = counts.groupby([times, _names(table, species[0])]).sum().unstack(fill_value=0)
        return wide.loc[:, ~wide.columns.map(fold).isin(_SUMS)]
    if species:
        table.refuse_column(species[0], "needs a column of numbers beside it, called count")
    if (twice := pd.Index(times).duplicated()).any():
        row = table.rows[twice.argmax()]
        advice = "In the long form (time, species, count) repeated rows add up"
        table.file.refuse(f"repeats the time {' '.join(row.cells[at] for at in timed)}. {advice}", row.line)
    columns = [column for column in others if fold(header.cells[column]) not in _SUMS]
    for column in columns:
        if (name := header.cells[column]) == "" or header.cells.count(name) > 1:
            table.refuse_column(column, "needs a species' name of its own")
    if not columns:
        table.file.refuse("needs a time column and a column for each species, or time, species and count")
    return pd.DataFrame(_numbers(table, columns), times, list(map(table.name, columns))).sort_index()


def _names(table: TextTable, column: int) -> list[str]:
    """Each row's species. A slip in one would count as another species, so near misses are refused."""
    names = [unicodedata.normalize("NFKC", cell) for cell in table.cells(column)]
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(names):
        if not name:
            problem = "has no species. If pandas took the name NA for a gap, read with keep_default_na=False"
        elif (other := spellings.setdefault(fold(name).strip(".*"), name)) != name:
            problem = f"has {name!r}, and an earlier row {other!r}. Spell them alike, or clearly apart"
        else:
            continue
        table.file.refuse(problem, table.rows[names.index(name)].line)
    return names


def _numbers(table: TextTable, columns: list[int]) -> Floats:
    """[row, column]. They may be fractions, as counts are when they are scaled to an equal effort."""
    places = [(row, column) for row in table.rows for column in columns]
    cells = [row.cells[column] for row, column in places]
    marked = [cell for cell in cells if re.search(r"[.,]\d*[1-9]|[.,]000$", cell)]
    doubtful = marked if all(re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", cell) for cell in marked) else []
    spell, values = number_speller(set(cells), table.separator), {}
    for cell in dict.fromkeys(cells):
        try:
            if is_missing(cell):
                what = f"is {cell!r}" if cell else "is empty"
                raise ValueError(f"{what}. Does that mean 0? Write 0 if so, or else leave this time out")
            if cell in doubtful:
                raise ValueError(
                    f"{cell!r} may have a mark between thousands; write {re.sub('[.,]', '', cell)} if so"
                )
            if spell(cell).startswith(("-", "−")):
                raise ValueError(f"is {cell}, and a count can't be negative")
            values[cell] = _COUNT.parse(spell(cell))
        except ValueError as error:
            row, column = places[cells.index(cell)]
            table.file.refuse(str(error), row.line, table.name(column))
    return np.reshape([values[cell] for cell in cells], (-1, len(columns)))
