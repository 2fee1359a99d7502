"""Finding a table's header among its titles and comments, and what separates its cells."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from evosim.config.kinds import fold
from evosim.inputs.rows import COMMENT_MARK, SEPARATORS, SPACES, Row, is_figures, is_missing, split

SEARCHED_LINES = 500
_ROWS_COMPARED = 5


class Layout(NamedTuple):
    header: Row
    #: Of the rows below, which a header in a comment may not share.
    separator: str


class _Merit(NamedTuple):
    """Why a line is the header, the weightiest reason first."""

    names_in_a_table: int
    heads_a_table: bool
    names: int
    #: Below 0 for a header that is repeated further down.
    before_the_rows: int
    #: Spaces part the words of any title too.
    punctuated: bool
    #: A title may name the columns, but the header comes after it.
    lateness: int
    rows_as_wide: int


def find_header(lines: Sequence[str], expected: Collection[str], line: int | None = None) -> Layout | None:
    """The line that names the most `expected` columns and is as wide as the rows below it, or this `line`."""
    wanted, found = {fold(name) for name in expected}, []
    opening = "\n".join(lines[: SEARCHED_LINES + (line or 0)])
    bodies = {mark: [row for row in split(opening, mark) if not row.is_comment] for mark in SEPARATORS}
    texts = [COMMENT_MARK.sub(lambda mark: " " * len(mark[0]), text) for text in opening.split("\n")]

    def rows_below(separator: str, number: int) -> list[Row]:
        start = bisect_right(bodies[separator], number, key=lambda row: row.line)
        return bodies[separator][start : start + _ROWS_COMPARED]

    for number in [line] if line else range(1, len(texts) + 1):
        for own, names in _readings(texts[number - 1], number):
            named = wanted & set(map(fold, names.cells))
            separator, below = own, rows_below(own, number)
            # Names may be parted by commas, say, above rows that are parted by spaces.
            if names.width > 1 and below and all(len(row.cells) == 1 for row in below):
                separator, below = SPACES, rows_below(SPACES, number)
            if not line and _is_data(names, below, named):
                continue
            header = _with_unnamed_first(names, texts, below) if separator == SPACES else names
            fits = _heads(header, below, numbers_only=separator != own)
            # Such names may have been written for another layout, and a repeat is a sign of that.
            if named and not line and separator != own and len(set(names.cells[: names.width])) < names.width:
                return None
            # A comment that isn't as wide as the rows is only a comment.
            if line or texts[number - 1] == lines[number - 1] or (fits and (named or header.width > 1)):
                above = (row for row in bodies[separator] if row.line < number) if named else ()
                merit = _Merit(
                    len(named) * (fits or (len(named) > 1 and own != SPACES)),
                    fits and (header.width > 1 or bool(named)),
                    len(named),
                    -sum(_is_row_of(header, row, separator) for row in above),
                    own != SPACES and header.width > 1,
                    number if named else -number,
                    sum(len(row.cells) == len(header.cells) for row in below),
                )
                found.append((merit, Layout(header, separator)))
    return max(found, key=lambda entry: entry[0])[1] if found else None


def find_numbers(lines: Sequence[str]) -> Layout | None:
    """For a table without a header: columns called 1, 2, 3…, as if on the line before the rows of numbers."""
    opening, found = "\n".join(lines[:SEARCHED_LINES]), []
    # A comma comes last, since it may be a decimal one.
    for separator in (*SEPARATORS[1:], SEPARATORS[0]):
        rows = [row for row in split(opening, separator) if row.is_numbers and not row.is_comment]
        rows = [row for row in rows if not any(cell.endswith(",") for cell in row.cells)]
        for width, count in Counter(len(row.cells) for row in reversed(rows)).most_common(1):
            first = next(row for row in rows if len(row.cells) == width or 2 * row.width > width)
            header = Row(first.line - 1, tuple(str(number + 1) for number in range(width)))
            found.append(((width > 1, count), Layout(header, separator)))
    return max(found, key=lambda entry: entry[0])[1] if found else None


def _readings(text: str, line: int) -> Iterator[tuple[str, Row]]:
    """A line's names under each separator. Aligned names may hold single spaces."""
    for separator in SEPARATORS:
        yield from (
            (separator, row) for row in split(text, separator, line) if not row.cells[0].endswith(",")
        )
    aligned = split(re.sub(r" {2,}", "\t", text.strip()), "\t", line)
    yield from ((SPACES, row) for row in aligned if row.width > 1)


def _is_data(row: Row, below: Sequence[Row], named: set[str]) -> bool:
    """Months may be numbered, as in `Year,1,2`, but then some word stands above a number, or the reverse."""
    if not named:
        return row.is_numbers
    if not all(map(is_figures, named)):
        return False
    pairs = [pair for under in below[:1] for pair in zip(row.cells, under.cells, strict=False)]
    alike = all(
        is_figures(cell) == is_figures(under) or is_missing(cell) or is_missing(under)
        for cell, under in pairs
    )
    return alike or all(is_figures(cell) or is_missing(cell) for cell in row.cells)


def _heads(header: Row, rows: Sequence[Row], numbers_only: bool) -> bool:
    """Whether most rows are as wide as it. Some of them may end in a remark."""
    exact = sum(
        (row.width == header.width or len(row.cells) == len(header.cells))
        and (row.is_numbers or not numbers_only)
        for row in rows
    )
    remarked = sum(
        row.width > header.width
        and all(map(is_figures, row.cells[: header.width]))
        and not is_figures(row.cells[header.width])
        for row in rows
    )
    return exact > 0 and 2 * (exact + remarked) > len(rows)


def _is_row_of(header: Row, row: Row, separator: str) -> bool:
    """Whether it has the look of a row of this table, and not of a title."""
    fits = len(row.cells) == len(header.cells) and row.cells != header.cells
    return fits and ((separator != SPACES and header.width > 1) or any(map(is_figures, row.cells)))


def _with_unnamed_first(names: Row, lines: Sequence[str], below: Sequence[Row]) -> Row:
    """In aligned columns, the names may start to the right of the first column."""
    indent = len(lines[names.line - 1]) - len(lines[names.line - 1].lstrip())
    wider = [row for row in below if row.width == names.width + 1 and row.is_numbers]
    left = [row for row in wider if lines[row.line - 1][:indent].split() == [row.cells[0]]]
    return Row(names.line, ("", *names.cells)) if 2 * len(left) > len(below) else names
