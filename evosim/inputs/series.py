"""A measured series, read from a table. What isn't plain is an error that names the setting to give."""

import contextlib
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evosim.config.errors import ConfigError, Place, Problem
from evosim.config.files import InputFile
from evosim.config.kinds import exact_number, fold
from evosim.config.wording import counted, first_few
from evosim.inputs.rows import COMMENT_MARK, SPACES, Floats, Row, find_code, is_figures, is_missing
from evosim.inputs.series_source import SeriesSource, several
from evosim.inputs.tables import TextTable, read_table
from evosim.inputs.times import in_time_order, order_warnings
from evosim.inputs.workbooks import as_text

_MOST_VALUES = 10**7
_TOTAL = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)
_HEADER_ADVICE = ". If the names are on another line, give it as `header`; if there are none, `header: none`"


class Series(NamedTuple):
    values: Floats
    #: What was left out or filled in.
    notes: tuple[str, ...]
    #: How it was read, in a line.
    account: str


class _Cell(NamedTuple):
    text: str
    #: With a decimal point, and without a flag.
    spelt: str
    column: str
    place: Place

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
        if source.file:
            with as_text(source.file, source.sheet) as text:
                return _from_file(source, text)
        place, texts = Place("climate.series.values"), map(str, source.values or ())
        cells = [_Cell(text, text, f"item {index}", place) for index, text in enumerate(texts)]
        return _series(place.source, *_completed(cells, None, source, place, "the list"))
    except ConfigError as error:
        return error.problems


def _from_file(source: SeriesSource, file: InputFile) -> Series:
    table = read_table(file, [*several(source.column), *several(source.time), *source.where], source.header)
    line = table.header.line
    if source.header == "auto" and COMMENT_MARK.match(text := table.lines[line - 1]):
        advice = f"If that names each column, set `header: {line}`. Otherwise set `header: none`"
        file.refuse(f"has no header but perhaps the comment {text[:80]!r}. {advice}", line)
    advice = "" if source.header == "none" else _HEADER_ADVICE
    columns = [table.column(name, advice) for name in several(source.column)]
    table, notes = _without_remarks(table, columns[0])
    table = table.squared()
    for name, wanted in source.where.items():
        table = _matching(table, name, wanted)
    timed = [table.column(name, advice) for name in several(source.time)]
    table, times = in_time_order(table, timed, columns, source)
    if times is None:
        notes += order_warnings(table, columns)
    spellers = {column: table.number_speller(column) for column in columns}
    cells = [
        _Cell(row.cells[at], spellers[at](row.cells[at].rstrip("*#")), table.name(at), file.place(row.line))
        for row in table.rows
        for at in columns
    ]
    if flagged := sum(cell.text.endswith(("*", "#")) and is_figures(cell.text) for cell in cells):
        notes.append(f"ignored the flag (* or #) on {counted(flagged, 'value')}")
    names = ", ".join(map(table.name, columns))
    values, more = _completed(cells, times if source.step else None, source, file.place(), names)
    how = f"no header, rows from line {line + 1}" if source.header == "none" else f"header on line {line}"
    return _series(file.name, values, notes + more, how, f"column{'s' * (len(columns) > 1)} {names}")


def _series(name: str, values: Floats, notes: Sequence[str], *how: str) -> Series:
    facts = f"first {values[0]:g}, last {values[-1]:g}, range {values.min():g} to {values.max():g}"
    account = "; ".join([*how, counted(len(values), "value"), facts])
    return Series(values, tuple(f"{name}: {note}" for note in notes), f"{name}: {account}")


def _without_remarks(table: TextTable, column: int) -> tuple[TextTable, list[str]]:
    """Without a row of units and a footer, with a note on each."""
    rows, notes = list(table.rows), []
    while len(rows) > 1 and (_TOTAL.fullmatch(rows[-1].cells[0]) or _is_remark(table, rows[-1], column)):
        notes = [f"left out the footer from line {rows.pop().line}"]
    if rows and table.header.width > 1 and not any(re.search(r"(?<![\w^/-])-?\d", c) for c in rows[0].cells):
        notes.append(f"took line {rows.pop(0).line} for units, and left it out")
    return replace(table, rows=tuple(rows)), notes


