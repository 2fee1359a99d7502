"""Numbers as files spell them, and the codes that stand in for missing ones."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

_DECIMAL_COMMA = re.compile(
    r"[+−-]?(\d*,(\d{1,2}|\d{4,})|0?,\d+|\d{4,},\d+|\d{1,3}(\.\d{3})+,\d+|\d,\d+(?=[eE]))([eE].*)?"
)
_DECIMAL_POINT = re.compile(r"[+−-]?[\d,]*\.\d+|[+−-]?\d{1,3}(,\d{3}){2,}")
#: Such as 99, 9.99, 999.9, 8888, -777, and the fill values of NetCDF and of 16- and 32-bit numbers.
_LIKE_A_CODE = re.compile(
    r"-?(9{2,}(\.9+)?|9\.9{2,}|7{4,}|8{4,}|3276[78]|65535|214748364[78]|1e\+[23]\d|9\.9692\d*e\+36|3\.4\d*e\+38)"
    r"|-([678])\3(\3+|\3*\.\3+)"
)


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


def likely_codes(
    values: NDArray[np.float64], also: Collection[float] = ()
) -> tuple[list[float], float, float]:
    """The values that are spelled like a code and lie outside the range of the others, and that range."""
    distinct = np.unique(values[~np.isnan(values)])
    below, above = (
        list(takewhile(lambda value: value in also or _LIKE_A_CODE.fullmatch(f"{value:.12g}"), ordered))
        for ordered in (distinct, distinct[::-1])
    )
    if len(below) == len(distinct):
        return [], np.nan, np.nan
    low, high = distinct[len(below)], distinct[-1 - len(above)]
    # A series may well climb to 99.
    return below + [code for code in above if code - high > 0.02 * max(code, 0)], low, high


def ask_for_missing(written: str, codes: Collection[float], low: float, high: float) -> str:
    listed = ", ".join(str(code).removesuffix(".0") for code in codes)
    return (
        f"{written} looks like a code for a missing value, and the others run from {low:g} to {high:g}. "
        f"Set `missing: [{listed}]`, or `missing: []` if it is a real value"
    )
