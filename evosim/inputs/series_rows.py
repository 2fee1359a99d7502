"""Which of a table's rows make a series, and in what order."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NoReturn

import numpy as np

from evosim.config.errors import ConfigError
from evosim.config.kinds import exact_number, fold
from evosim.config.wording import first_few
from evosim.inputs.rows import SPACES, Row, is_figures, is_missing
from evosim.inputs.series_source import SeriesSource
from evosim.inputs.tables import TextTable
from evosim.inputs.times import Times, read_times, uneven_steps

_TOTAL = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)
_AGE = re.compile(r"ages?|b2k|[km](a|yrs?)(bp)?|(cal|c|y|yrs?|years?)?bp")
#: Other numbers may well be years before the present.
_FIRST_YEAR, _LAST_YEAR = 1500, 2500
_YEAR_NAMES = ("year", "yr", "yyyy", "yy")
#: Without `time`, a column with one of these names is checked for order.
_TIME_NAMES = ("time", "date", "year", "round")


def without_remarks(table: TextTable, columns: Sequence[int]) -> tuple[TextTable, list[str]]:
    """Without a row of units and a footer, with a note on each."""
    rows, notes = list(table.rows), []
    while len(rows) > 1 and _is_footer(table, rows[-1], columns[0]):
        notes = [f"left out the footer from line {rows.pop().line}"]
    if rows and table.header.width > 1 and not any(re.search(r"(?<![\w^/-])-?\d", c) for c in rows[0].cells):
        notes.append(f"took line {rows.pop(0).line} for units, and left it out")
    return replace(table, rows=tuple(rows)), notes


def _is_footer(table: TextTable, row: Row, column: int) -> bool:
    """A total, or a remark such as `Source: NASA`."""
    first, width, spaced = row.cells[0], table.header.width, table.separator == SPACES
    worded = re.match(r"\W*[^\W\d]{2}", first) is not None
    if row.width == 1:
        return bool(_TOTAL.fullmatch(first)) or (worded and " " in first) or (spaced and width > 1)
    has_value = row.width == width and (is_figures(row.cells[column]) or is_missing(row.cells[column]))
    sentence = not has_value if spaced else not any(map(is_figures, row.cells)) and " " in first
    # Where every row starts with a word, one that does says nothing.
    unlike = is_figures(table.rows[len(table.rows) // 2].cells[0]) or not row.is_numbers
    return bool(_TOTAL.fullmatch(first)) or (worded and sentence and unlike)


def matching(table: TextTable, where: Mapping[str, str]) -> TextTable:
    for name, wanted in where.items():
        position = table.column(name)
        kept = tuple(row for row in table.rows if same_value(row.cells[position], wanted))
        if not kept:
            shown = first_few(list(dict.fromkeys(row.cells[position] for row in table.rows)))
            table.file.refuse(f"no row has {name} = {wanted}. That column holds: {shown}")
        table = replace(table, rows=kept)
    return table


def same_value(cell: str, wanted: str) -> bool:
    with contextlib.suppress(ValueError):
        return exact_number(cell) == exact_number(wanted)
    return fold(cell) == fold(wanted)


def in_time_order(
    table: TextTable, timed: Sequence[int], columns: Sequence[int], source: SeriesSource
) -> tuple[TextTable, Times, str]:
    """The table from its earliest row on, the rows' times, and a caution if their order is in doubt."""
    for column in timed or [0]:
        if source.ages is None and column not in columns and _suggests_age(table.name(column)):
            _ask_for_ages(table, column, "seems to hold ages, which run backwards")
    if source.ages and not timed and 0 in columns:
        table.file.refuse("has no times in its first column, so `ages` needs `time`")
    if timed or source.ages:
        return *_sorted(table, timed or [0], source), ""
    return table, np.arange(len(table.rows), dtype=float), _order_caution(table, columns)


def _ask_for_ages(table: TextTable, column: int, why: str) -> NoReturn:
    advice = "Set `ages: true` if a larger number is earlier, or else `ages: false`"
    table.file.refuse(f"the column {table.name(column)!r} {why}. {advice}", table.header.line or None)


def _suggests_age(name: str) -> bool:
    words = re.findall(r"b2k|[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower().replace("b.p", "bp"))
    return any(map(_AGE.fullmatch, words))


def _sorted(table: TextTable, timed: Sequence[int], source: SeriesSource) -> tuple[TextTable, Times]:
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
    if (
        source.ages is None
        and numeric
        and not counts
        and not _FIRST_YEAR <= times[0] <= times[-1] <= _LAST_YEAR
    ):
        _ask_for_ages(table, timed[0], "holds neither calendar years nor a count, so it may run backwards")
    repeats = (steps == 0) & (source.repeats == "error")
    for index in np.flatnonzero(repeats if repeats.any() or source.step else uneven_steps(times))[:1]:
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
        years = [row.cells[column] for row in table.rows]
        named = fold(table.name(column)) in _YEAR_NAMES
        plausible = named or (column < timed and all(re.fullmatch(r"1[6-9]\d\d|2[01]\d\d", y) for y in years))
        if plausible and all(year.isdigit() for year in years) and years != sorted(years, key=int):
            year, time = table.name(column), table.name(timed)
            message = (
                f"sorted by {time}, the rows would not be in order of {year}. Set `time: [{year}, {time}]`"
            )
            table.file.refuse(message, table.header.line or None)


def _order_caution(table: TextTable, columns: Sequence[int]) -> str:
    for column, name in enumerate(table.header.cells):
        # Where the years have no name, YEAR is the annual mean.
        if fold(name) in _TIME_NAMES and column not in columns and (table.header.cells[0] or column < 2):
            with contextlib.suppress(ConfigError):
                if _sorted(table, [column], SeriesSource(ages=False))[0].rows == table.rows:
                    return ""
            return f"rows are taken as they stand, but {name} doesn't rise evenly. Set `time`"
    return ""
