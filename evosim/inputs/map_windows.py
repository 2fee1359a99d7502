"""Cutting a map out of a source of any size and order, of which only that window is read.

Turning, cropping, coarsening and moving to another grid are one operation: each new cell is the mean of the
source's cells, weighted by how much of them it covers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evosim.inputs.maps import Grid, Map, Placement, without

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
    #: The rest is as for a `Map`.
    crs: str = ""
    geographic: bool = False
    times: Grid | None = None
    subject: str = ""
    #: The layers from first to last.
    order: Any = ...
    #: Added to the values, as to kelvin.
    offset: float = 0.0
    #: The km in a unit of x and y, if that is known.
    unit: float | None = None

    @classmethod
    def of(cls, held: Map) -> Source:
        place, layers = held.placement, held.layers
        centres = place and tuple(place.centres.values())
        about = (held.cell_size or (1, 1), held.crs, held.geographic, held.times, held.subject)
        unit = None if held.areas is None else math.sqrt(held.areas[0, 0] / math.prod(about[0]))
        return cls(layers.shape, lambda *window: layers[window], centres, *about, unit=unit)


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
    place = Placement(columns.start, -rows.start, *size, *shape, source.crs, source.geographic)
    _check_size(source, place)
    values = _averaged(source, rows, columns, place, selection.missing)
    empty: Any = np.isnan(values).all(axis=(1, 2))
    if source.times is not None and empty.any() and not empty.all():
        raise ValueError(f"has a gap in time: a layer in {int(source.times[empty.argmax()])} has no values")
    found = Map(values[0] if source.times is None else values, times=source.times, subject=source.subject)
    if not source.centres:
        return found
    # A partial block has the area of the cells that are in it.
    y, x = (np.append(axis.edges[:-1:factor], axis.edges[-1]) for axis in (rows, columns))
    return replace(_placed(found, place), areas=_areas(source, x, -y))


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
    y, x = source.centres or (
        -np.arange(source.shape[1], dtype=float),
        np.arange(source.shape[2], dtype=float),
    )
    x = np.unwrap(x, period=360) if source.geographic else x
    rows = _axis(-y, source.cell_size[1], north and -north, south and -south)
    columns = _axis(x, source.cell_size[0], west, east, circular=source.geographic)
    if not (rows and columns):
        span = f"{x.min():.8g} to {x.max():.8g} from west to east, and {y.min():.8g} to {y.max():.8g}"
        raise ValueError(
            f"has no cell inside `crop`. In its own coordinates it spans {span} from south to north"
        )
    return rows, columns


def _axis(centres: Grid, step: float, low: Any, high: Any, circular: bool = False) -> _Axis | None:
    step = step or (float(np.median(np.diff(np.unique(centres)))) if np.ptp(centres) else 1.0)
    low, high = centres.min() if low is None else low, centres.max() if high is None else high
    leeway = _SLIVER * step
    if circular:
        centres = centres - 360 * np.floor((centres - low + leeway) / 360)
        high = high if high >= low + 360 else low + (high - low) % 360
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
) -> Grid:
    """[layer, row, column]: the mean of the source's values under each cell of the `place`."""
    down = _weights(rows, source.shape[1], -place.north + place.height * np.arange(place.rows + 1))
    edges = place.west + place.width * np.arange(place.columns + 1)
    turns = (-360, 0, 360) if place.geographic else (0,)
    across: Any = sum(_weights(columns, source.shape[2], edges + turn) for turn in turns)
    sums, weights = np.zeros((2, source.shape[0], place.rows, place.columns))
    for own_columns in _stretches(across, _READ_AT_ONCE):
        width = own_columns.stop - own_columns.start
        strips = list(_stretches(down, _READ_AT_ONCE // width))
        depth = _READ_AT_ONCE // width // max((strip.stop - strip.start for strip in strips), default=1)
        for own_rows, first in product(strips, range(0, source.shape[0], depth)):
            layers = slice(first, first + depth)
            block = without(np.asarray(source.read(layers, own_rows, own_columns), float), missing)
            known = ~np.isnan(block)
            for total, part in ((sums, np.where(known, block, 0)), (weights, known)):
                total[layers] += _along(_along(part, across[:, own_columns], 2), down[:, own_rows], 1)
    with np.errstate(invalid="ignore"):
        sums /= weights
    return (sums + source.offset)[source.order]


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
        values = _warped(source, rows, columns, onto, missing)
    else:
        place = onto._replace(geographic=source.geographic or onto.geographic)
        values = _averaged(source, rows, columns, place, missing)[0]
    if np.isnan(values).all():
        raise ValueError("has no value where landscape.climate lies. Check both maps' coordinates")
    return _placed(
        Map(values, subject=f"{source.subject or 'values'}, averaged onto the climate's grid"), onto
    )


def _warped(source: Source, rows: _Axis, columns: _Axis, onto: Placement, missing: tuple[float, ...]) -> Grid:
    """By way of the source's own cells round that grid, or blocks of them if there are too many."""
    from rasterio.warp import Resampling, reproject, transform_bounds

    west, south, east, north = transform_bounds(onto.crs, source.crs, *onto.bounds)
    west -= (west - columns.start) % columns.step
    north += (-north - rows.start) % rows.step
    shape = np.array([(north - south) / rows.step, (east - west + 360 * (east < west)) / columns.step])
    factor = math.ceil(math.sqrt(shape.prod() / _WARPED_AT_ONCE))
    size, counts = (columns.step * factor, rows.step * factor), np.ceil(shape / factor).astype(int).tolist()
    near = Placement(west, north, *size, counts[0], counts[1], source.crs, source.geographic)
    values = np.full((onto.rows, onto.columns), np.nan)
    reproject(
        _averaged(source, rows, columns, near, missing)[0],
        values,
        **{"src_transform": near.transform, "src_crs": near.crs, "src_nodata": np.nan},
        **{"dst_transform": onto.transform, "dst_crs": onto.crs, "dst_nodata": np.nan},
        resampling=Resampling.average,
    )
    return values


def _placed(found: Map, place: Placement) -> Map:
    size = place.width, place.height
    return replace(found, origin=place.bounds[:2], cell_size=size, crs=place.crs, geographic=place.geographic)


def _areas(source: Source, x: Grid, y: Grid) -> Grid | None:
    """In km², between these edges."""
    if source.geographic:
        return _RADIUS**2 * np.outer(-np.diff(np.sin(np.radians(y.clip(-90, 90)))), np.radians(np.diff(x)))
    if not source.crs:
        return np.outer(-np.diff(y), np.diff(x)) * source.unit**2 if source.unit else None
    from rasterio.warp import transform

    # A projection may stretch areas, so the corners are put back on the Earth, in metres from its centre.
    xs, ys = (corners.ravel() for corners in np.meshgrid(x, y))
    points = np.transpose(transform(source.crs, "EPSG:4978", xs, ys, 0 * xs)).reshape(len(y), len(x), 3)
    diagonals = points[1:, 1:] - points[:-1, :-1], points[1:, :-1] - points[:-1, 1:]
    return np.linalg.norm(np.cross(*diagonals), axis=2) / 2e6
