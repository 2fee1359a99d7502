"""Tables as people download, type and save them: titles, comments, any common separator."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NoReturn, Self

from evosim.config.errors import unknown
from evosim.config.files import InputFile
from evosim.config.kinds import fold
from evosim.config.wording import first_few
from evosim.inputs.rows import COMMENT_MARK, SPACES, Row, is_figures, number_speller, split
from evosim.inputs.workbooks import as_text

#: A line's number, or how to find it.
Header = int | Literal["auto", "none"]
#: A possible header: its merits, the weightiest first, its names and their separator.
_Candidate = tuple[tuple[int, ...], Row, str]
#: The name of a column that is for people only.
REMARKS = re.compile(r"(remark|note|comment)s?", re.IGNORECASE)
#: A comma comes last, since it may be a decimal one.
_SEPARATORS = ("\t", ";", "|", SPACES, ",")
_SEARCHED_LINES, _ROWS_COMPARED = 500, 10
_NUMBER_THEM = "For a series, set `header: none` and choose the `column` by number"


@dataclass(frozen=True)
class TextTable:
    """Cells as text. Rows are as wide as the header only once they are `squared`."""

    file: InputFile
    header: Row
    rows: tuple[Row, ...]
    separator: str

    def column(self, name: str, advice: str = "") -> int:
        """A column's position, whatever its letter case and spacing. One without a name has its number."""
        names = [cell or str(number) for number, cell in enumerate(self.header.cells[: self.header.width], 1)]
        exact = [i for i, cell in enumerate(names) if cell == name]
        found = exact or [i for i, cell in enumerate(names) if fold(cell) == fold(name)]
        if len(found) != 1:
            message = f"has {len(found)} columns called {name!r}" if found else unknown("column", name, names)
            self.file.refuse(message + advice, self.header.line or None)
        return found[0]

    def name(self, column: int) -> str:
        return self.header.cells[column] or str(column + 1)

    def cells(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def refuse_column(self, column: int, message: str) -> NoReturn:
        self.file.refuse(f"the column {self.name(column)!r} {message}", self.header.line or None)

    def squared(self) -> Self:
        return replace(self, rows=tuple(map(self._squared, self.rows)))

    def _squared(self, row: Row) -> Row:
        width = len(self.header.cells)
        if self.separator == SPACES and 1 < row.width < self.header.width:
            return self._by_position(row)
        own, extra = (row.cells + ("",) * width)[:width], row.cells[width:]
        # A word after a row of numbers is a remark on it, such as `Provisional`.
        remark = is_figures(own[-1]) or own[-1].startswith("--")
        if any(extra) and (any(map(is_figures, extra)) or not (remark and Row(0, own).is_numbers)):
            self._refuse_width(row, "put a value that holds the separator in quotes")
        return Row(row.line, own)

    def _by_position(self, row: Row) -> Row:
        """With spaces between the columns, only where a short row's cells stand says which are missing."""
        cells, line = [""] * len(self.header.cells), self.lines[row.line - 1]
        # Stars fill the fields that have no value, and may run into their neighbours.
        for word in re.finditer(r"[^\s*]+(\*(?!\*))?", line):
            under = [
                n for n, (start, end) in enumerate(self._spans) if start < word.end() and word.start() < end
            ]
            if len(under) != 1 or cells[under[0]] or "  " not in line.strip():
                self._refuse_width(row, f"its cells don't show which are missing. {_NUMBER_THEM}")
            cells[under[0]] = word[0]
        return Row(row.line, tuple(cells))

    @cached_property
    def lines(self) -> list[str]:
        return self.file.text.split("\n")

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        """Where each column starts and ends, in the rows that are full."""
        words = ([m.span() for m in re.finditer(r"\S+", self.lines[row.line - 1])] for row in self.rows)
        columns = zip(*(spans for spans in words if len(spans) == self.header.width), strict=True)
        return [(min(spans)[0], max(end for _, end in spans)) for spans in columns]

    def _refuse_width(self, row: Row, hint: str) -> NoReturn:
        others = f"the header on line {self.header.line}" if self.header.cells[0] != "1" else "the first row"
        self.file.refuse(
            f"has {len(row.cells)} cells, but {others} has {len(self.header.cells)}; {hint}", row.line
        )

    def number_speller(self, column: int) -> Callable[[str], str]:
        return number_speller(self.cells(column), self.separator)


def read_table(file: InputFile, expected: Collection[str], header: Header = "auto") -> TextTable:
    """Unless it is given, the header is the row that names most of the `expected` columns."""
    if file.workbook:
        with as_text(file, None, "Move the one with the table to the front") as text:
            return read_table(text, expected, header)
    if not file.text.strip():
        file.refuse("is empty")
    lines = (f'""{file.row_names}{file.text}' if file.row_names else file.text).split("\n")
    line, words = header if isinstance(header, int) else 0, {fold(n) for n in expected if not is_figures(n)}
    opening = lines[: line + _SEARCHED_LINES]
    found = _numbered_columns(opening) if header == "none" else _named_columns(opening, words, line)
    lack = f"has nothing on line {line}, the `header`" if line else "has no rows of numbers"
    _, names, separator = max(found, key=lambda entry: entry[0], default=None) or file.refuse(lack)
    if header == "auto" and any(map(is_figures, names.cells)) and words.isdisjoint(map(fold, names.cells)):
        advice = f"If it names the columns all the same, set `header: {names.line}`. {_NUMBER_THEM}"
        file.refuse(f"has no header for these columns, but a row of {first_few(names.cells)}. {advice}")
    body = split("\n".join(lines[names.line :]), separator, names.line + 1)
    rows = [row for row in body if not row.is_comment and (header == "none" or row.cells != names.cells)]
    if names.width > 1 and {len(row.cells) for row in rows} == {1} and " " in rows[0].cells[0]:
        file.refuse(f"separates its names with {separator!r}, but not its rows. {_NUMBER_THEM}", names.line)
    return TextTable(file, names, tuple(rows), separator)


def _numbered_columns(lines: list[str]) -> Iterator[_Candidate]:
    """Names 1, 2, 3… as if on the line before the rows of numbers, the more of which the better."""
    for separator in _SEPARATORS:
        rows = [row for row in _rows("\n".join(lines), separator) if row.is_numbers]
        for width, count in Counter(len(row.cells) for row in reversed(rows)).most_common(1):
            first = next(row for row in rows if len(row.cells) == width or 2 * row.width > width)
            yield (width > 1, count), Row(first.line - 1, tuple(map(str, range(1, width + 1)))), separator


def _named_columns(lines: list[str], wanted: set[str], line: int) -> Iterator[_Candidate]:
    """Each line as the header, or only this `line`.

    The best has the most `wanted` names and is as wide as the rows below it. A title may be like that too,
    so of equals it is the last before the numbers start. Without such a name, it is the first line of words.
    """
    bare = [COMMENT_MARK.sub(lambda mark: " " * len(mark[0]), text) for text in lines]
    for separator in _SEPARATORS:
        rows = _rows("\n".join(lines), separator)
        for names in _readings(bare, separator, line):
            start = bisect_right(rows, names.line, key=lambda row: row.line)
            below = rows[start : start + _ROWS_COMPARED]
            header = _with_unnamed_first(names, bare, below) if separator == SPACES else names
            named = len(wanted & set(map(fold, names.cells)))
            as_wide = sum(row.width == header.width or len(row.cells) == len(header.cells) for row in below)
            fits = 2 * as_wide > len(below) and (header.width > 1 or named > 0)
            # Spaces part the words of any title too.
            punctuated = separator != SPACES and header.width > 1
            if named:
                above = (row for row in rows[:start] if row.line < names.line and row.width == header.width)
                passed = sum(row.is_numbers or row.cells == header.cells for row in above)
                trusted = named if fits or (punctuated and named > 1) else 0
                merits = trusted, True, fits, named, -passed, names.line, punctuated, as_wide
            else:
                words = Row(0, tuple(re.split(r"[\s,;|]+", bare[names.line - 1])))
                merits = 0, not words.is_numbers, fits, 0, punctuated, -names.line, False, as_wide
            # A comment that isn't as wide as the rows is only a comment.
            if line or fits or bare[names.line - 1] == lines[names.line - 1]:
                yield merits, header, separator


def _rows(text: str, separator: str, line: int = 1) -> list[Row]:
    """Between `1, 2` the comma is the separator, and not the space."""
    return [row for row in split(text, separator, line) if not (row.is_comment or row.cells[0].endswith(","))]


def _readings(lines: list[str], separator: str, line: int) -> Iterator[Row]:
    for number, text in enumerate(lines, 1):
        if line in (0, number):
            yield from _rows(text, separator, number)
            # Aligned names may hold single spaces.
            if separator == SPACES and "  " in text.strip():
                yield from _rows(re.sub(r" {2,}", "\t", text.strip()), "\t", number)


def _with_unnamed_first(names: Row, lines: list[str], below: list[Row]) -> Row:
    """In aligned columns, the names may start to the right of the first column."""
    indent = len(lines[names.line - 1]) - len(lines[names.line - 1].lstrip())
    wider = [row for row in below if row.width == names.width + 1 and row.is_numbers]
    left = [row for row in wider if lines[row.line - 1][:indent].split() == [row.cells[0]]]
    return Row(names.line, ("", *names.cells)) if 2 * len(left) > len(below) else names
