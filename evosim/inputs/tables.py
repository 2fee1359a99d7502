"""Tables as people download, type and save them: titles, comments, any common separator."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Literal

from evosim.config.errors import unknown
from evosim.config.files import InputFile
from evosim.config.kinds import fold
from evosim.inputs.headers import find_header, find_numbers
from evosim.inputs.rows import SPACES, Row, is_figures, split
from evosim.inputs.workbooks import sheet_as_csv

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
        own, extra = (row.cells + ("",) * width)[:width], row.cells[width:]
        # A word after a row of numbers is a remark on it, such as `Provisional`.
        remark = all(map(is_figures, own[-1:])) or own[-1].startswith("--")
        spills = any(extra) and (any(map(is_figures, extra)) or not (remark and Row(0, own).is_numbers))
        # With spaces between the columns, a short row doesn't say which of its cells is empty.
        ragged = self.separator == SPACES and 1 < row.width < self.header.width and not self._stops_early(row)
        if spills or ragged:
            hint = "fill empty cells with NA" if ragged else "put a value that holds the separator in quotes"
            others = (
                f"the header on line {self.header.line}" if self.header.cells[0] != "1" else "the first row"
            )
            self.file.refuse(f"has {len(row.cells)} cells, but {others} has {width}; {hint}", row.line)
        return Row(row.line, own)

    def _stops_early(self, row: Row) -> bool:
        """Whether the last row's cells stand right under the first ones of the row before."""
        if row is not self.rows[-1] or len(self.rows) < 2:
            return False
        lines = self.file.text.split("\n")
        above, own = ([m.end() for m in re.finditer(r"\S+", lines[r.line - 1])] for r in self.rows[-2:])
        return "  " in lines[row.line - 1].strip() and own == above[: len(own)]

    def number_speller(self, column: int) -> Callable[[str], str]:
        """A function that rewrites this column's numbers with a decimal point and no grouping.

        The column decides what a comma means. Where it can't (`1,234`), the cell is left to be refused.
        """
        cells = [row.cells[column] for row in self.rows]
        decimal_comma = (
            r"[+−-]?(\d*,(\d{1,2}|\d{4,})|0?,\d+|\d{4,},\d+|\d{1,3}(\.\d{3})+,\d+|\d,\d+(?=[eE]))([eE].*)?"
        )
        commas = any(re.fullmatch(decimal_comma, cell) for cell in cells)
        points = any(re.fullmatch(r"[+−-]?[\d,]*\.\d+|[+−-]?\d{1,3}(,\d{3}){2,}", cell) for cell in cells)

        def spell(cell: str) -> str:
            cell = re.sub(r"(?<=\d)[ '’\xa0\u202f](?=\d{3})", "", cell)
            cell = re.sub(r"^\((.*)\)$|^(.*\d)-$", lambda m: f"-{m[1] or m[2]}", cell)
            if commas or (self.separator == ";" and not points):
                grouped = commas and re.fullmatch(r"[+−-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?", cell)
                return (cell.replace(".", "") if grouped else cell).replace(",", ".")
            return re.sub(r"(?<=\d),(?=\d{3}\b)", "", cell) if points else cell

        return spell


def read_table(
    file: InputFile, expected: Collection[str], header: Header = "auto", sheet: str | None = None
) -> TextTable:
    """Unless it is given, the header is the row that names most of the `expected` columns."""
    if sheet is not None and not file.workbook:
        file.refuse("is not a workbook, so it has no `sheet`")
    lines = (sheet_as_csv(file, sheet) if file.workbook else file.text).split("\n")
    if not "".join(lines).strip():
        file.refuse("is empty")
    if isinstance(header, int):
        layout = find_header(lines, expected, header) if header <= len(lines) else None
        lack = f"has nothing on line {header}, where `header` says that the names are"
    elif header == "none":
        layout, lack = find_numbers(lines), "has no row of numbers"
    else:
        layout = find_header(lines, expected)
        lack = "has no line that names its columns. Set `header: none`, and they are called 1, 2, 3…"
    if layout is None:
        file.refuse(lack)
    names = layout.header
    body = split("\n".join(lines[names.line :]), layout.separator, names.line + 1)
    rows = (row for row in body if not row.is_comment and (header == "none" or row.cells != names.cells))
    return TextTable(file, names, tuple(rows), layout.separator)
