"""A measured series, read from a table. What isn't plain is an error that names the setting to give."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from evosim.config.errors import ConfigError, Place, Problem
from evosim.config.files import InputFile
from evosim.config.kinds import exact_number
from evosim.config.wording import counted
from evosim.inputs.rows import is_missing
from evosim.inputs.series_rows import in_time_order, matching, same_value, without_remarks
from evosim.inputs.tables import Header, TextTable, read_table

_MOST_VALUES = 10**7
_HEADER_ADVICE = (
    ". If the names are on another line, give its number as `header`; if there are none, `header: none`"
)
#: Such as 99, 9.99, 999.9, 8888, -777, and the fill values of NetCDF and of 16-bit numbers.
_LIKE_A_CODE = re.compile(
    r"-?(9{2,}(\.9+)?|9\.9{2,}|7{4,}|8{4,}|3276[78]|1e\+[23]\d|9\.9692\d*e\+36)|-([678])\3(\3+|\3*\.\3+)"
)


@dataclass(frozen=True)
class Recipe:
    """The settings that decide the values."""

    file: InputFile | None
    values: tuple[float | None, ...]
    columns: tuple[str, ...]
    times: tuple[str, ...]
    where: tuple[tuple[str, str], ...]
    header: Header
    sheet: str | None
    ages: bool | None
    step: float | None
    missing: tuple[str, ...] | None
    gaps: str


@dataclass(frozen=True)
class Series:
    values: NDArray[np.float64]
    #: What was left out or filled in.
    notes: tuple[str, ...]
    #: How it was read, in a line.
    account: str


@dataclass(frozen=True)
class _Cell:
    text: str
    column: str
    place: Place
    #: NaN if it is missing.
    value: float = field(default=math.nan)

    def problem(self, message: str) -> Problem:
        return Problem(message, self.column, self.place)


def read_series(recipe: Recipe) -> Series:
    outcome = _remembered(recipe, recipe.file and recipe.file.path)
    if isinstance(outcome, Series):
        return outcome
    raise ConfigError(*outcome)


@lru_cache(maxsize=64)
def _remembered(recipe: Recipe, path: str | None) -> Series | tuple[Problem, ...]:
    """Every point of a sweep asks again, also for a file with a mistake. Messages name the `path`."""
    try:
        return _from_file(recipe, recipe.file) if recipe.file else _from_values(recipe)
    except ConfigError as error:
        return error.problems


def _from_values(recipe: Recipe) -> Series:
    place = Place("climate.series.values")
    cells = [
        _Cell(str(value), f"item {index}", place, math.nan if value is None else value)
        for index, value in enumerate(recipe.values)
    ]
    values, notes = _completed(cells, np.arange(len(cells)), recipe, place, "the list")
    return _series(place.source, values, notes, [])


def _from_file(recipe: Recipe, file: InputFile) -> Series:
    table = read_table(
        file, [*recipe.columns, *recipe.times, *dict(recipe.where)], recipe.header, recipe.sheet
    )
    advice = "" if recipe.header == "none" else _HEADER_ADVICE
    columns = [table.column(name, advice) for name in recipe.columns]
    table, notes = without_remarks(table, columns)
    table = matching(table.squared(), dict(recipe.where))
    timed = [table.column(name, advice) for name in recipe.times]
    table, times, caution = in_time_order(table, timed, columns, recipe.ages, recipe.step is not None)
    cells, flagged = _cells(table, columns, recipe.missing or ())
    notes += [caution] * bool(caution) + [f"ignored the flag (* or #) on {counted(flagged, 'value')}"] * (
        flagged > 0
    )
    names = ", ".join(map(table.name, columns))
    values, more = _completed(
        cells, times if recipe.step else np.arange(len(cells)), recipe, file.place(), names
    )
    how = [
        f"no header, rows from line {table.header.line + 1}"
        if recipe.header == "none"
        else f"header on line {table.header.line}",
        f"column{'s' * (len(columns) > 1)} {names}",
    ]
    return _series(file.name, values, notes + more, how)


def _series(name: str, values: NDArray[np.float64], notes: Sequence[str], how: Sequence[str]) -> Series:
    facts = f"first {values[0]:g}, last {values[-1]:g}, range {values.min():g} to {values.max():g}"
    account = "; ".join([*how, counted(len(values), "value"), facts])
    return Series(values, tuple(f"{name}: {note}" for note in notes), f"{name}: {account}")


def _cells(table: TextTable, columns: Sequence[int], missing: Sequence[str]) -> tuple[list[_Cell], int]:
    """Across each row, and how many had a flag, as in 0.7* for an estimate."""
    spellers, cells, problems, flagged = [table.number_speller(column) for column in columns], [], [], 0
    for row in table.rows:
        for column, spell in zip(columns, spellers, strict=True):
            cell = _Cell(row.cells[column], table.name(column), table.file.place(row.line))
            try:
                if not is_missing(cell.text) and not any(same_value(cell.text, code) for code in missing):
                    cell = replace(cell, value=float(exact_number(spell(cell.text.rstrip("*#")))))
                    flagged += cell.text.endswith(("*", "#"))
            except ValueError as error:
                problems.append(cell.problem(f"{error}. If it marks a missing value, list it in `missing`"))
            cells.append(cell)
    if problems:
        raise ConfigError(*problems)
    return cells, flagged


def _completed(
    cells: Sequence[_Cell], times: NDArray[np.generic], recipe: Recipe, place: Place, name: str
) -> tuple[NDArray[np.float64], list[str]]:
    """The values from the first to the last that is there, at even steps, and notes on what that took."""
    values = np.array([cell.value for cell in cells])
    if recipe.missing is None:
        _refuse_codes(cells, values)
    for code in recipe.missing or ():
        values[[same_value(repr(value), code) for value in values.tolist()]] = math.nan
    present = np.flatnonzero(~np.isnan(values))
    if len(present) < 2:
        message = f"has {counted(len(present), 'value')} in {name}; a series needs two or more"
        raise ConfigError(Problem(message, place=place))
    first, last = present[[0, -1]]
    ends = ((first, "start"), (len(cells) - 1 - last, "end"))
    notes = [
        f"dropped {counted(count, 'missing value')} at the {end} of {name}" for count, end in ends if count
    ]
    gaps = [cells[index] for index in np.setdiff1d(np.arange(first, last), present).tolist()]
    if gaps and recipe.gaps == "error":
        advice = "inside the series; fill it in, or set `gaps: interpolate`"
        raise ConfigError(*(cell.problem(f"the value is missing ({cell.text!r}) {advice}") for cell in gaps))
    since, step = np.asarray(times, float)[present] - float(times[first]), recipe.step or 1
    # A step that divides the span may miss it in the last digits.
    steps = math.floor(since[-1] / step + 1e-6)
    if not 1 <= steps < _MOST_VALUES:
        message = f"its times span {since[-1]:g}, so a `step` of {step:g} gives {counted(steps + 1, 'value')}"
        raise ConfigError(Problem(f"{message}. Allowed: 2 to {_MOST_VALUES:,}", place=place))
    return np.interp(step * np.arange(steps + 1), since, values[present]), notes


def _refuse_codes(cells: Sequence[_Cell], values: NDArray[np.float64]) -> None:
    coded = np.array([_LIKE_A_CODE.fullmatch(f"{value:.12g}") is not None for value in values], bool)
    if not len(others := values[~coded & ~np.isnan(values)]):
        return
    low, high = others.min(), others.max()
    # A series may well climb to 99.
    outside = coded & ((values < low) | (values - high > 0.02 * np.maximum(values, 0)))
    if outside.any():
        codes = ", ".join(f"{code:g}" for code in dict.fromkeys(values[outside]))
        cell = cells[int(np.argmax(outside))]
        raise ConfigError(
            cell.problem(
                f"{cell.text} looks like a code for a missing value, and the others run from {low:g} to "
                f"{high:g}. Set `missing: [{codes}]`, or `missing: []` if it is a real value"
            )
        )
