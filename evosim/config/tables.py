"""Tables as people download, type and save them: titles, comments, any common separator."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass

from evosim.config.errors import ConfigError, Problem, unknown
from evosim.config.files import InputFile
from evosim.config.kinds import fold

HEADER_SEARCH_ROWS = 200
_SPACES = " "
_SEPARATORS = (",", ";", "\t", "|", _SPACES)
_MISSING = re.compile(r"|\*+|-+|[–—.?]|#?n/?a|nan|null|none|missing", re.IGNORECASE)


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]


@dataclass(frozen=True)
class Table:
    """Cells as text, each row as wide as the header."""

    file: InputFile
    header: Row
    rows: tuple[Row, ...]
    separator: str

    def column(self, name: str) -> int:
        """The position of a column, whatever its letter case and spacing."""
        exact = [i for i, cell in enumerate(self.header.cells) if cell == name]
        found = exact or [i for i, cell in enumerate(self.header.cells) if fold(cell) == fold(name)]
        if len(found) == 1:
            return found[0]
        names = filter(None, self.header.cells)
        message = f"has {len(found)} columns called {name!r}" if found else unknown("column", name, names)
        raise ConfigError(Problem(message, place=self.file.place(self.header.line)))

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


def is_missing(cell: str) -> bool:
    return _MISSING.fullmatch(cell) is not None


def read_table(file: InputFile, expected: Collection[str]) -> Table:
    """Read a table whose header is the row that names most of the `expected` columns."""
    wanted = {fold(name) for name in expected}
    lines = file.text.split("\n")
    opening = "\n".join(lines[:HEADER_SEARCH_ROWS])
    candidates = [
        (_header_score(rows, index, wanted), separator, rows[index].line)
        for separator in _SEPARATORS
        for rows in [list(_split(opening, separator, 1))]
        for index in range(len(rows))
    ]
    if not candidates:
        raise ConfigError(Problem("is empty", place=file.place()))
    _, separator, line = max(candidates, key=lambda candidate: candidate[0])
    header, *body = _split("\n".join([lines[line - 1].lstrip("#"), *lines[line:]]), separator, line)
    return Table(file, header, tuple(_fit(file, header, body, separator)), separator)


def _header_score(rows: Sequence[Row], index: int, wanted: set[str]) -> tuple[int, ...]:
    cells = rows[index].cells
    named = wanted & {fold(cell.lstrip("#")) for cell in cells}
    below = [row for row in rows[index + 1 : index + 8] if not _is_comment(row)][:5]
    agreeing = sum(len(row.cells) == len(cells) for row in below)
    # A title split at its spaces may name a column too, but the rows below don't share its width.
    plausible = bool(named) and (2 * agreeing > len(below) or len(named) > 1)
    words = sum(not re.fullmatch(r"[\d.,+−-]*", cell) for cell in cells)
    tabular = 2 * agreeing > len(below) and 2 * words > len(cells) > 1
    return plausible, len(named) * plausible, tabular, len(named), not _is_comment(rows[index]), agreeing


def _split(text: str, separator: str, first_line: int) -> Iterator[Row]:
    """The rows that hold something, with the line that each starts on."""
    # A quotation mark in a comment must not swallow the lines after it.
    text = re.sub(r"(?m)^[ \t]*(#|//).*$", lambda comment: comment[0].replace('"', ""), text)
    if separator == _SPACES:
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            stripped = tuple(re.sub(r'^="(.*)"$', r"\1", cell.strip()) for cell in cells)
            if any(stripped) and not re.fullmatch(r"[-=:+]{4,}", "".join(stripped)):
                yield Row(line, stripped)
            line = first_line + reader.line_num
    except csv.Error:
        raise ConfigError(f"the table's line {line} opens a quotation mark that never closes") from None


def _is_comment(row: Row) -> bool:
    return row.cells[0].startswith(("#", "//")) and not is_missing(row.cells[0])


def _fit(file: InputFile, header: Row, body: Sequence[Row], separator: str) -> Iterator[Row]:
    width = len(header.cells)
    for row in body:
        if _is_comment(row) or row.cells == header.cells:
            continue
        # With spaces between the columns, a short row doesn't say which of its cells is empty.
        ragged = separator == _SPACES and 2 < len(row.cells) + 1 <= width and width > 2
        if any(row.cells[width:]) or ragged:
            hint = "fill empty cells with NA" if ragged else "put a value that holds the separator in quotes"
            message = f"has {len(row.cells)} cells, but the header on line {header.line} has {width}; {hint}"
            raise ConfigError(Problem(message, place=file.place(row.line)))
        yield Row(row.line, (row.cells + ("",) * width)[:width])
