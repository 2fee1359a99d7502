"""A series' rows in order of time: years, ages, counts or dates, from one column or several."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, date, datetime
from functools import partial

import numpy as np

from evosim.config.errors import ConfigError
from evosim.config.kinds import exact_number, fold
from evosim.inputs.rows import Floats
from evosim.inputs.series_source import SeriesSource
from evosim.inputs.tables import TextTable

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(r"[ T_]+(\d\d?):(\d\d(?::\d\d(?:\.\d+)?)?) ?([AP]M)? ?(?:Z|UTC|GMT)?$", re.IGNORECASE)
_ORDERS = ("dmy", "mdy", "ymd", "ym", "my")
#: The days in a year: None for the real calendar. Climate models have others, which no date parser reads.
_CALENDARS = (None, 365, 360)
_Calendars = Sequence[int | None]
#: Months, and years given as rounded decimals, are only nearly equal in length.
LEEWAY = 0.25
_AGE = re.compile(r"ages?|b2k|[km](a|yrs?)(bp)?|(cal|c|y|yrs?|years?)?bp")
_AGES_ADVICE = "Set `ages: true` if a larger number is earlier, or else `ages: false`"


def in_time_order(
    table: TextTable, timed: Sequence[int], columns: Sequence[int], source: SeriesSource
) -> tuple[TextTable, Floats | None]:
    """The table from its earliest row on, and the rows' times. Without times, it is as it stands."""
    for column in timed or [0]:
        if source.ages is None and column not in columns and _suggests_age(table.name(column)):
            table.refuse_column(column, f"seems to hold ages, which run backwards. {_AGES_ADVICE}")
    if source.ages and not timed and 0 in columns:
        table.file.refuse("has no times in its first column, so `ages` needs `time`")
    return _sorted(table, timed or [0], source) if timed or source.ages else (table, None)


def order_warnings(table: TextTable, columns: Sequence[int]) -> list[str]:
    """For a table without `time`, whose first column of years or dates is out of order."""
    for column, name in enumerate(table.header.cells):
        # Where the years have no name, YEAR is the annual mean.
        is_mean = column in columns or (column > 1 and not table.header.cells[0])
        if fold(name) in ("time", "date", "year", "round") and not is_mean:
            with contextlib.suppress(ConfigError):
                if _sorted(table, [column], SeriesSource(ages=False))[0].rows == table.rows:
                    return []
            return [f"rows are taken as they stand, but {name} doesn't rise evenly. Set `time`"]
    return []


