"""The settings of a landscape: its maps, and the patches that they give."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, ClassVar, NamedTuple

import numpy as np

from evosim.config.files import InputFile
from evosim.config.kinds import Chance, Choice, File, Number, Text, Whole
from evosim.config.nodes import Node
from evosim.config.schema import REQUIRED, Conflict, Settings, setting
from evosim.config.wording import counted
from evosim.inputs.map_doubts import doubt_about_codes, doubt_about_labels
from evosim.inputs.maps import LABELS, Grid, Map, as_file, is_raster, read_map, without
from evosim.inputs.rows import is_figures

MOST_PATCHES = 10**6
EDGES = ("closed", "wrapped", "open")
_RANGES = {"climate": (-100, 100), "habitat": (0, 1000)}


class MapSettings(Settings):
    short_form: ClassVar[str] = "a list of rows"

    file: Annotated[InputFile, File()] = setting(REQUIRED, "A CSV grid, a workbook or an ESRI ASCII raster")
    scale: Annotated[float, Number(-1e9, 1e9)] = setting(1.0, "Multiplies each value")
    offset: Annotated[float, Number(-1e9, 1e9)] = setting(0.0, "Is then added")
    sheet: Annotated[str, Text()] | None = setting(
        None, "The sheet of a workbook; the first visible one if unset"
    )
    labels: Annotated[str, Choice(LABELS, "place for labels")] | None = setting(
        None,
        "The edges of a grid that hold labels, which are left out. Unset, what looks like labels is an error",
    )
    missing: tuple[Annotated[float, Number(-1e300, 1e300)], ...] | None = setting(
        None, "Codes for no value, such as [-9999]; [] says that there is none"
    )

    @classmethod
    def spelt_out(cls, name: str, node: Node) -> dict[str, object]:
        """Rows become a file, which a results folder keeps like any other."""
        if isinstance(node.value, os.PathLike) or (
            isinstance(node.value, str) and not is_figures(node.value)
        ):
            return {"file": node.value}
        if not node.items or any(
            not row.items or not all(c.is_scalar for c in row.items) for row in node.items
        ):
            raise ValueError("should be a list of rows, as in [[1, 0.5], [0, 1]], or a file")
        rows = [[cell.value for cell in row.items or ()] for row in node.items]
        for number, row in enumerate(rows):
            if len(row) != len(rows[0]):
                raise ValueError(
                    f"row {number} has {counted(len(row), 'value')}, but row 0 has {len(rows[0])}"
                )
        file = as_file(rows, f"{name}.csv")
        # Rows are meant as they stand.
        return {"file": file} | ({"labels": "neither", "missing": []} if any(cls(file=file).doubts()) else {})

    def read(self) -> Map:
        return read_map(self.file, self.sheet, self.labels)

    @property
    def values(self) -> Grid:
        return without(self.read().values, self.missing or ()) * self.scale + self.offset

    def conflicts(self) -> Iterator[Conflict]:
        if self.file.workbook and self.sheet is None and self.file.was_misread:
            yield Conflict(("file", "sheet"), "gave these runs its hidden first sheet; name it in `sheet`")

    def as_values(self) -> list[list[float | None]]:
        """The same map as a config that needs no file."""
        return np.where(np.isnan(self.values), None, self.values).tolist()  # type: ignore[call-overload]

    def doubts(self) -> Iterator[Conflict]:
        found = self.read().values
        labels = self.labels is None and not is_raster(self.file) and doubt_about_labels(found)
        if doubt := labels or (self.missing is None and doubt_about_codes(found)):
            yield Conflict(("file",), f"{self.file.name}: {doubt}")


class Terrain(NamedTuple):
    """[row, column]. Where there is no patch, both are NaN."""

    shift: Grid
    habitat: Grid
    patches: int


class LandscapeSettings(Settings):
    rows: Annotated[int, Whole(1, MOST_PATCHES)] | None = setting(
        None, "By default those of a map, or else 1"
    )
    columns: Annotated[int, Whole(1, MOST_PATCHES)] | None = setting(
        None, "By default those of a map, or else 1"
    )
    gradient: Annotated[float, Number(-100, 100)] = setting(
        0.0,
        "Added to the climate, in equal steps from −gradient in the top row to +gradient in the bottom one",
    )
    climate: MapSettings | None = setting(None, "A map of numbers from −100 to 100 to add to the climate")
    habitat: MapSettings | None = setting(
        None, "A map of factors from 0 to 1000 on the size of a patch. At 0 there is no patch"
    )
    loss: Chance = setting(0.0, "The share of the patches that are destroyed, in a random order")
    synchrony: Chance = setting(1.0, "The correlation of `climate.noise` between any two patches")
    edges: Annotated[str, Choice(EDGES, "kind of edge")] = setting(
        "closed", "A step off the map is spent standing still, comes in opposite, or kills"
    )

    @property
    def maps(self) -> dict[str, MapSettings]:
        return {key: given for key in _RANGES if (given := getattr(self, key))}

    @property
    def terrain(self) -> Terrain:
        """With no patch at all, if the settings conflict."""
        try:
            return _terrain(self.model_copy(update={"loss": 0.0}))
        except ValueError:
            return Terrain(np.zeros((0, 0)), np.zeros((0, 0)), 0)

    @property
    def shape(self) -> tuple[int, ...]:
        shapes = [given.read().values.shape for given in self.maps.values()]
        return shapes[0] if shapes else (self.rows or 1, self.columns or 1)

    def fault_of(self, place: tuple[int, ...]) -> str | None:
        """Why this is not the [row, column] of a patch."""
        if not self.terrain.patches:
            return None
        if len(place) != 2:
            return "should be [row, column]"
        if any(number >= size for number, size in zip(place, self.shape, strict=True)):
            return "is off the map. Allowed: up to [{}, {}]".format(*(size - 1 for size in self.shape))
        return None if self.terrain.habitat[place] > 0 else "is a cell with no patch"

    def conflicts(self) -> Iterator[Conflict]:
        rows, columns = shape = self.shape
        if not (self.maps or self.rows or self.columns):
            yield Conflict(("rows", *_RANGES), "is missing. A landscape needs rows and columns, or a map")
        for key, given in self.maps.items():
            values, (low, high) = given.values, _RANGES[key]
            if values.shape != shape:
                sizes = "has {} rows of {}, but landscape.climate has {} of {}".format(*values.shape, *shape)
                yield Conflict((key, "climate"), sizes)
                return
            if len(wrong := np.argwhere((values < low) | (values > high))):
                row, column = wrong[0]
                advice = f"Allowed: {low} to {high}, after `scale` and `offset`; write NA for no value"
                yield Conflict((key,), f"is {values[row, column]:g} in row {row}, column {column}. {advice}")
        for key, size in zip(("rows", "columns"), shape, strict=True):
            if getattr(self, key) not in (None, size):
                yield Conflict((key, *self.maps), f"is {getattr(self, key)}, but the map has {size}")
        if (count := self.terrain.patches if self.maps else rows * columns) > MOST_PATCHES:
            message = f"gives {count:,} patches. Allowed: {MOST_PATCHES:,}"
            yield Conflict((*self.maps, "rows", "columns"), message)
        elif not count:
            message = "leaves no patch: in every cell the habitat is 0, or a map has no value"
            yield Conflict(tuple(reversed(self.maps)), message)

    def doubts(self) -> Iterator[Conflict]:
        if (
            self.climate
            and self.habitat
            and (own := self.habitat.read()).lies_elsewhere(other := self.climate.read())
        ):
            places = (
                "xllcorner {:.12g}, yllcorner {:.12g} and cellsize {:.12g}".format(
                    *one.origin or (), *one.cell_size or ()
                )
                for one in (own, other)
            )
            message = "has {}, but landscape.climate has {}. Cut both from one grid".format(*places)
            yield Conflict(("habitat", "climate"), message)

    def readings(self) -> Iterator[str]:
        for key, given in self.maps.items():
            read = without(given.read().values, given.missing or ())
            spans = [f"{np.nanmin(grid):g} to {np.nanmax(grid):g}" for grid in (read, given.values)]
            scaled = ", and after `scale` and `offset` ".join(dict.fromkeys(spans))
            gaps = counted(int(np.isnan(read).sum()), "cell")
            yield f"landscape.{key}: {given.file.name}: range {scaled}; {gaps} without a value"
        count, (rows, columns) = self.terrain.patches, self.shape
        yield f"landscape: {count:,} patch{'es' * (count > 1)}, in {counted(rows, 'row')} of {columns:,}"


@lru_cache(maxsize=8)
def _terrain(landscape: LandscapeSettings) -> Terrain:
    rows, columns = shape = landscape.shape
    if not landscape.maps and math.prod(shape) > MOST_PATCHES:
        raise ValueError("too many patches")
    slope = landscape.gradient * (2 * np.arange(rows) - (rows - 1)) / max(1, rows - 1)
    shift = slope[:, None] + (landscape.climate.values if landscape.climate else np.zeros((rows, columns)))
    habitat = landscape.habitat.values if landscape.habitat else np.ones(shape)
    exists = (habitat > 0) & ~np.isnan(shift)
    return Terrain(np.where(exists, shift, np.nan), np.where(exists, habitat, np.nan), int(exists.sum()))
