"""A table's times as numbers that sort: years, counts or dates, from one column or several."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from evosim.config.kinds import exact_number, fold
from evosim.inputs.calendars import CALENDARS, ORDERS, Moment, month_number, parse_date
from evosim.inputs.tables import TextTable

Times = NDArray[np.float64]
Calendar = Callable[[int, int, int], int]
#: One way to read a row's time from its cells.
Reader = Callable[..., float]

#: Months, and years given as rounded decimals, are only nearly equal in length.
_LEEWAY = 0.25


def read_times(table: TextTable, columns: Sequence[int], spacing_matters: bool) -> tuple[Times, bool]:
    """The times, and whether they are bare numbers. Dates are in days, or in months if they have no day.

    One reading must fit every row, and of those that do, the one with the most even steps is taken.
    """
    cells = [[row.cells[column] for column in columns] for row in table.rows]
    name, readings, furthest = ", ".join(map(table.name, columns)), [], 0
    for reader in _readers(table, columns):
        times: list[float] = []
        try:
            times.extend(reader(*row) for row in cells)
        except ValueError:
            furthest = max(furthest, len(times))
        else:
            readings.append((np.array(times), getattr(reader, "func", None) is _from_number))
    if not readings:
        message = (
            f"{' '.join(cells[furthest])!r} can't be read as a time. Write numbers, or dates as 2024-01-31"
        )
        table.file.refuse(message, table.rows[furthest].line, name)
    faults = [uneven_steps(np.sort(times)).sum() for times, _ in readings]
    (best, numeric), *rivals = (
        one for one, count in zip(readings, faults, strict=True) if count == min(faults)
    )
    if spacing_matters or not min(faults):
        for rival, _ in rivals:
            if len(differing := np.flatnonzero(np.argsort(best) != np.argsort(rival))):
                row = np.argsort(best)[differing[0]]
                message = (
                    f"{' '.join(cells[row])!r} may have its day or its month first. Write dates as 2024-01-31"
                )
                table.file.refuse(message, table.rows[row].line, name)
    return best, numeric


def uneven_steps(times: Times) -> NDArray[np.bool_]:
    """For each step between sorted times, whether it is unlike most."""
    steps = np.diff(times)
    usual = np.sort(steps)[(len(steps) - 1) // 2] if len(steps) else 0
    return np.asarray((abs(steps - usual) > _LEEWAY * usual) | (steps == 0))


def _readers(table: TextTable, columns: Sequence[int]) -> Iterator[Reader]:
    first, *others = ([row.cells[column] for row in table.rows] for column in columns)
    if others and all(year.isdigit() for year in first):
        yield from _within_years(fold(table.name(columns[1])), others)
        return
    dates = [partial(_from_date, order, calendar) for order in ORDERS for calendar in CALENDARS]
    if others:
        yield from dates
        return
    spell = table.number_speller(columns[0])
    # 202401 is a number too, and so is 2024.01: the first is more likely a date, and the second not.
    compact = all(cell.isdigit() for cell in first)
    yield from dates if compact else ()
    yield partial(_from_number, spell)
    yield from () if compact else dates


def _within_years(name: str, columns: list[list[str]]) -> Iterator[Reader]:
    """A year is followed by a day of the year, a month, or a count such as a quarter."""
    largest = max((int(cell) for cell in columns[0] if cell.isdigit()), default=12)
    if largest > 53 or any(word in name for word in ("day", "doy", "jul")):
        yield lambda year, day, *clock: CALENDARS[0](int(year), 1, 1) + float(day) + _hours(*clock) / 24
        for length in (365, 360):
            yield partial(_from_count, length)
    elif len(columns) > 1:
        yield from (partial(_from_parts, calendar) for calendar in CALENDARS)
    elif name.startswith("m") or not columns[0][0].isdigit():
        yield lambda year, month: 12 * int(year) + month_number(month)
    else:
        yield partial(_from_count, largest)


def _from_number(spell: Callable[[str], str], cell: str) -> float:
    return float(exact_number(spell(cell)))


def _from_count(length: int, year: str, count: str, *clock: str) -> float:
    if float(count) > length:
        raise ValueError(count)
    return length * int(year) + float(count) + _hours(*clock) / 24


def _from_parts(calendar: Calendar, year: str, month: str, day: str, *clock: str) -> float:
    return _days(calendar, Moment(int(year), month_number(month), int(day), _hours(*clock)))


def _from_date(order: str, calendar: Calendar, text: str, *clock: str) -> float:
    return _days(calendar, parse_date(order, text)) + _hours(*clock) / 24


def _days(calendar: Calendar, moment: Moment) -> float:
    if moment.day is None:
        return 12 * moment.year + moment.month
    return calendar(moment.year, moment.month, moment.day) + moment.hours / 24


def _hours(*clock: str) -> float:
    """From hours, minutes and seconds, in cells of their own or as 13:30."""
    parts = [part for cell in clock for part in cell.split(":")]
    return sum(float(exact_number(part)) / 60**place for place, part in enumerate(parts))
