"""A table's time column as numbers that sort: years, counts or dates."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from functools import partial

import numpy as np
from numpy.typing import NDArray

from evosim.config.errors import ConfigError, Problem
from evosim.config.kinds import exact_number
from evosim.config.tables import Row, Table

_DATE_FORMATS = (
    "%Y %m",
    "%Y %m %d",
    "%m %Y",
    "%d %m %Y",
    "%m %d %Y",
    "%b %Y",
    "%Y %b",
    "%d %b %Y",
    "%b %d %Y",
)


def read_times(table: Table, rows: Sequence[Row], position: int) -> NDArray[np.float64]:
    """One reading must fit the whole column. Even steps decide between day-first and month-first."""
    spell = table.number_speller(position)
    readers: list[Callable[[str], float]] = [
        _compact_date,
        lambda cell: float(exact_number(spell(cell))),
        _iso,
    ]
    readers += [partial(_date, layout) for layout in _DATE_FORMATS]
    readings, furthest = [], 0
    for reader in readers:
        times: list[float] = []
        try:
            times.extend(reader(row.cells[position]) for row in rows)
        except ValueError:
            furthest = max(furthest, len(times))
        else:
            readings.append(np.array(times))
    if not readings:
        row = rows[furthest]
        message = (
            f"{row.cells[position]!r} can't be read as a time. Write numbers, or dates such as 2024-01-31"
        )
        raise ConfigError(Problem(message, table.header.cells[position], table.file.place(row.line)))
    return min(readings, key=_uneven_steps)


def _uneven_steps(times: NDArray[np.float64]) -> int:
    steps = np.diff(np.sort(times))
    return int((abs(steps - np.median(steps)) > 0.25 * np.median(steps)).sum()) if len(steps) else 0


def _compact_date(cell: str) -> float:
    """202401 or 20240131, as NOAA writes them."""
    if not re.fullmatch(r"[12]\d{5}(\d\d)?", cell):
        raise ValueError(cell)
    return datetime(int(cell[:4]), int(cell[4:6]), int(cell[6:] or 1), tzinfo=UTC).timestamp()


def _iso(cell: str) -> float:
    moment = datetime.fromisoformat(cell)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _date(layout: str, cell: str) -> float:
    date = re.sub(r"[ T]0?0:00(:00)?Z?$", "", cell)
    words = re.sub(r"([A-Za-z]{3})[a-z]+", r"\1", " ".join(re.split(r"[\s/.,-]+", date)))
    return datetime.strptime(words, layout).replace(tzinfo=UTC).timestamp()
