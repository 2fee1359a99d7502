"""The numbers that a figure plots, read from the figure itself, so that they can't differ from it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from matplotlib.collections import FillBetweenPolyCollection, LineCollection, PathCollection, QuadMesh
from matplotlib.colors import to_hex
from matplotlib.image import AxesImage
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import FixedLocator

_TEXTS = ("panel", "x_axis", "y_axis", "series", "mark", "x_name", "y_name")
COLUMNS = (*_TEXTS[:5], "number", "x", "y", "x_low", "x_high", "y_low", "y_high", "value", *_TEXTS[5:])

Mark = tuple[str, dict[str, Any]]


def numbers_of(figure: Any) -> pa.Table:
    """A row for each point of each mark. `number` tells a panel's marks apart."""
    legends = [*figure.legends, *filter(None, (ax.get_legend() for ax in figure.axes))]
    key = [
        (_look(handle), _flat(text.get_text()))
        for legend in legends
        for handle, text in zip(legend.legend_handles, legend.texts, strict=True)
    ]
    panels, parts = [ax for ax in figure.axes if ax.get_label() != "<colorbar>"], []
    for ax in panels:
        labels = {
            "panel": _inherited(ax, panels, lambda one: one.get_title("left") or one.get_title(), "colspan"),
            "x_axis": _inherited(ax, panels[::-1], lambda one: one.get_xlabel(), "colspan")
            or figure.get_supxlabel(),
            "y_axis": _inherited(ax, panels, lambda one: one.get_ylabel(), "rowspan")
            or figure.get_supylabel(),
        }
        artists = [*ax.lines, *ax.collections, *ax.patches, *ax.images]
        marks = [
            (artist, mark) for artist in artists if _role(artist) != "ornament" for mark in _marks(artist, ax)
        ]
        for number, (artist, (kind, values)) in enumerate(marks, 1):
            columns: dict[str, Any] = {
                name: np.ravel(np.ma.filled(np.ma.asarray(column, float), np.nan))
                for name, column in values.items()
            }
            count = len(next(iter(columns.values())))
            fixed = labels | {"series": _series(artist, key), "mark": _role(artist) or kind, "number": number}
            part = {name: pa.repeat(value, count) for name, value in fixed.items()}
            part |= {name: pa.array(column, from_pandas=True) for name, column in columns.items()}
            parts.append(pa.table(part | dict(_names(ax, columns))))
    table = (
        pa.concat_tables(parts, promote_options="default")
        if parts
        else pa.table({"panel": pa.array([], pa.string())})
    )
    return table.select([name for name in COLUMNS if name in table.schema.names])


def _marks(artist: Any, ax: Any) -> Iterator[Mark]:
    """Guides that span a panel, such as a line at 0, hold no data."""
    if isinstance(artist, Line2D):
        if artist.get_transform() == ax.transData:
            x, y = np.reshape(artist.get_xydata(), (-1, 2)).T
            yield "points" if artist.get_linestyle() == "None" else "line", {"x": x, "y": y}
    elif isinstance(artist, FillBetweenPolyCollection):
        for path in artist.get_paths() if artist.get_transform() == ax.transData else ():
            # One edge there and the other back, with a corner before each and one to close.
            there, back = np.split(np.asarray(path.vertices)[:-1], 2)
            edges = there[1:, 1], back[:0:-1, 1]
            yield "band", {"x": there[1:, 0], "y_low": np.minimum(*edges), "y_high": np.maximum(*edges)}
    elif isinstance(artist, LineCollection):
        ends = np.reshape([line for line in artist.get_segments() if len(line) == 2], (-1, 2, 2))
        along, across = ("x", "y") if (ends[:, 0, 1] == ends[:, 1, 1]).all() else ("y", "x")
        if artist.get_transform() == ax.transData:
            low, high = np.sort(ends[:, :, "xy".index(along)]).T
            yield (
                "interval",
                {across: ends[:, 0, "xy".index(across)], f"{along}_low": low, f"{along}_high": high},
            )
    elif isinstance(artist, PathCollection):
        x, y = np.hsplit(np.ma.asarray(artist.get_offsets()), 2)
        yield "points", {"x": x, "y": y}
    elif isinstance(artist, Rectangle):
        if artist.get_data_transform() == ax.transData:
            box = artist.get_bbox()
            yield "bar", {"x_low": box.xmin, "x_high": box.xmax, "y_low": box.ymin, "y_high": box.ymax}
    elif isinstance(artist, QuadMesh):
        corners: Any = np.asarray(artist.get_coordinates())
        x, y = np.moveaxis((corners[1:, 1:] + corners[:-1, :-1]) / 2, 2, 0)
        yield "cell", {"x": x, "y": y, "value": artist.get_array()}
    elif isinstance(artist, AxesImage) and np.ndim(artist.get_array()) == 2:  # type: ignore[arg-type]
        cells: Any = artist.get_array()
        y, x = np.indices(cells.shape)
        yield "cell", {"x": x, "y": y, "value": cells}


def _names(ax: Any, columns: dict[str, Any]) -> Iterator[tuple[str, pa.Array]]:
    """Where an axis has names in place of numbers, that of each point's row or column."""
    for letter, axis in (("x", ax.xaxis), ("y", ax.yaxis)):
        if isinstance(axis.get_major_locator(), FixedLocator) and len(ticks := axis.get_majorticklocs()):
            names = dict(zip(ticks, map(_flat, axis.get_major_formatter().format_ticks(ticks)), strict=True))
            ends = [columns[name] for name in (letter, f"{letter}_low", f"{letter}_high") if name in columns]
            if set(np.diff(ticks)) <= {1}:
                yield (
                    f"{letter}_name",
                    pa.array([names.get(at) for at in np.ravel(np.mean(ends, axis=0)).round()], pa.string()),
                )


def _inherited(ax: Any, panels: list[Any], read: Any, shared: str) -> str:
    """A label that a grid of panels writes once for a whole row or column: that of the nearest before it."""
    place = ax.get_subplotspec()
    for other in panels[panels.index(ax) :: -1]:
        theirs = other.get_subplotspec()
        in_line = place and theirs and getattr(place, shared) == getattr(theirs, shared)
        if (other is ax or in_line) and read(other):
            return _flat(read(other))
    return ""


def _look(artist: Any) -> tuple[str, str]:
    if isinstance(artist, Line2D):
        return to_hex(artist.get_color()), str(artist.get_linestyle())
    colours = (
        artist.get_color()
        if isinstance(artist, LineCollection)
        else getattr(artist, "get_facecolor", tuple)()
    )
    distinct = np.unique(np.reshape(colours, (-1, 4)), axis=0)
    return to_hex(distinct[0]) if len(distinct) == 1 else "", ""


def _series(artist: Any, key: list[tuple[tuple[str, str], str]]) -> str:
    """Its own label, or else its entry in the key, by colour and then by dash."""
    if artist.get_label() and not artist.get_label().startswith("_"):
        return _flat(artist.get_label())
    colour, dash = _look(artist)
    alike = [(look[1] != dash, name) for look, name in key if look[0] == colour]
    return min(alike, key=lambda entry: entry[0])[1] if alike else ""


def _role(artist: Any) -> str:
    """A label such as `_sample run` says what a mark is, and keeps it out of keys."""
    label = artist.get_label() or ""
    return label[1:] if label.startswith("_") and not label.startswith(("_child", "_nolegend")) else ""


def _flat(text: str) -> str:
    return " ".join(text.split())