def _suggests_age(name: str) -> bool:
    words = re.findall(r"b2k|[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().replace("b.p", "bp"))
    return any(map(_AGE.fullmatch, words))


def _sorted(table: TextTable, timed: Sequence[int], source: SeriesSource) -> tuple[TextTable, Floats]:
    times, numeric = read_times(table, timed, bool(source.step))
    times = -times if source.ages else times
    order = np.argsort(times, kind="stable")
    table, times = replace(table, rows=tuple(table.rows[index] for index in order)), times[order]
    if len(timed) == 1 and ((times >= 0) & (times <= 366)).all():
        _refuse_mixed_years(table, timed[0])
    steps = np.diff(times)
    # Without a `step`, a count that skips here and there is refused for that, below.
    ones = steps[steps > 0] == 1
    counts = ones.all() or (not source.step and ones.mean() >= 0.5)
    if source.ages is None and numeric and not counts and not 1500 <= times[0] <= times[-1] <= 2500:
        table.refuse_column(timed[0], f"holds neither calendar years nor a count. {_AGES_ADVICE}")
    repeats = (steps == 0) & (source.repeats == "error")
    for index in np.flatnonzero(repeats if repeats.any() or source.step else _uneven_steps(times))[:1]:
        before, row = table.rows[index : index + 2]
        then, now = (" ".join(one.cells[column] for column in timed) for one in (before, row))
        table.file.refuse(
            f"repeats the time {now} of line {before.line}; if the file holds several series, choose one "
            "with `where`, and if the time takes several columns, list them all in `time`. Otherwise set "
            "`repeats: average` and a `step`"
            if repeats[index]
            else f"the time skips from {then} (line {before.line}) to {now}; steps must be equal. Set `step` "
            "to interpolate onto equal ones",
            row.line,
        )
    return table, times


def _refuse_mixed_years(table: TextTable, timed: int) -> None:
    """Days or months that start again each year would sort one year's rows among another's."""
    for column in set(range(table.header.width)) - {timed}:
        years, name = table.cells(column), table.name(column)
        named = fold(name) in ("year", "yr", "yyyy", "yy")
        plausible = named or (column < timed and all(re.fullmatch(r"1[6-9]\d\d|2[01]\d\d", y) for y in years))
        if plausible and all(map(str.isdigit, years)) and years != sorted(years, key=int):
            table.refuse_column(column, f"would be out of order. Set `time: [{name}, {table.name(timed)}]`")


def read_times(
    table: TextTable, columns: Sequence[int], spacing_matters: bool, calendars: _Calendars = _CALENDARS
) -> tuple[Floats, bool]:
    """The times, and whether they are bare numbers. Dates are in days, or in months if they have no day.

    One reading must fit every row, and of those that do, the one with the most even steps is taken.
    """
    cells = [[row.cells[column] for column in columns] for row in table.rows]

    def refuse(row: int, problem: str) -> None:
        message = f"{' '.join(cells[row])!r} {problem}. Write numbers, or dates as 2024-01-31"
        table.file.refuse(message, table.rows[row].line, ", ".join(map(table.name, columns)))

    readings, furthest = [], 0
    for reader in _readers(table, columns, calendars):
        times: list[float] = []
        with contextlib.suppress(ValueError):
            times.extend(reader(*row) for row in cells)
            readings.append((_uneven_steps(np.sort(times)).sum(), np.array(times), reader.func is _number))
        furthest = max(furthest, len(times))
    if not readings:
        refuse(furthest, "can't be read as a time")
    fewest, best, numeric = min(readings, key=lambda reading: reading[0])
    for faults, rival, _ in readings:
        differing = np.argsort(best)[np.argsort(best) != np.argsort(rival)]
        if faults == fewest and len(differing) and (spacing_matters or not faults):
            refuse(differing[0], "may have its day or its month first")
    return best, numeric


def _uneven_steps(times: Floats) -> np.ndarray:
    """For each step between sorted times, whether it is unlike most."""
    steps = np.diff(times)
    usual = np.sort(steps)[(len(steps) - 1) // 2] if len(steps) else 0
    return np.asarray((abs(steps - usual) > LEEWAY * usual) | (steps == 0))


def _readers(table: TextTable, columns: Sequence[int], calendars: _Calendars) -> Iterator[partial[float]]:
    """The ways to read a row's time from its cells, the likeliest first."""
    first, *others = map(table.cells, columns)
    dates = [partial(_date, order, calendar) for order in _ORDERS for calendar in calendars]
    whole = all(map(str.isdigit, first))
    if not others:
        number = partial(_number, table.number_speller(columns[0]))
        # 202401 is a number too, and so is 2024.01: the first is more likely a date, and the second not.
        yield from [*dates, number] if whole else [number, *dates]
    elif not whole:
        yield from dates
    else:
        # A year is followed by a day of the year, a month, or a count such as a quarter.
        name = fold(table.name(columns[1]))
        largest = max(map(int, filter(str.isdigit, others[0])), default=12)
        if largest > 53 or re.search("day|doy|jul", name):
            yield from (partial(_count_in_year, calendar) for calendar in calendars)
        elif len(others) > 1 or name.startswith("m") or not others[0][0].isdigit():
            yield from (partial(_calendar_time, calendar) for calendar in calendars)
        else:
            yield partial(_count_in_year, largest)


def _number(spell: Callable[[str], str], cell: str) -> float:
    return float(exact_number(spell(cell)))


def _count_in_year(length: int | None, year: str, count: str, *clock: str) -> float:
    if length and float(count) > length:
        raise ValueError(count)
    return (
        (length * int(year) if length else date(int(year), 1, 1).toordinal()) + float(count) + _days(*clock)
    )


def _calendar_time(calendar: int | None, year: str, month: str, day: str | None = None, *clock: str) -> float:
    number = _MONTHS.index(month[:3].lower()) + 1 if month.isalpha() else int(month)
    if not 1 <= number <= 12 or (calendar == 360 and day is not None and not 1 <= int(day) <= 30):
        raise ValueError(month, day)
    if day is None:
        return 12 * int(year) + number
    if calendar == 360:
        return 360 * int(year) + 30 * number + int(day) + _days(*clock)
    # The year 1 had no leap day.
    start, like = (365 * int(year), 1) if calendar else (0, int(year))
    return start + date(like, number, int(day)).toordinal() + _days(*clock)


def _date(order: str, calendar: int | None, text: str, *clock: str) -> float:
    return _calendar_time(calendar, *_parts(order, text)) + _days(*clock)


def _parts(order: str, text: str) -> list[str]:
    """The year and month, and then the day, hour and minute as far as the date has them."""
    if compact := re.fullmatch(r"([12]\d{3})(\d\d)(\d\d)?([01]\d|2[0-4])?", text):
        return list(filter(None, compact.groups()))
    with contextlib.suppress(ValueError):
        exact = datetime.fromisoformat(text)
        return f"{exact.astimezone(UTC) if exact.tzinfo else exact:%Y %m %d %H:%M:%S.%f}".split()
    time = []
    if clock := _CLOCK.search(text):
        hour = int(clock[1]) % 12 + 12 * (clock[3].upper() == "PM") if clock[3] else int(clock[1])
        text, time = text[: clock.start()], [str(hour), clock[2]]
    parts = dict(zip(order, re.split(r"[\s/.,-]+", text), strict=True))
    short = "d" in parts or parts["m"].isalpha()
    if len(parts["y"]) == 2 and short:
        parts["y"] = str(int(parts["y"]) + (2000 if int(parts["y"]) < 69 else 1900))
    if len(parts["y"]) != 4:
        raise ValueError(text)
    return [parts["y"], parts["m"], *([parts["d"], *time] if "d" in parts else [])]


def _days(*clock: str) -> float:
    """From hours, minutes and seconds, in cells of their own or as 13:30."""
    parts = [part for cell in clock for part in cell.split(":")]
    return sum(float(exact_number(part)) / 60**place for place, part in enumerate(parts)) / 24
