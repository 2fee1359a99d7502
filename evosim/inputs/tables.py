"""Tables as people download, type and save them: titles, comments, any common separator."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NoReturn

from evosim.config.errors import unknown
from evosim.config.files import InputFile
from evosim.config.kinds import fold
from evosim.inputs.headers import find_header, find_numbers
from evosim.inputs.numbers import number_speller
from evosim.inputs.rows import SPACES, Row, is_figures, split
from evosim.inputs.workbooks import as_text

#: A line's number, or how to find it.
Header = int | Literal["auto", "none"]

#: The name of a column that is for people only.
REMARKS = re.compile(r"(remark|note|comment)s?", re.IGNORECASE)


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

    def squared(self) -> TextTable:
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
        cells, line = [""] * len(self.header.cells), self._lines[row.line - 1]
        # Stars fill the fields that have no value, and may run into their neighbours.
        for word in re.finditer(r"[^\s*]+(\*(?!\*))?", line):
            under = [
                n for n, (start, end) in enumerate(self._spans) if start < word.end() and word.start() < end
            ]
            if len(under) != 1 or cells[under[0]] or "  " not in line.strip():
                self._refuse_width(
                    row,
                    "its cells don't show which are missing. If the names don't match the columns, set "
                    "`header: none` and choose a series' `column` by number",
                )
            cells[under[0]] = word[0]
        return Row(row.line, tuple(cells))

    @cached_property
    def _lines(self) -> list[str]:
        return self.file.text.split("\n")

    @cached_property
    def _spans(self) -> list[tuple[int, int]]:
        """Where each column starts and ends, in the rows that are full."""
        words = ([m.span() for m in re.finditer(r"\S+", self._lines[row.line - 1])] for row in self.rows)
        columns = zip(*(spans for spans in words if len(spans) == self.header.width), strict=True)
        return [(min(spans)[0], max(end for _, end in spans)) for spans in columns]

    def _refuse_width(self, row: Row, hint: str) -> NoReturn:
        others = f"the header on line {self.header.line}" if self.header.cells[0] != "1" else "the first row"
        self.file.refuse(
            f"has {len(row.cells)} cells, but {others} has {len(self.header.cells)}; {hint}", row.line
        )

    def number_speller(self, column: int) -> Callable[[str], str]:
        return number_speller([row.cells[column] for row in self.rows], self.separator)


def read_table(file: InputFile, expected: Collection[str], header: Header = "auto") -> TextTable:
    """Unless it is given, the header is the row that names most of the `expected` columns."""
    if file.workbook:
        with as_text(file, None, "Move the one with the table to the front") as text:
            return read_table(text, expected, header)
    lines = file.text.split("\n")
    if not file.text.strip():
        file.refuse("is empty")
    if row_names := file.row_names:
        lines[0] = f'""{row_names}{lines[0]}'
    if isinstance(header, int):
        layout = find_header(lines, expected, header) if header <= len(lines) else None
        lack = f"has nothing on line {header}, where `header` says that the names are"
    elif header == "none":
        layout, lack = find_numbers(lines), "has no row of numbers"
    else:
        layout = find_header(lines, expected)
        lack = "has no line that plainly names its columns. For a series, set `header: none` to number them"
    if layout is None:
        file.refuse(lack)
    names, separator = layout
    body = split("\n".join(lines[names.line :]), separator, names.line + 1)
    rows = (row for row in body if not row.is_comment and (header == "none" or row.cells != names.cells))
    return TextTable(file, names, tuple(rows), separator)
