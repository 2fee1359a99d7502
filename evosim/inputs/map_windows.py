"""Cutting a map out of a source of any size and order, of which only that window is read.

Turning, cropping, coarsening and moving to another grid are one operation: each new cell is the mean of the
source's cells, weighted by how much of them it covers.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evosim.inputs.maps import Grid, Map, Placement, without
from evosim.inputs.rows import extremes

MOST_CELLS, MOST_VALUES = 10**6, 2 * 10**7
_READ_AT_ONCE, _WARPED_AT_ONCE = 10**6, 4 * 10**6
#: In km, of the sphere with the Earth's area.
_RADIUS = 6371.0072
#: A share of a cell that can only be rounding in the coordinates.
_SLIVER = 1e-3


class Selection(NamedTuple):
    """What to take from a source."""

    variable: str | None = None
    band: int | None = None
    #: West, east, south and north.
    crop: tuple[float | None, ...] = (None,) * 4
    coarsen: int = 1
    missing: tuple[float, ...] = ()
    #: A grid to average it onto, if the source has coordinates. It takes the place of `coarsen`.
    onto: Placement | None = None


@dataclass(frozen=True)
class Source:
    """A map's header, and a way to read its values. All is in the file's own order."""

    shape: tuple[int, ...]
    #: Gives [layer, row, column] for a slice of each.
    read: Callable[[slice, slice, slice], Grid]
    #: The centres of the rows and of the columns, and a cell's width and height if the file states them.
    centres: tuple[Grid, ...] | None = None
    cell_size: tuple[float, ...] = (0.0, 0.0)
    #: These four are as for a `Placement` and a `Map`.
    crs: str = ""
    geographic: bool = False
    times: Grid | None = None
    subject: str = ""
    #: The layers from first to last.
    order: Any = ...
    #: These two turn the values into °C.
    scale: float = 1.0
    offset: float = 0.0
    #: The km in a unit of x and y, if that is known.
    unit: float | None = None

    @classmethod
    def of(cls, held: Map) -> Self:
        place, layers = held.placement, held.layers
        source = cls(layers.shape, lambda *window: layers[window], times=held.times, subject=held.subject)
        if not place:
            return source
        centres, size = tuple(place.centres.values()), (place.width, place.height)
        unit = None if held.areas is None else math.sqrt(held.areas[0, 0] / math.prod(size))
        return replace(
            source, centres=centres, cell_size=size, crs=place.crs, geographic=place.geographic, unit=unit
        )


class _Axis(NamedTuple):
    """The rows or columns that are taken, in their new order. Rows count southwards, as −y."""

    cells: NDArray[np.intp]
    start: float
    step: float

    @property
    def edges(self) -> Grid:
        return self.start + self.step * np.arange(len(self.cells) + 1)


def cut(source: Source, selection: Selection) -> Map:
    """Raises ValueError, with a message to follow the file's name."""
    (rows, columns), factor = _cropped(source, selection.crop), selection.coarsen
    if selection.onto and source.centres:
        return _moved(source, rows, columns, selection.onto, selection.missing)
    shape = math.ceil(len(rows.cells) / factor), math.ceil(len(columns.cells) / factor)
    size = columns.step * factor, rows.step * factor
    last = ((len(axis.cells) % factor or factor) / factor for axis in (rows, columns))
    place = Placement(columns.start, -rows.start, *size, *shape, source.crs, source.geographic, *last)
    _check_size(source, place)
    found = _averaged(source, rows, columns, place, selection.missing)
    empty: Any = np.isnan(found.layers).all(axis=(1, 2))
    if source.times is not None and empty.any() and not empty.all():
        raise ValueError(f"has a gap in time: a layer in {int(source.times[empty.argmax()])} has no values")
    return replace(found, placement=place, areas=_areas(source, *place.edges)) if source.centres else found


