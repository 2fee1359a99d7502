"""A measured series, read from a table as people download and save it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from evosim.config.errors import ConfigError, Problem
from evosim.config.files import InputFile
from evosim.config.kinds import exact_number, fold
from evosim.config.tables import Row, Table, is_missing, read_table
from evosim.config.times import read_times
from evosim.config.wording import first_few

#: Without `time`, a column with one of these names is checked for order.
_TIME_NAMES = ("time", "date", "year", "round")

Where = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Series:
    values: NDArray[np.float64]
    notes: tuple[str, ...]


def read_series(file: InputFile, column: str, time: str | None, where: Where) -> Series:
    outcome = _remembered(file.path, file, column, time, where)
    if isinstance(outcome, Series):
        return outcome
    raise ConfigError(*outcome)


@lru_cache(maxsize=64)
def _remembered(path: str, *arguments: Any) -> Series | tuple[Problem, ...]:
    """Every point of a sweep asks again, also for a file with a mistake. Messages name the `path`."""
    try:
        return _read(*arguments)
    except ConfigError as error:
        return error.problems


def _read(file: InputFile, column: str, time: str | None, where: Where) -> Series:
    table = read_table(file, [column, *([time] if time else []), *dict(where)])
    position = table.column(column)
    rows, notes = _without_footer(table, _matching(table, dict(where)))
    if rows and _gives_units(rows[0]):
        notes.append(f"{file.name}: took line {rows.pop(0).line} for units, and left it out")
    if time is not None:
        rows = _in_time_order(table, rows, table.column(time))
    else:
        notes += _order_caution(table, rows)
    present = [index for index, row in enumerate(rows) if not is_missing(row.cells[position])]
    if len(present) < 2:
        _refuse(
            table, None, f"has {len(present)} values in the column {column!r}; a series needs two or more"
        )
    for dropped, end in ((present[0], "start"), (len(rows) - 1 - present[-1], "end")):
        if dropped:
            notes.append(
                f"{file.name}: dropped {dropped} missing value{'s' * (dropped > 1)} at the {end} of {column}"
            )
    return Series(_numbers(table, rows[present[0] : present[-1] + 1], position), tuple(notes))


def _refuse(table: Table, row: Row | None, message: str) -> NoReturn:
    raise ConfigError(Problem(message, place=table.file.place(row.line if row else None)))


def _matching(table: Table, where: Mapping[str, str]) -> list[Row]:
    rows = list(table.rows)
    for name, wanted in where.items():
        position = table.column(name)
        kept = [row for row in rows if _comparable(row.cells[position]) == _comparable(wanted)]
        if not kept:
            shown = first_few(list(dict.fromkeys(row.cells[position] for row in rows)))
            _refuse(table, None, f"no row has {name} = {wanted}. That column holds: {shown}")
        rows = kept
    return rows


def _comparable(cell: str) -> object:
    try:
        return exact_number(cell)
    except ValueError:
        return fold(cell)


def _gives_units(row: Row) -> bool:
    """A second header row, such as `UTC, W m-2`, holds no number."""
    has_number = any(re.search(r"(?<![\w^/-])-?\d", cell) for cell in row.cells)
    return not has_number and len(row.cells) > 1


def _without_footer(table: Table, rows: list[Row]) -> tuple[list[Row], list[str]]:
    """Drop closing remarks such as `Source: NASA`, and totals."""

    def is_footer(row: Row) -> bool:
        first, *others = row.cells
        remark = not any(others) and re.match(r"\W*[^\W\d]{2}.*\s", first) is not None
        return (
            remark or re.fullmatch(r"(grand )?totals?:?|sum|mean|average", first, re.IGNORECASE) is not None
        )

    kept = len(rows)
    while kept and is_footer(rows[kept - 1]):
        kept -= 1
    if kept in (0, len(rows)):
        return rows, []
    return rows[:kept], [f"{table.file.name}: left out the footer from line {rows[kept].line}"]


def _in_time_order(table: Table, rows: Sequence[Row], position: int) -> list[Row]:
    times = read_times(table, rows, position)
    order = np.argsort(times, kind="stable")
    ordered, steps = [rows[index] for index in order], np.diff(times[order])
    # Months, and years given as rounded decimals, are only nearly equal in length.
    usual = np.sort(steps)[(len(steps) - 1) // 2] if len(steps) else 0
    for wrong in (steps == 0, abs(steps - usual) > 0.25 * usual):
        for index in np.flatnonzero(wrong)[:1]:
            before, row = ordered[index], ordered[index + 1]
            then, now = before.cells[position], row.cells[position]
            if steps[index] == 0:
                hint = "if the file holds several series, choose one with `where`"
                _refuse(table, row, f"repeats the time {now} of line {before.line}; {hint}")
            _refuse(
                table, row, f"the time skips from {then} (line {before.line}) to {now}; steps must be equal"
            )
    return ordered


def _order_caution(table: Table, rows: Sequence[Row]) -> list[str]:
    for position, name in enumerate(table.header.cells):
        if fold(name) in _TIME_NAMES:
            try:
                if _in_time_order(table, rows, position) == list(rows):
                    return []
            except ConfigError:
                pass
            return [
                f"{table.file.name}: rows are taken as they stand, but {name} doesn't rise evenly. Set `time`"
            ]
    return []


def _numbers(table: Table, rows: Sequence[Row], position: int) -> NDArray[np.float64]:
    spell, name = table.number_speller(position), table.header.cells[position]
    values, problems = [], []
    for row in rows:
        cell = row.cells[position]
        try:
            if is_missing(cell):
                raise ValueError(f"the value is missing ({cell!r}) inside the series; fill it in")
            values.append(float(exact_number(spell(cell))))
        except ValueError as error:
            problems.append(Problem(str(error), name, table.file.place(row.line)))
    if problems:
        raise ConfigError(*problems)
    return np.array(values)
