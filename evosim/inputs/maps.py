"""Maps of numbers: CSV grids as spreadsheets save them, workbooks, and ESRI ASCII rasters."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evosim.config.files import InputFile
from evosim.config.kinds import exact_number
from evosim.inputs.rows import CELL_ERROR, SPACES, Row, is_missing, split
from evosim.inputs.tables import TextTable
from evosim.inputs.workbooks import sheet_as_csv

Grid = NDArray[np.float64]
_RASTER_KEY = re.compile(
    r"\s*(ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize|d[xy]|nodata_value)\s+(\S+)", re.I
)


@lru_cache(maxsize=8)
def read_grid(file: InputFile) -> Grid:
    """[row, column], from the top left. A missing value is NaN."""
    text = sheet_as_csv(file, None) if file.workbook else file.text
    grid = _raster(file, text) if _RASTER_KEY.match(text) else _cells(file, text)
    grid.setflags(write=False)
    return grid


def as_file(rows: Any, name: str) -> InputFile:
    """Rows of numbers as the file that would hold them."""
    lines = (";".join("NA" if cell is None or cell != cell else str(cell) for cell in row) for row in rows)
    return InputFile(name, "".join(f"{line}\n" for line in lines))


def _cells(file: InputFile, text: str) -> Grid:
    stated = re.match(r"sep=(.)\n", text)
    body = re.sub(rf"(?m)^sep=.$|^\s*?(?!{CELL_ERROR})(#|//).*$", "", text)
    unquoted = re.sub(r'"[^"\n]*"', "0", body)
    separator = stated[1] if stated else next((mark for mark in ";\t|," if mark in unquoted), SPACES)
    rows = {row.line: row for row in split(body, separator)}
    if not rows:
        file.refuse("holds no numbers")
    # A line of nothing but separators is a row of missing values.
    blank = (n for n, line in enumerate(body.split("\n"), 1) if separator != SPACES and separator in line)
    first = rows[min(rows)]
    ordered = [rows.get(n) or Row(n, ("",) * len(first.cells)) for n in sorted({*rows, *blank})]
    if len(ordered) > 1 and _has_labels(ordered):
        file.refuse("has row and column labels; save the numbers alone", first.line)
    for row in ordered:
        if len(row.cells) != len(first.cells):
            _numbers(file, [first], separator)
            counts = f"has {len(row.cells)} cells, but line {first.line} has {len(first.cells)}"
            file.refuse(
                f"{counts}. A map's rows are equally long; write NA where there is no value", row.line
            )
    if not any(ordered[-1].cells) or not any(row.cells[-1] for row in ordered):
        file.refuse(
            "ends in an empty row or column. Remove the stray separators, "
            "or write NA if it is part of the map"
        )
    return _numbers(file, ordered, separator).reshape(len(ordered), -1)


def _has_labels(rows: list[Row]) -> bool:
    """An empty corner, and then counting numbers both ways."""
    edges = ([*rows[0].cells[1:]], [row.cells[0] for row in rows[1:]])
    counting = [edge in ([str(n + k) for k in range(len(edge))] for n in (0, 1)) for edge in edges]
    return not rows[0].cells[0] and all(counting) and max(map(len, edges)) > 1


def _raster(file: InputFile, text: str) -> Grid:
    header, position = {}, 0
    while entry := _RASTER_KEY.match(text, position):
        header[entry[1].lower()], position = entry[2], entry.end()
    if not all(header.get(key, "").isdigit() for key in ("nrows", "ncols")):
        file.refuse("starts like an ESRI ASCII raster, but lacks a whole number for nrows or ncols")
    shape = int(header["nrows"]), int(header["ncols"])
    rows = list(split(text[position:], SPACES, text.count("\n", 0, position) + 1))
    values = _numbers(file, rows, SPACES)
    if len(values) != shape[0] * shape[1] or not len(values):
        file.refuse(f"holds {len(values):,} values, but its header says {shape[0]} rows of {shape[1]}")
    (nodata,) = _numbers(file, [Row(len(header), (header.get("nodata_value", "-9999"),))], SPACES)
    # Programs write the same 32-bit mark with more or fewer digits.
    return np.where(np.isclose(values, nodata, rtol=1e-5, atol=0), np.nan, values).reshape(shape)


def _numbers(file: InputFile, rows: list[Row], separator: str) -> Grid:
    lines = {cell: row.line for row in reversed(rows) for cell in row.cells}
    column = tuple(Row(line, (cell,)) for cell, line in lines.items())
    spell, values = TextTable(file, Row(0, ("",)), column, separator).number_speller(0), {}
    for cell, line in sorted(lines.items(), key=lambda entry: entry[1]):
        try:
            values[cell] = np.nan if is_missing(cell) else float(exact_number(spell(cell)))
        except ValueError as error:
            file.refuse(f"{error}. A map holds only numbers, with no titles or labels", line)
    return np.array([values[cell] for row in rows for cell in row.cells], float)