def overlaps(old: Grid, new: Grid) -> Any:
    """Sparse [new, old]: the length that two intervals share, given the rising edges of both kinds."""
    from scipy.sparse import coo_array

    edges = np.union1d(old, new)
    edges = edges[(max(old[0], new[0]) <= edges) & (edges <= min(old[-1], new[-1]))]
    real = np.diff(edges) > _SLIVER * min(np.diff(old).min(), np.diff(new).min())
    cells = tuple(np.searchsorted(own, edges[:-1][real], "right") - 1 for own in (new, old))
    return coo_array((np.diff(edges)[real], cells), (len(new) - 1, len(old) - 1))


def _cropped(source: Source, crop: tuple[float | None, ...]) -> tuple[_Axis, _Axis]:
    west, east, south, north = crop
    if not source.centres and crop != (None,) * 4:
        raise ValueError("has no coordinates, so it can't take a `crop`")
    _, height, width = source.shape
    y, x = source.centres or (-np.arange(height, dtype=float), np.arange(width, dtype=float))
    if source.geographic:
        x = np.unwrap(x, period=360)
        west, east = _longitudes(x, west, east)
    rows = _axis(-y, source.cell_size[1], north and -north, south and -south)
    columns = _axis(x, source.cell_size[0], west, east, circular=source.geographic)
    if not (rows and columns):
        span = f"{x.min():.8g} to {x.max():.8g} from west to east, and {y.min():.8g} to {y.max():.8g}"
        raise ValueError(
            f"has no cell inside `crop`. In its own coordinates it spans {span} from south to north"
        )
    return rows, columns


def _longitudes(x: Grid, west: float | None, east: float | None) -> tuple[Any, Any]:
    """A crop's sides, counted eastwards. If one is missing, a global map ends at the date line."""
    if west is not None and east is not None:
        return west, east if east >= west + 360 else west + (east - west) % 360
    if (side := east if west is None else west) is None:
        return None, None
    is_global = np.ptp(x) + abs(np.diff(x)).max(initial=0) > 359
    low, high = (-180, 180) if is_global else (x.min(), x.max())
    side -= 360 * round((side - (low + high) / 2) / 360)
    return (low, side) if west is None else (side, high)


def _axis(centres: Grid, step: float, low: Any, high: Any, circular: bool = False) -> _Axis | None:
    step = step or (float(np.median(np.diff(np.unique(centres)))) if np.ptp(centres) else 1.0)
    low, high = centres.min() if low is None else low, centres.max() if high is None else high
    leeway = _SLIVER * step
    if circular:
        centres = centres - 360 * np.floor((centres - low + leeway) / 360)
    inside = np.flatnonzero((low - leeway <= centres) & (centres <= high + leeway))
    # Some global maps repeat their first column at the end.
    cells = inside[np.unique(np.round(centres[inside] / leeway), return_index=True)[1]]
    if not len(cells):
        return None
    first, step = centres[cells[0]], np.ptp(centres[cells]) / max(1, len(cells) - 1) or step
    if abs(centres[cells] - first - step * np.arange(len(cells))).max() > step / 10:
        raise ValueError(
            "has unevenly spaced cells. `crop` it to an even part, or regrid it, as with cdo remapbil"
        )
    return _Axis(cells, float(((first + 180) % 360 - 180 if circular else first) - step / 2), float(step))


def _check_size(source: Source, place: Placement) -> None:
    layers, cells = source.shape[0], place.rows * place.columns
    if cells > MOST_CELLS or layers * cells > MOST_VALUES:
        size = f"{place.rows:,} rows of {place.columns:,} cells{f' in {layers:,} layers' * (layers > 1)}"
        allowed = f"Allowed: {MOST_CELLS:,} cells, and {MOST_VALUES:,} values in all"
        raise ValueError(f"gives {size}. {allowed}. Take a part with `crop`, or join cells with `coarsen`")


