"""Finding a table's header among its titles and comments, and what separates its cells."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evosim.config.kinds import fold
from evosim.config.rows import COMMENT_MARK, SEPARATORS, SPACES, Row, is_figures, is_missing, split

SEARCHED_LINES = 500
_ROWS_COMPARED = 5


@dataclass(frozen=True)
class Layout:
    header: Row
    #: Of the rows below, which a header in a comment may not share.
    separator: str


class _Merit(NamedTuple):
    """Why a line is the header, the weightiest reason first."""

    names_in_a_table: int
    heads_a_table: bool
    names: int
    #: A header may be repeated further down.
    before_the_numbers: bool
    #: A title or a comment may name the columns too, but the header comes after it.
    last_to_name_them: bool
    uncommented: bool
    same_separator: bool
    rows_that_fit: int


def find_header(lines: Sequence[str], expected: Collection[str], line: int | None = None) -> Layout | None:
    """The line that names the most `expected` columns and is as wide as the rows below it, or this `line`."""
    wanted, found = {fold(name) for name in expected}, []
    opening = "\n".join(lines[: SEARCHED_LINES + (line or 0)])
    bodies = {mark: [row for row in split(opening, mark) if not row.is_comment] for mark in SEPARATORS}
    texts = [COMMENT_MARK.sub(lambda mark: " " * len(mark[0]), text) for text in opening.split("\n")]
    for number in [line] if line else range(1, len(texts) + 1):
        for own, names in _readings(texts[number - 1], number):
            named = wanted & set(map(fold, names.cells))
            if not (line or named) and names.is_numbers:
                continue
            for separator in dict.fromkeys([own, *SEPARATORS] if names.width > 1 else [own]):
                start = bisect_right(bodies[separator], number, key=lambda row: row.line)
                above, below = bodies[separator][:start][-2:-1], bodies[separator][start:][:_ROWS_COMPARED]
                if not line and _is_data(names, below, named):
                    continue
                header = _with_unnamed_first(names, texts, below) if separator == SPACES else names
                fitting = sum(_fits(header, row, separator == own) for row in below)
                fits = 2 * fitting > len(below)
                between = texts[number : below[0].line] if below and named else []
                merit = _Merit(
                    len(named) * (fits or (len(named) > 1 and separator == own)),
                    fits and header.width > 1,
                    len(named),
                    not any(row.is_numbers and _fits(header, row, False) for row in above),
                    not any(_names_as_well(header, named, own, text) for text in between),
                    texts[number - 1] == lines[number - 1],
                    separator == own,
                    fitting,
                )
                # A comment that isn't as wide as the rows is only a comment.
                if line or merit.uncommented or (fits and (named or header.width > 1)):
                    found.append((merit, Layout(header, separator)))
    return max(found, key=lambda entry: entry[0])[1] if found else None


def _names_as_well(header: Row, named: set[str], separator: str, text: str) -> bool:
    return any(
        row.width == header.width and named <= set(map(fold, row.cells)) for row in split(text, separator)
    )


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
    """Months may be numbered, as in `Year,1,2`, but then some word stands above a number."""
    if named and not all(map(is_figures, named)):
        return False
    words = [
        not is_figures(cell) and not is_missing(cell) and not re.search(r"\d{4}", cell) for cell in row.cells
    ]
    above_a_number = any(
        w and is_figures(c) for under in below[:1] for w, c in zip(words, under.cells, strict=False)
    )
    return (row.is_numbers or bool(named)) and not above_a_number


def _fits(header: Row, row: Row, same_separator: bool) -> bool:
    if same_separator and len(row.cells) == len(header.cells):
        return True
    # A remark may follow a row of numbers.
    own = Row(row.line, row.cells[: header.width])
    return (
        row.width >= header.width and own.is_numbers and not any(map(is_figures, row.cells[header.width :]))
    )


def _with_unnamed_first(names: Row, lines: Sequence[str], below: Sequence[Row]) -> Row:
    """In aligned columns, the names may start to the right of the first column."""
    indent = len(lines[names.line - 1]) - len(lines[names.line - 1].lstrip())
    wider = [row for row in below if row.width == names.width + 1 and row.is_numbers]
    left = [row for row in wider if lines[row.line - 1][:indent].split() == [row.cells[0]]]
    return Row(names.line, ("", *names.cells)) if 2 * len(left) > len(below) else names