def _is_remark(table: TextTable, row: Row, column: int) -> bool:
    """Such as `Source: NASA`."""
    first, width, spaced = row.cells[0], table.header.width, table.separator == SPACES
    worded = re.match(r"\W*[^\W\d]{2}", first) is not None
    if row.width == 1:
        return (worded and " " in first) or (spaced and width > 1)
    has_value = row.width == width and (is_figures(row.cells[column]) or is_missing(row.cells[column]))
    sentence = not has_value if spaced else not any(map(is_figures, row.cells)) and " " in first
    # Where every row starts with a word, one that does says nothing.
    unlike = is_figures(table.rows[len(table.rows) // 2].cells[0]) or not row.is_numbers
    return worded and sentence and unlike


def _matching(table: TextTable, name: str, wanted: str) -> TextTable:
    column = table.column(name)
    rows = tuple(row for row in table.rows if _same_value(row.cells[column], wanted))
    if not rows:
        shown = first_few(list(dict.fromkeys(table.cells(column))))
        table.file.refuse(f"no row has {name} = {wanted}. That column holds: {shown}")
    return replace(table, rows=rows)


def _same_value(cell: str, wanted: str) -> bool:
    with contextlib.suppress(ValueError):
        return exact_number(cell) == exact_number(wanted)
    return fold(cell) == fold(wanted)


def _numbers(cells: Sequence[_Cell], source: SeriesSource) -> Floats:
    """A missing value is NaN."""
    values, problems = np.full(len(cells), np.nan), []
    for index, cell in enumerate(cells):
        coded = any(_same_value(text, code) for code in several(source.missing) for text in cell[:2])
        try:
            if not coded and not is_missing(cell.text):
                values[index] = exact_number(cell.spelt)
        except ValueError as error:
            problems.append(cell.problem(f"{error}. If it marks a missing value, list it in `missing`"))
    if problems:
        raise ConfigError(*problems)
    if source.missing is None and (doubt := find_code(values)):
        cell = cells[doubt[0]]
        raise ConfigError(cell.problem(f"{cell.text} {doubt[1]}"))
    return values


def _completed(
    cells: Sequence[_Cell], times: Floats | None, source: SeriesSource, place: Place, name: str
) -> tuple[Floats, list[str]]:
    """The values from the first to the last that is there, at even steps, and notes on what that took."""
    values = _numbers(cells, source)
    present = np.flatnonzero(~np.isnan(values))
    if len(present) < 2:
        message = f"has {counted(len(present), 'value')} in {name}; a series needs two or more"
        raise ConfigError(Problem(message, place=place))
    first, last = present[[0, -1]]
    ends = {"start": first, "end": len(cells) - 1 - last}
    notes = [f"dropped {counted(n, 'missing value')} at the {end} of {name}" for end, n in ends.items() if n]
    gaps = [cells[index] for index in np.setdiff1d(np.arange(first, last), present).tolist()]
    if gaps and source.gaps == "error":
        advice = "inside the series; fill it in, or set `gaps: interpolate`"
        raise ConfigError(*(cell.problem(f"the value is missing ({cell.text!r}) {advice}") for cell in gaps))
    elapsed = present - first if times is None else times[present] - times[first]
    since, rows = np.unique(elapsed, return_inverse=True)
    means, step = np.bincount(rows, values[present]) / np.bincount(rows), source.step or 1
    if repeated := int((np.bincount(rows) > 1).sum()):
        notes.append(f"averaged the values at {counted(repeated, 'repeated time')}")
    # A step that divides the span may miss it in the last digits.
    steps = math.floor(since[-1] / step + 1e-6)
    if not 1 <= steps < _MOST_VALUES:
        message = f"its times span {since[-1]:g}, so a `step` of {step:g} gives {counted(steps + 1, 'value')}"
        raise ConfigError(Problem(f"{message}. Allowed: 2 to {_MOST_VALUES:,}", place=place))
    return np.interp(step * np.arange(steps + 1), since, means), notes