def _averaged(
    source: Source, rows: _Axis, columns: _Axis, place: Placement, missing: tuple[float, ...]
) -> Map:
    """The mean of the source's values under each cell of the `place`."""
    y, x = place.edges
    down = _weights(rows, source.shape[1], -y)
    turns = (-360, 0, 360) if place.geographic else (0,)
    across: Any = sum(_weights(columns, source.shape[2], x + turn) for turn in turns)
    ends = np.zeros(0)
    sums, weights = np.zeros((2, source.shape[0], place.rows, place.columns))
    for own_columns in _stretches(across, _READ_AT_ONCE):
        width = own_columns.stop - own_columns.start
        strips = list(_stretches(down, _READ_AT_ONCE // width))
        depth = _READ_AT_ONCE // width // max((strip.stop - strip.start for strip in strips), default=1)
        for own_rows, first in product(strips, range(0, source.shape[0], depth)):
            layers = slice(first, first + depth)
            block = without(np.asarray(source.read(layers, own_rows, own_columns), float), missing)
            known = ~np.isnan(block)
            ends = np.append(ends, extremes(block))
            for total, part in ((sums, np.where(known, block, 0)), (weights, known)):
                total[layers] += _along(_along(part, across[:, own_columns], 2), down[:, own_rows], 1)
    with np.errstate(invalid="ignore"):
        sums /= weights
    values, ends = (one * source.scale + source.offset for one in (sums[source.order], ends))
    cover = weights.min(axis=0) / np.outer(_lengths(rows, -y), _lengths(columns, x))
    values = values[0] if source.times is None else values
    return Map(values, times=source.times, subject=source.subject, cover=_whole(cover), extremes=ends)


def _whole(cover: Grid) -> Grid:
    """A cell that lacks only slivers is whole."""
    return np.where(cover > 1 - 2 * _SLIVER, 1, cover)


def _lengths(axis: _Axis, edges: Grid) -> Grid:
    """What each new cell's `_weights` add up to if the source covers it."""
    return np.diff(edges) / min(axis.step, edges[1] - edges[0])


def _weights(axis: _Axis, size: int, edges: Grid) -> Any:
    """Sparse [new cell, cell of the file]. A whole cell counts exactly 1, so that it keeps its digits."""
    from scipy.sparse import csc_array

    shared = overlaps(axis.edges, edges)
    shares = np.round(shared.data / min(axis.step, edges[1] - edges[0]), 6)
    return csc_array((shares, (shared.row, axis.cells[shared.col])), (len(edges) - 1, size))


def _stretches(weights: Any, longest: int) -> Iterator[slice]:
    """The file's rows or columns that are needed. Across the date line they are in two places."""
    needed = np.flatnonzero(weights.sum(axis=0))
    for run in np.split(needed, np.flatnonzero(np.diff(needed) > 1) + 1):
        yield from (slice(start, min(start + longest, int(run[-1]) + 1)) for start in run[::longest].tolist())


def _along(values: Any, weights: Any, axis: int) -> Grid:
    front = np.moveaxis(values, axis, 0)
    return np.moveaxis((weights @ front.reshape(len(front), -1)).reshape(-1, *front.shape[1:]), 0, axis)


def _moved(source: Source, rows: _Axis, columns: _Axis, onto: Placement, missing: tuple[float, ...]) -> Map:
    """A map that doesn't say which reference system it is in is taken to be in the other's."""
    if source.times is not None:
        raise ValueError("has a time axis, and only the climate can change in time")
    if source.crs and onto.crs and source.crs != onto.crs and not (source.geographic and onto.geographic):
        found = _warped(source, rows, columns, onto, missing)
    else:
        place = onto._replace(geographic=source.geographic or onto.geographic)
        found = _averaged(source, rows, columns, place, missing)
    if np.isnan(found.values).all():
        raise ValueError("has no value where landscape.climate lies. Check both maps' coordinates")
    subject = f"{source.subject or 'values'}, averaged onto the climate's grid"
    return replace(found, placement=onto, subject=subject)


def _warped(source: Source, rows: _Axis, columns: _Axis, onto: Placement, missing: tuple[float, ...]) -> Map:
    """By way of the source's own cells round that grid, or blocks of them if there are too many."""
    from rasterio import MemoryFile
    from rasterio.transform import from_bounds
    from rasterio.vrt import WarpedVRT
    from rasterio.warp import Resampling

    west, south, east, north = _window(source, rows, columns, onto)
    west -= (west - columns.start) % columns.step
    north += (-north - rows.start) % rows.step
    shape = np.array([(north - south) / rows.step, (east - west + 360 * (east < west)) / columns.step])
    factor = 1 + int(math.sqrt(shape.prod() / _WARPED_AT_ONCE))
    down, across = (1 + int(count / factor) for count in shape)
    size = columns.step * factor, rows.step * factor
    near = Placement(west, north, *size, down, across, source.crs, source.geographic)
    # GDAL takes a cell for the box between two of its corners, which is near enough only for small parts.
    parts = min(8, math.isqrt(_WARPED_AT_ONCE // (onto.rows * onto.columns)) or 1)
    found = _averaged(source, rows, columns, near, missing)
    assert found.cover is not None

    def warped(y: Grid, x: Grid) -> Grid:
        """The sums and the cover between these edges, which are evenly spaced."""
        height, width = (len(y) - 1) * parts, (len(x) - 1) * parts
        fine = from_bounds(x[0], y[-1], x[-1], y[0], width, height)
        grid = {"crs": onto.crs, "transform": fine, "width": width, "height": height}
        # Unlike `reproject`, this can be told not to interpolate the projection.
        with WarpedVRT(
            file, **grid, resampling=Resampling.average, tolerance=1e-9, SAMPLE_GRID="YES"
        ) as view:
            return np.asarray(view.read().reshape(2, len(y) - 1, parts, -1, parts).mean(axis=(2, 4)))

    # The last row and column may be narrower than the others.
    ys, xs = ([part for part in (edges[:-1], edges[-2:]) if len(part) > 1] for edges in onto.edges)
    with (
        MemoryFile() as memory,
        memory.open("GTiff", across, down, 2, near.crs, near.transform, float) as file,
    ):
        file.write(np.array([np.nan_to_num(found.values) * found.cover, found.cover]))
        sums, cover = np.block([[warped(y, x) for x in xs] for y in ys])
    with np.errstate(invalid="ignore"):
        return replace(found, values=sums / cover, cover=_whole(cover))


def _window(source: Source, rows: _Axis, columns: _Axis, onto: Placement) -> tuple[float, ...]:
    """The bounds of that grid, in the source's coordinates."""
    from rasterio.warp import transform_bounds

    if source.geographic:
        return transform_bounds(onto.crs, source.crs, *onto.bounds)  # type: ignore[no-any-return]
    # In a regional projection the outline of a global map doesn't enclose it, but those of strips do.
    west, south, east, north = onto.bounds
    strips = pairwise(np.linspace(west, east, 13))
    boxes = np.array([transform_bounds(onto.crs, source.crs, a, south, b, north) for a, b in strips])
    # GDAL averages only what it is given, so a cell's worth of the nothing round the source stays in.
    rim = max(onto.width, onto.height) * (1000 * math.radians(_RADIUS) if onto.geographic else 1)
    x = boxes[:, ::2].clip(columns.start - rim, columns.edges[-1] + rim)
    y = boxes[:, 1::2].clip(-rows.edges[-1] - rim, -rows.start + rim)
    return x.min(), y.min(), x.max(), y.max()


def _areas(source: Source, y: Grid, x: Grid) -> Grid | None:
    """In km², between these edges."""
    if source.geographic:
        return _RADIUS**2 * np.outer(-np.diff(np.sin(np.radians(y.clip(-90, 90)))), np.radians(np.diff(x)))
    if not source.crs:
        return np.outer(-np.diff(y), np.diff(x)) * source.unit**2 if source.unit else None
    from rasterio._err import CPLE_BaseError
    from rasterio.warp import transform

    # A projection may stretch areas, so the corners are put back on the Earth, in metres from its centre.
    xs, ys = (corners.ravel() for corners in np.meshgrid(x, y))
    points = np.array(np.nan)
    with suppress(CPLE_BaseError):
        points = np.transpose(transform(source.crs, "EPSG:4978", xs, ys, 0 * xs)).reshape(len(y), len(x), 3)
    if not np.isfinite(points).all():
        raise ValueError("has cells beyond the edge of the Earth, which have no area. `crop` it")
    diagonals = points[1:, 1:] - points[:-1, :-1], points[1:, :-1] - points[:-1, 1:]
    return np.linalg.norm(np.cross(*diagonals), axis=2) / 2e6
