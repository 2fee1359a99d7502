"""Lines of text as rows of cells, and the ways that cells spell numbers and missing values."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from evosim.config.errors import ConfigError

Floats = NDArray[np.float64]
SPACES = " "
COMMENT_MARK = re.compile(r"^[ \t]*(#+|//+|%+)", re.MULTILINE)
#: As in `#DIV/0!` and `#N/A`: a cell, though it starts as a comment does.
CELL_ERROR = r"#(?:N/A|[A-Z/0]+[!?])"
_MISSING = re.compile(r"|\*+|-+|[–—.?]|#?n/?a|[+-]?nan(\(ind\))?|null|none|missing", re.IGNORECASE)
_FIGURES = re.compile(r"[(+−-]?[.,]?\d[\d.,:/TZeE+'’ \xa0\u202f-]*[)*#]?|(\d+[- ])?[A-Z][a-z]{2}[- ]\d{2,4}")
_DECIMAL_COMMA = re.compile(
    r"[+−-]?(\d*,(\d{1,2}|\d{4,})|0?,\d+|\d{4,},\d+|\d{1,3}(\.\d{3})+,\d+|\d,\d+(?=[eE]))([eE].*)?"
)
_DECIMAL_POINT = re.compile(r"[+−-]?[\d,]*\.\d+|[+−-]?\d{1,3}(,\d{3}){2,}")
#: Such as 99, 9.99, 999.9, 8888, -777, and the fill values of NetCDF and of 16- and 32-bit numbers.
_LIKE_A_CODE = re.compile(
    r"-?(9{2,}(\.9+)?|9\.9{2,}|7{4,}|8{4,}|3276[78]|65535|214748364[78]|1e\+[23]\d|9\.9692\d*e\+36|3\.4\d*e\+38)"
    r"|-([678])\3(\3+|\3*\.\3+)"
)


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


def number_speller(cells: Collection[str], separator: str) -> Callable[[str], str]:
    """A function that rewrites these cells with a decimal point and no grouping.

    Together they decide what a comma means. Where they can't (`1,234`), the cell is left to be refused.
    """
    commas, points = (any(map(mark.fullmatch, cells)) for mark in (_DECIMAL_COMMA, _DECIMAL_POINT))

    def spell(cell: str) -> str:
        cell = re.sub(r"(?<=\d)[ '’\xa0\u202f](?=\d{3})", "", cell)
        cell = re.sub(r"^\((.*)\)$|^(.*\d)-$", lambda m: f"-{m[1] or m[2]}", cell)
        if commas or (separator == ";" and not points):
            grouped = commas and re.fullmatch(r"[+−-]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?", cell)
            return (cell.replace(".", "") if grouped else cell).replace(",", ".")
        return re.sub(r"(?<=\d),(?=\d{3}\b)", "", cell) if points else cell

    return spell


def extremes(values: Floats) -> Floats:
    """All that `find_code` looks at: from each end, the values up to the first that is unlike a code."""
    found = []
    for end in (np.min, np.max):
        rest = values[~np.isnan(values)]
        while len(rest):
            found.append(one := end(rest))
            rest = rest[rest != one] if _like_a_code(one, on_a_map=True) else rest[:0]
    return np.array(found)


def _like_a_code(value: float, on_a_map: bool) -> bool:
    return bool(_LIKE_A_CODE.fullmatch(f"{value:.12g}")) or (on_a_map and value == 255)


def find_code(values: Floats, on_a_map: bool = False) -> tuple[int, str] | None:
    """The first value that is spelled like a code and lies beyond the others, and what to say of it."""
    distinct = np.unique(values[~np.isnan(values)])
    below, above = (
        list(takewhile(lambda one: _like_a_code(one, on_a_map), end)) for end in (distinct, distinct[::-1])
    )
    if len(below) == len(distinct):
        return None
    low, high = distinct[len(below)], distinct[-1 - len(above)]
    # A series may well climb to 99, and a map hold −9.99 °C, 99% or 999 m.
    codes = below + [code for code in above if code - high > 0.02 * max(code, 0)]
    codes = [code for code in codes if not on_a_map or code <= -99 or code > max(100, 2 * high)]
    listed = ", ".join(str(code).removesuffix(".0") for code in codes)
    message = (
        f"looks like a code for a missing value, and the others run from {low:g} to {high:g}. "
        f"Set `missing: [{listed}]`, or `missing: []` if it is a real value"
    )
    return (int(np.isin(values, codes).argmax()), message) if codes else None
