"""Lines of text as rows of cells."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

from evosim.config.errors import ConfigError

SPACES = " "
SEPARATORS = (",", ";", "\t", "|", SPACES)
COMMENT_MARK = re.compile(r"^[ \t]*(#+|//+|%+)", re.MULTILINE)
#: As in `#DIV/0!` and `#N/A`: a cell, though it starts as a comment does.
CELL_ERROR = r"#(?:N/A|[A-Z/0]+[!?])"
_MISSING = re.compile(r"|\*+|-+|[–—.?]|#?n/?a|[+-]?nan(\(ind\))?|null|none|missing", re.IGNORECASE)
_FIGURES = re.compile(r"[(+−-]?[.,]?\d[\d.,:/TZeE+'’ \xa0\u202f-]*[)*#]?|(\d+[- ])?[A-Z][a-z]{2}[- ]\d{2,4}")


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]

    @property
    def is_comment(self) -> bool:
        first = self.cells[0]
        return bool(COMMENT_MARK.match(first)) and not (is_missing(first) or re.fullmatch(CELL_ERROR, first))

    @property
    def is_numbers(self) -> bool:
        """Whether at least half of what it holds is numbers or dates."""
        filled = [cell for cell in self.cells if not is_missing(cell)]
        return 2 * sum(map(is_figures, filled)) >= len(filled) > 0

    @property
    def width(self) -> int:
        """Without its empty cells at the end."""
        return max(position for position, cell in enumerate(self.cells, 1) if cell)


def is_missing(cell: str) -> bool:
    return _MISSING.fullmatch(cell) is not None


def is_figures(cell: str) -> bool:
    """A number or a date, however it is spelled."""
    return _FIGURES.fullmatch(cell) is not None


def split(text: str, separator: str, first_line: int = 1) -> Iterator[Row]:
    """The rows that hold something, with the line that each starts on."""
    # A quotation mark in a comment must not swallow the lines after it.
    text = re.sub(r"(?m)^[ \t]*(#|//|%).*$", lambda comment: comment[0].replace('"', ""), text)
    if separator == SPACES:
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " "))
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    line = first_line
    try:
        for cells in reader:
            stripped = tuple(
                c[2:-1] if c[:2] == '="' and c[2:][-1:] == '"' else c for c in map(str.strip, cells)
            )
            if any(stripped) and not re.fullmatch(r"[-=:+]{4,}", "".join(stripped)):
                yield Row(line, stripped)
            line = first_line + reader.line_num
    except csv.Error:
        raise ConfigError(f"the table's line {line} opens a quotation mark that never closes") from None
