"""A measured series, read from a table. What isn't plain is an error that names the setting to give."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evosim.config.errors import ConfigError, Place, Problem
from evosim.config.files import InputFile
from evosim.config.kinds import exact_number
from evosim.config.wording import counted
from evosim.inputs.numbers import ask_for_missing, likely_codes
from evosim.inputs.rows import COMMENT_MARK, is_missing
from evosim.inputs.series_rows import in_time_order, matching, same_value, without_remarks
from evosim.inputs.series_source import SeriesSource, several
from evosim.inputs.tables import TextTable, read_table
from evosim.inputs.workbooks import as_text

_MOST_VALUES = 10**7
_HEADER_ADVICE = (
    ". If the names are on another line, give its number as `header`; if there are none, `header: none`"
)


@dataclass(frozen=True)
class Series:
    values: NDArray[np.float64]
    #: What was left out or filled in.
    notes: tuple[str, ...]
    #: How it was read, in a line.
    account: str


class _Cell(NamedTuple):
    text: str
    column: str
    place: Place
    #: NaN if it is missing.
    value: float = math.nan

    def problem(self, message: str) -> Problem:
        return Problem(message, self.column, self.place)


def read_series(source: SeriesSource) -> Series:
    fields = {key: getattr(source, key) for key in SeriesSource.model_fields}
    outcome = _read_once(source.file and source.file.path, **fields | {"where": tuple(source.where.items())})
    if isinstance(outcome, Series):
        return outcome
    raise ConfigError(*outcome)


@lru_cache(maxsize=64)
def _read_once(path: str | None, **fields: Any) -> Series | tuple[Problem, ...]:
    """Every point of a sweep asks again, also for a file with a mistake. Messages name the `path`."""
    source = SeriesSource.model_construct(None, **fields | {"where": dict(fields["where"])})
    try:
        if source.file is None:
            return _from_values(source)
        with as_text(source.file, source.sheet) as text:
            return _from_file(source, text)
    except ConfigError as error:
        return error.problems


def _from_values(source: SeriesSource) -> Series:
    place = Place("climate.series.values")
    cells = [
        _Cell(str(value), f"item {index}", place, math.nan if value is None else value)
        for index, value in enumerate(source.values or ())
    ]
    values, notes = _completed(cells, np.arange(len(cells)), source, place, "the list")
    return _series(place.source, values, notes, [])


def _from_file(source: SeriesSource, file: InputFile) -> Series:
    table = read_table(file, [*several(source.column), *several(source.time), *source.where], source.header)
    line = table.header.line
    if source.header == "auto" and COMMENT_MARK.match(text := file.text.split("\n", line)[line - 1]):
        advice = f"If that names each column, set `header: {line}`. Otherwise set `header: none`"
        file.refuse(
            f"has no header but perhaps the comment {text[:80]!r}. {advice}, and they are called 1, 2, 3…",
            line,
        )
    advice = "" if source.header == "none" else _HEADER_ADVICE
    columns = [table.column(name, advice) for name in several(source.column)]
    table, notes = without_remarks(table, columns)
    table = matching(table.squared(), source.where)
    timed = [table.column(name, advice) for name in several(source.time)]
    table, times, caution = in_time_order(table, timed, columns, source)
    cells, flagged = _cells(table, columns, several(source.missing))
    notes += [caution] * bool(caution)
    notes += [f"ignored the flag (* or #) on {counted(flagged, 'value')}"] * bool(flagged)
    names = ", ".join(map(table.name, columns))
    values, more = _completed(
        cells, times if source.step else np.arange(len(cells)), source, file.place(), names
    )
    how = f"no header, rows from line {line + 1}" if source.header == "none" else f"header on line {line}"
    return _series(file.name, values, notes + more, [how, f"column{'s' * (len(columns) > 1)} {names}"])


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
                    cell = cell._replace(value=float(exact_number(spell(cell.text.rstrip("*#")))))
                    flagged += cell.text.endswith(("*", "#"))
            except ValueError as error:
                problems.append(cell.problem(f"{error}. If it marks a missing value, list it in `missing`"))
            cells.append(cell)
    if problems:
        raise ConfigError(*problems)
    return cells, flagged


def _completed(
    cells: Sequence[_Cell], times: NDArray[np.generic], source: SeriesSource, place: Place, name: str
) -> tuple[NDArray[np.float64], list[str]]:
    """The values from the first to the last that is there, at even steps, and notes on what that took."""
    values = np.array([cell.value for cell in cells])
    codes, low, high = likely_codes(values)
    if codes and source.missing is None:
        cell = cells[int(np.isin(values, codes).argmax())]
        raise ConfigError(cell.problem(ask_for_missing(cell.text, codes, low, high)))
    for code in several(source.missing):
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
    if gaps and source.gaps == "error":
        advice = "inside the series; fill it in, or set `gaps: interpolate`"
        raise ConfigError(*(cell.problem(f"the value is missing ({cell.text!r}) {advice}") for cell in gaps))
    since, rows = np.unique(np.asarray(times, float)[present] - float(times[first]), return_inverse=True)
    means, step = np.bincount(rows, values[present]) / np.bincount(rows), source.step or 1
    if repeated := int((np.bincount(rows) > 1).sum()):
        notes.append(f"averaged the values at {counted(repeated, 'repeated time')}")
    # A step that divides the span may miss it in the last digits.
    steps = math.floor(since[-1] / step + 1e-6)
    if not 1 <= steps < _MOST_VALUES:
        message = f"its times span {since[-1]:g}, so a `step` of {step:g} gives {counted(steps + 1, 'value')}"
        raise ConfigError(Problem(f"{message}. Allowed: 2 to {_MOST_VALUES:,}", place=place))
    return np.interp(step * np.arange(steps + 1), since, means), notes
