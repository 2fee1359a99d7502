"""The settings of a landscape: its maps, and the patches that they give."""

import math
import os
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any, ClassVar, NamedTuple

import numpy as np

from evosim.config.files import InputFile
from evosim.config.kinds import Chance, Choice, Name, Number, Whole
from evosim.config.nodes import Node
from evosim.config.schema import REQUIRED, Conflict, Settings, label, memoised, setting, to_plain
from evosim.config.wording import counted
from evosim.inputs.map_doubts import doubt_about_codes, doubt_about_labels
from evosim.inputs.map_files import MapFile, MapPath, is_array
from evosim.inputs.map_times import in_rounds, whole_years
from evosim.inputs.map_windows import Selection, Source, cut
from evosim.inputs.maps import LABELS, Grid, Map, Placement, as_file, is_raster, read_map, without
from evosim.inputs.rows import is_figures

MOST_PATCHES = 10**6
EDGES = ("closed", "wrapped", "open")
Coordinate = Annotated[float, Number(-1e9, 1e9)]


class Crop(Settings):
    west: Coordinate | None = setting(None, "In the map's own coordinates; by default its edge")
    east: Coordinate | None = setting(None, "A longitude below `west` crosses the date line")
    south: Coordinate | None = setting(None, "By default the map's edge")
    north: Coordinate | None = setting(None, "By default the map's edge")

    def conflicts(self) -> Iterator[Conflict]:
        if self.south is not None and self.north is not None and self.south > self.north:
            yield Conflict(("south", "north"), f"is {self.south:g}, which is north of {self.north:g}")


class MapSettings(Settings):
    short_form: ClassVar[str] = "a list of rows"

    file: Annotated[InputFile, MapPath()] = setting(
        REQUIRED,
        "NetCDF, GeoTIFF, an ESRI ASCII raster, a CSV grid or a workbook; in Python also a DataArray",
    )
    variable: Name | None = setting(None, "Which one, if a NetCDF file has several")
    band: Annotated[int, Whole(1, 10**6)] | None = setting(
        None, "Which one, from 1, if a GeoTIFF has several"
    )
    crop: Crop = setting(Crop(), "Keeps the cells whose centres are inside it or on its edge")
    coarsen: Annotated[int, Whole(1, 10**6)] = setting(
        1, "Averages blocks of this many rows and columns. Cells without a value make a patch smaller"
    )
    scale: Annotated[float, Number(-1e9, 1e9)] = setting(1.0, "Multiplies each value")
    offset: Annotated[float, Number(-1e9, 1e9)] = setting(0.0, "Is then added")
    sheet: Name | None = setting(None, "The sheet of a workbook; the first visible one if unset")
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
        is_path = isinstance(node.value, os.PathLike | str) and not is_figures(str(node.value))
        if is_path or is_array(node.value):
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

    def selection(self, onto: Placement | None) -> Selection:
        crop = self.crop.west, self.crop.east, self.crop.south, self.crop.north
        return Selection(self.variable, self.band, crop, self.coarsen, self.missing or (), onto)

    @property
    def is_plain(self) -> bool:
        """Whether it is a grid in text or a workbook, taken whole."""
        return not isinstance(self.file, MapFile) and self.crop == Crop() and self.coarsen == 1

    @memoised
    def read(self, onto: Placement | None = None) -> Map:
        """Before `scale` and `offset`. If it has coordinates, it is averaged `onto` that grid."""
        if isinstance(self.file, MapFile):
            return self.file.extract(self.selection(onto))
        found = read_map(self.file, self.sheet, self.labels)
        if self.is_plain and not (onto and found.placement):
            return replace(found, values=without(found.values, self.missing)) if self.missing else found
        try:
            return cut(Source.of(found), self.selection(onto))
        except ValueError as error:
            self.file.refuse(str(error))

    def conflicts(self) -> Iterator[Conflict]:
        for key in ("sheet", "labels") if isinstance(self.file, MapFile) else ("variable", "band"):
            if getattr(self, key) is not None:
                yield Conflict((key, "file"), f"has no meaning for {self.file.name}")
        if self.file.workbook and self.sheet is None and self.file.was_misread:
            yield Conflict(("file", "sheet"), "gave these runs its hidden first sheet; name it in `sheet`")

    def doubts(self) -> Iterator[Conflict]:
        if isinstance(self.file, MapFile):
            return
        found = read_map(self.file, self.sheet, self.labels).values
        labels = self.labels is None and not is_raster(self.file) and doubt_about_labels(found)
        if doubt := labels or (self.missing is None and doubt_about_codes(found)):
            yield Conflict(("file",), f"{self.file.name}: {doubt}")


