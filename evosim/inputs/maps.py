"""Maps of numbers: CSV grids as spreadsheets save them, workbooks, and ESRI ASCII rasters."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evosim.config.files import InputFile
from evosim.config.kinds import exact_number
from evosim.inputs.rows import CELL_ERROR, SPACES, Row, is_missing, number_speller, split
from evosim.inputs.workbooks import as_text

Grid = NDArray[np.float64]
#: The edges of a grid that hold labels, as the rows and columns to leave out.
LABELS = {"top": (1, 0), "left": (0, 1), "both": (1, 1), "neither": (0, 0)}
LABEL_ADVICE = "Say where a grid has labels with `labels: top`, `left`, `both` or `neither`"
_RASTER_KEY = re.compile(
    r"\s*(ncols|nrows|[xy]llcorner|[xy]llcenter|cellsize|d[xy]|nodata_value)\s+(\S+)", re.I
)


class Placement(NamedTuple):
    """Where an even grid lies: its top left corner, a cell's size and their numbers."""

    west: float
    north: float
    width: float
    height: float
    rows: int
    columns: int
    #: The reference system as WKT, if it is known, and whether x and y are longitude and latitude.
    crs: str = ""
    geographic: bool = False
    #: The share of the last row and of the last column that is on the map, where they are partial blocks.
    last_row: float = 1.0
    last_column: float = 1.0

    @property
    def edges(self) -> tuple[Grid, Grid]:
        """Of the rows, from the north, and of the columns."""
        down = np.append(np.arange(self.rows), self.rows - 1 + self.last_row)
        across = np.append(np.arange(self.columns), self.columns - 1 + self.last_column)
        return self.north - self.height * down, self.west + self.width * across

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """West, south, east and north."""
        south, east = self.north - self.rows * self.height, self.west + self.columns * self.width
        return self.west, south, east, self.north

    @property
    def centres(self) -> dict[str, Grid]:
        """Of the rows and then of the columns, under their axes' names."""
        y, x = ("latitude", "longitude") if self.geographic else ("y", "x")
        return {
            y: self.north - self.height * (np.arange(self.rows) + 0.5),
            x: self.west + self.width * (np.arange(self.columns) + 0.5),
        }

    @property
    def transform(self) -> Any:
        from rasterio.transform import Affine

        return Affine(self.width, 0, self.west, 0, -self.height, self.north)

    def differs_from(self, other: Self) -> bool:
        """Whether a side does, by over a tenth of a cell."""
        leeway = np.abs([self.width, self.height] * 2) / 10
        return bool((np.abs(np.subtract(self.bounds, other.bounds)) > leeway).any())


@dataclass(frozen=True)
class Map:
    #: [row, column] from the top left, or with `times` [layer, row, column]. A missing value is NaN.
    values: Grid
    placement: Placement | None = None
    #: The calendar year, with its fraction, at which each layer starts and the last one ends.
    times: Grid | None = None
    #: [row, column] in km², if the coordinates tell.
    areas: Grid | None = None
    #: The variable or band that it was, with its units.
    subject: str = ""
    #: [row, column]: the share of each cell that has values, where cells are means of others.
    cover: Grid | None = None
    #: The least and greatest of the values that were averaged, among which a code would be.
    extremes: Grid | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape[-2:]

    @property
    def layers(self) -> Grid:
        return self.values.reshape(-1, *self.shape)

    @property
    def account(self) -> str:
        """What it holds, where and when."""
        parts = [self.subject, "{:,} by {:,} cells".format(*self.shape), "no coordinates"]
        if place := self.placement:
            (y, x), (west, south, east, north) = place.centres, place.bounds
            system = "".join(f" in {name}" for name in re.findall(r'^PROJ\w+\["([^"]+)', place.crs))
            parts[-1] = f"{x} {west:.8g} to {east:.8g}, {y} {south:.8g} to {north:.8g}{system}"
        if self.areas is not None:
            parts.append(f"{self.areas.min():,.6g} to {self.areas.max():,.6g} km² a cell")
        if self.times is not None:
            parts.append(f"{len(self.values):,} layers, years {int(self.times[0])} to {int(self.times[-2])}")
        return "; ".join(filter(None, parts))


@lru_cache(maxsize=8)
def read_map(file: InputFile, sheet: str | None = None, labels: str | None = None) -> Map:
    with as_text(file, sheet) as text:
        found = _raster(text) if is_raster(text) else Map(_grid(text, *LABELS[labels or "neither"]))
    found.values.setflags(write=False)
    return found


def is_raster(file: InputFile) -> bool:
    return _RASTER_KEY.match(file.text) is not None


def as_file(rows: Any, name: str) -> InputFile:
    """Rows of numbers as the file that would hold them."""
    lines = (";".join("NA" if cell is None or cell != cell else str(cell) for cell in row) for row in rows)
    return InputFile(name, "".join(f"{line}\n" for line in lines))


