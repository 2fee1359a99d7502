"""Dates as text, and as days in the calendars of the world and of climate models."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import NamedTuple

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(r"[ T_]+(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([AP]M)? ?(?:Z|UTC|GMT)?$", re.IGNORECASE)
#: The orders in which a date may give its day, month and year.
ORDERS = ("dmy", "mdy", "ymd", "ym", "my")
#: A year of two digits is in this century if it is below this.
_CENTURY_TURNS = 69


class Moment(NamedTuple):
    """Not a `datetime`, because a model's February may have 30 days."""

    year: int
    month: int
    #: None in a date that names only its month.
    day: int | None = None
    hours: float = 0.0


def parse_date(order: str, text: str) -> Moment:
    if compact := re.fullmatch(r"([12]\d{3})(\d\d)(\d\d)?(\d\d)?", text):
        year, month, day, hour = compact.groups()
        return _checked(Moment(int(year), int(month), int(day) if day else None, int(hour or 0)))
    with contextlib.suppress(ValueError):
        exact = datetime.fromisoformat(text)
        exact = exact.astimezone(UTC) if exact.tzinfo else exact
        seconds = exact.second + exact.microsecond / 1e6
        return Moment(exact.year, exact.month, exact.day, exact.hour + exact.minute / 60 + seconds / 3600)
    hours = 0.0
    if clock := _CLOCK.search(text):
        hour = int(clock[1]) % 12 + 12 * (clock[4].upper() == "PM") if clock[4] else int(clock[1])
        text, hours = text[: clock.start()], hour + int(clock[2]) / 60 + float(clock[3] or 0) / 3600
    parts = dict(zip(order, re.split(r"[\s/.,-]+", text), strict=True))
    short = len(parts["y"]) == 2 and ("d" in parts or parts["m"].isalpha())
    if not short and len(parts["y"]) != 4:
        raise ValueError(text)
    year = int(parts["y"]) + short * (2000 if int(parts["y"]) < _CENTURY_TURNS else 1900)
    return _checked(Moment(year, month_number(parts["m"]), int(parts["d"]) if "d" in parts else None, hours))


def month_number(text: str) -> int:
    return _MONTHS.index(text[:3].lower()) + 1 if text.isalpha() else int(text)


def _checked(moment: Moment) -> Moment:
    if not (1 <= moment.month <= 12 and moment.day in (None, *range(1, 32)) and moment.hours <= 24):
        raise ValueError(moment)
    return moment


def _real(year: int, month: int, day: int) -> int:
    return date(year, month, day).toordinal()


def _without_leap_days(year: int, month: int, day: int) -> int:
    return 365 * year + date(1, month, day).toordinal()


def _of_equal_months(year: int, month: int, day: int) -> int:
    if day > 30:
        raise ValueError(day)
    return 360 * year + 30 * (month - 1) + day


#: Each gives the number of a day, or a ValueError for one that it doesn't have.
CALENDARS: tuple[Callable[[int, int, int], int], ...] = (_real, _without_leap_days, _of_equal_months)