class Terrain(NamedTuple):
    """[row, column]. Where there is no patch, both are NaN. A map in time has its first layer here."""

    shift: Grid
    habitat: Grid
    patches: int
    placement: Placement | None = None


class LandscapeSettings(Settings):
    ranges: ClassVar[dict[str, tuple[float, float]]] = {"climate": (-100, 100), "habitat": (0, 1000)}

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
        "closed", "A step off the map is blocked (closed), comes in opposite (wrapped) or kills (open)"
    )

    @property
    def maps(self) -> dict[str, MapSettings]:
        return {key: given for key in self.ranges if (given := getattr(self, key))}

    def _onto(self, key: str) -> Placement | None:
        """The climate's grid, for the habitat. Two whole text rasters of one shape lie cell on cell."""
        if not (key == "habitat" and self.climate and self.habitat):
            return None
        plain = self.climate.is_plain and self.habitat.is_plain
        alike = plain and self.climate.read().shape == self.habitat.read().shape
        return None if alike else self.climate.read().placement

    def read(self, key: str) -> Map:
        return self.maps[key].read(self._onto(key))

    def values(self, key: str) -> Grid:
        """[layer, row, column], after `scale` and `offset`."""
        return self.read(key).layers * self.maps[key].scale + self.maps[key].offset

    @property
    def sizes(self) -> Grid:
        """[row, column]: the habitat. What has no value is no part of a patch, even where cells are averaged.

        Only one map's gaps count, since the sea is often a gap in the climate and a 0 in the habitat.
        """
        habitat = self.values("habitat")[0] if self.habitat else np.ones(self.shape)
        cover = self.read("habitat" if self.habitat else "climate").cover if self.maps else None
        return habitat if cover is None else habitat * cover

    def maps_as_config(self) -> dict[str, Any]:
        """The same maps, with no need of a file."""
        config, rows = {}, {}
        # A text raster becomes rows without coordinates, and so must what was averaged onto it.
        on_text = self._onto("habitat") and not isinstance(self.maps["climate"].file, MapFile)
        for key, given in self.maps.items():
            if isinstance(given.file, MapFile) and not on_text:
                inline = given.file.inline(given.selection(self._onto(key)))
                config[key] = to_plain(given, label, defaults=False) | {"file": inline}
            else:
                rows[key] = self.values(key)[0]
        if "habitat" in rows or (rows and not self.habitat and (self.sizes < 1).any()):
            rows["habitat"] = self.sizes
        # A masked value is listed as None.
        return config | {key: np.ma.masked_invalid(grid).tolist() for key, grid in rows.items()}

    @property
    def located(self) -> Map | None:
        """The map whose coordinates the patches have."""
        return next((found for found in map(self.read, self.maps) if found.placement), None)

    @property
    def placement(self) -> Placement | None:
        return self.located.placement if self.located else None

    @property
    def areas(self) -> Grid | None:
        """[row, column] in km², if the maps' coordinates tell."""
        return self.located.areas if self.located else None

    @property
    def times(self) -> Grid | None:
        """Those of a climate that changes in time."""
        return self.read("climate").times if self.climate else None

    @memoised
    def shifts(self, rounds_per_year: int | None) -> Grid:
        """[round, patch]: what is added to the climate. Without years, each layer is a round."""
        exists = ~np.isnan(self.terrain.shift)
        if self.times is None:
            return self.terrain.shift[exists][None]
        layers = (self.slope + self.values("climate"))[:, exists]
        return in_rounds(layers, self.times, rounds_per_year) if rounds_per_year else layers

    def rounds_covered(self, rounds_per_year: int | None) -> int | None:
        """After round 0. None if the climate's map holds for any number, as the mean of one year does."""
        if (times := self.times) is None:
            return None
        count = len(whole_years(times)) * rounds_per_year if rounds_per_year else len(times) - 1
        return count - 1 if count > 1 else None

    @property
    def slope(self) -> Grid:
        """[row, 1]: the gradient."""
        rows = self.shape[0]
        return (self.gradient * (2 * np.arange(rows) - (rows - 1)) / max(1, rows - 1))[:, None]

    @property
    def terrain(self) -> Terrain:
        """With no patch at all, if the settings conflict."""
        try:
            return _terrain(self.model_copy(update={"loss": 0.0}))
        except ValueError:
            return Terrain(np.zeros((0, 0)), np.zeros((0, 0)), 0)

    @property
    def shape(self) -> tuple[int, ...]:
        shapes = [self.read(key).shape for key in self.maps]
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
            yield Conflict(("rows", *self.ranges), "is missing. A landscape needs rows and columns, or a map")
        for key in self.maps:
            if (found := self.read(key)).shape != shape:
                sizes = "has {} rows of {}, but landscape.climate has {} of {}".format(*found.shape, *shape)
                yield Conflict((key, "climate"), f"{sizes}. To differ, both need coordinates")
                return
            if key == "habitat" and found.times is not None:
                yield Conflict((key,), "has a time axis, and only the climate can change in time")
                return
            yield from self._out_of_range(key)
        for key, size in zip(("rows", "columns"), shape, strict=True):
            if getattr(self, key) not in (None, size):
                yield Conflict((key, *self.maps), f"is {getattr(self, key)}, but the map has {size}")
        if (count := self.terrain.patches if self.maps else rows * columns) > MOST_PATCHES:
            message = f"gives {count:,} patches. Allowed: {MOST_PATCHES:,}"
            yield Conflict((*self.maps, "rows", "columns"), message)
        elif not count:
            message = "leaves no patch: in every cell the habitat is 0, or a map has no value"
            yield Conflict(tuple(reversed(self.maps)), message)

    def _out_of_range(self, key: str) -> Iterator[Conflict]:
        given, values, (low, high) = self.maps[key], self.values(key), self.ranges[key]
        advice = f"Allowed: {low} to {high}, after `scale` and `offset`; " + (
            "tenths need `scale: 0.1`, and a code for no value goes in `missing`"
            if isinstance(given.file, MapFile)
            else "write NA for no value"
        )
        extremes = self.read(key).extremes
        for one in () if extremes is None else extremes * given.scale + given.offset:
            if not low <= one <= high and one not in values:
                yield Conflict((key,), f"is {one:g} in a cell that is averaged with others. {advice}")
                return
        for layer, row, column in np.argwhere((values < low) | (values > high))[:1]:
            yield Conflict(
                (key,), f"is {values[layer, row, column]:g} in row {row}, column {column}. {advice}"
            )

    def doubts(self) -> Iterator[Conflict]:
        for key, given in self.maps.items():
            extremes = self.read(key).extremes if isinstance(given.file, MapFile) else None
            if given.missing is None and extremes is not None and (doubt := doubt_about_codes(extremes)):
                yield Conflict((f"{key}.file",), f"{given.file.name}: {doubt}")
        places = [place for key in reversed(self.maps) if (place := self.read(key).placement)]
        if len(places) == 2 and places[0].differs_from(places[1]):
            header = "xllcorner {:.12g}, yllcorner {:.12g} and cellsize {:.12g}"
            own, other = (header.format(*place.bounds[:2], place.width) for place in places)
            message = f"has {own}, but landscape.climate has {other}. Cut both from one grid"
            yield Conflict(("habitat", "climate"), message)

    def cautions(self) -> Iterator[str]:
        if self.times is not None:
            gaps = np.isnan(self.read("climate").layers)
            if count := int((gaps.any(axis=0) & ~gaps.all(axis=0)).sum()):
                yield f"landscape.climate lacks some times in {counted(count, 'cell')}, which get no patch"

    def readings(self) -> Iterator[str]:
        for key, given in self.maps.items():
            found = self.read(key)
            spans = [
                f"{np.nanmin(grid):g} to {np.nanmax(grid):g}" for grid in (found.values, self.values(key))
            ]
            scaled = ", and after `scale` and `offset` ".join(dict.fromkeys(spans))
            gaps = counted(int(np.isnan(found.layers).any(axis=0).sum()), "cell")
            if not given.is_plain:
                yield f"landscape.{key}: {given.file.name}: {found.account}"
            yield f"landscape.{key}: {given.file.name}: range {scaled}; {gaps} without a value"
        count, (rows, columns) = self.terrain.patches, self.shape
        yield f"landscape: {count:,} patch{'es' * (count > 1)}, in {counted(rows, 'row')} of {columns:,}"


@lru_cache(maxsize=8)
def _terrain(landscape: LandscapeSettings) -> Terrain:
    shape = landscape.shape
    if not landscape.maps and math.prod(shape) > MOST_PATCHES:
        raise ValueError("too many patches")
    layers = landscape.values("climate") if landscape.climate else np.zeros((1, *shape))
    habitat = landscape.sizes
    shift, exists = landscape.slope + layers[0], (habitat > 0) & ~np.isnan(layers).any(axis=0)
    shift, habitat = (np.where(exists, grid, np.nan) for grid in (shift, habitat))
    return Terrain(shift, habitat, int(exists.sum()), landscape.placement)