def _grid(file: InputFile, top: int, left: int) -> Grid:
    stated = re.match(r"sep=(.)\n", file.text)
    body = re.sub(rf"(?m)^sep=.$|^\s*?(?!{CELL_ERROR})(#|//).*$", "", file.text)
    unquoted = re.sub(r'"[^"\n]*"', "0", body)
    separator = stated[1] if stated else next((mark for mark in ";\t|," if mark in unquoted), SPACES)
    body = _with_points(body, separator)
    filled = {row.line: row.cells for row in split(body, separator)}
    # A line of nothing but separators is a row of missing values.
    blank = (n for n, line in enumerate(body.split("\n"), 1) if separator != SPACES and separator in line)
    empty = ("",) * len(next(iter(filled.values()), ()))
    rows = [Row(n, filled.get(n, empty)[left:]) for n in sorted({*filled, *blank})[top:]]
    if not any(any(row.cells) for row in rows):
        file.refuse("holds no numbers")
    values, first = _numbers(file, rows, separator, any("," in "".join(row.cells) for row in rows)), rows[0]
    for row in rows:
        if len(row.cells) != len(first.cells):
            counts = f"has {len(row.cells)} cells, but line {first.line} has {len(first.cells)}"
            file.refuse(
                f"{counts}. A map's rows are equally long; write NA where there is no value", row.line
            )
    if not any(rows[-1].cells) or not any(row.cells[-1] for row in rows):
        file.refuse(
            "ends in an empty row or column. Remove the stray separators, "
            "or write NA if it is part of the map"
        )
    return values.reshape(len(rows), -1)


def _raster(file: InputFile) -> Map:
    text, position = _with_points(file.text, SPACES), 0
    header: dict[str, float] = {}
    while entry := _RASTER_KEY.match(text, position):
        position, key = entry.end(), Row(len(header) + 1, (entry[2],))
        header[entry[1].lower()] = _numbers(file, [key], ";").item()
    shape = header.get("nrows", 0.0), header.get("ncols", 0.0)
    if not all(size.is_integer() and size > 0 for size in shape):
        file.refuse("starts like an ESRI ASCII raster, but lacks a whole number for nrows or ncols")
    lines = enumerate(text[position:].split("\n"), text.count("\n", 0, position) + 1)
    values = _numbers(file, (Row(n, tuple(line.split())) for n, line in lines), SPACES, "," in text)
    if len(values) != shape[0] * shape[1]:
        file.refuse(
            f"holds {len(values):,} values, but its header says {shape[0]:.0f} rows of {shape[1]:.0f}"
        )
    values = without(values, [header.get("nodata_value", -9999)]).reshape(int(shape[0]), -1)
    width, height = (header.get(f"d{axis}", header.get("cellsize", np.nan)) for axis in "xy")
    x, y = (
        header.get(f"{axis}llcorner", header.get(f"{axis}llcenter", np.nan) - size / 2)
        for axis, size in (("x", width), ("y", height))
    )
    place = Placement(x, y + len(values) * height, width, height, len(values), values.shape[1])
    return Map(values, None if np.isnan(place.bounds).any() else place)


def without(values: Grid, codes: Iterable[float]) -> Grid:
    """With NaN in place of these codes. Programs write the same 32-bit one with more or fewer digits."""
    for code in codes:
        leeway = abs(code) * (1e-2 if abs(code) > 1e30 else 1e-5)
        values = np.where(abs(values - code) <= leeway, np.nan, values)
    return values


def _with_points(text: str, separator: str) -> str:
    """Decimal commas are replaced all at once where nothing else can be meant, which is quicker."""
    if separator == "," or "." in text or "," not in text:
        return text
    return text.replace(",", ".") if separator == ";" or re.search(r"\d,(\d\d?|\d{4,})\b", text) else text


def _numbers(file: InputFile, rows: Iterable[Row], separator: str, commas: bool = False) -> Grid:
    """Row after row. Where cells may hold `commas`, it takes them all to tell what any one means."""
    rows = list(rows) if commas else rows
    spell = number_speller({cell for row in rows for cell in row.cells} if commas else (), separator)

    @cache
    def spelt(cell: str) -> float:
        return np.nan if is_missing(cell) else float(exact_number(spell(cell)))

    def plain(cell: str) -> float:
        try:
            return float(cell)
        except ValueError:
            return spelt(cell)

    found = []
    for row in rows:
        try:
            found.append(np.fromiter(map(spelt if commas else plain, row.cells), float))
        except ValueError as error:
            advice = f"A map holds only numbers, with no titles or labels. {LABEL_ADVICE}"
            file.refuse(f"{error}. {advice}", row.line)
    return np.concatenate(found)
