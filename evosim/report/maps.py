"""Maps of a tidy frame, still or in motion, for any model.

The frame has a row for every cell of an even grid: its two coordinates, a value, and `patch`, which is one of
`INTACT`, `EMPTY`, `LOST` and `NO_PATCH`.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage
from matplotlib.patches import Patch

from evosim.report.animation import Animation, animate
from evosim.report.charts import By, Chart
from evosim.report.colours import GREY, SEQUENTIAL
from evosim.report.style import WIDTH, Panel, colour_bar, new_figure, off_screen, plain_ticks

INTACT, EMPTY, LOST, NO_PATCH = STATES = ("intact", "empty", "lost", "none")
_KEY = {EMPTY: ("Empty patch", "#F8D5CC"), LOST: ("Lost patch", "#999999"), NO_PATCH: ("No patch", "white")}
#: A map longer than this many times its width is stretched across.
_LONGEST = 4


@dataclass(frozen=True)
class Layer:
    """The column that colours a map, from `low` to `high`, and those that place its cells."""

    value: str
    label: str
    low: float
    high: float
    colours: str = SEQUENTIAL
    x: str = "column"
    #: A `row` counts downwards, and any other, such as a latitude, upwards.
    y: str = "row"


def map_chart(frame: pd.DataFrame, ax: Axes | None, panels: By, layer: Layer, series: int = 1) -> Axes:
    """A map in each panel, on one colour scale. Each `series` of that many panels keeps to one row."""
    chart = _chart(frame, ax, panels, layer, series, tallest=2.4)
    explain(chart, draw_maps(chart, layer)[0][0], layer)
    return chart.finish()


def animated_maps(frame: pd.DataFrame, panels: By, layer: Layer, time: str = "round") -> Animation:
    """The same, with a frame for each value of the column `time`."""
    moments = frame.groupby(time).indices
    with off_screen():
        chart = _chart(frame, None, panels, layer, 1, tallest=3.2)
        images = draw_maps(chart.where(**{time: min(moments)}), layer)
        explain(chart, images[0][0], layer)
        chart.first.figure.legend(chart.key.values(), chart.key, loc="outside lower right", ncols=3)

        def show(step: int) -> None:
            for pair, rows in zip(
                images, panels.split(frame.iloc[list(moments.values())[step]]), strict=True
            ):
                for image, cells in zip(pair, _cells(rows, layer), strict=True):
                    image.set_data(cells)

        labels = [f"{time.capitalize()} {moment:,}" for moment in moments]
        # The borders too, which the images would cover.
        borders = [spine for facet in chart for spine in facet.ax.spines.values()]
        return animate(chart.first.figure, [*chain(*images), *borders], show, labels)


def draw_maps(chart: Chart, layer: Layer) -> list[tuple[AxesImage, AxesImage]]:
    """For each panel, the image of its values and that of its patches' states, which lies over it."""
    images = []
    states = ListedColormap(["none", *(colour for _, colour in _KEY.values())])
    for facet in chart:
        ax, (values, patches) = facet.ax, _cells(facet.rows, layer)
        (left, right), (first, last) = (_edges(facet.rows[name]) for name in (layer.x, layer.y))
        aspect = _tallness(facet.rows, layer) * (right - left) / (last - first)
        place: dict[str, Any] = {"extent": (left, right, first, last), "origin": "lower", "aspect": aspect}
        place["interpolation"] = "nearest"
        coloured = ax.imshow(values, layer.colours, vmin=layer.low, vmax=layer.high, **place)
        images.append((coloured, ax.imshow(patches, states, vmin=0, vmax=len(_KEY), **place)))
        ax.yaxis.set_inverted(layer.y == "row")
        for axis, name in ((ax.xaxis, layer.x), (ax.yaxis, layer.y)):
            plain_ticks(axis, 3, whole=pd.api.types.is_integer_dtype(facet.rows[name]))
        ax.grid(visible=False)
        ax.spines[:].set(visible=True, color=GREY, linewidth=0.4)
    return images


def explain(chart: Chart, image: AxesImage, layer: Layer) -> None:
    """The colour bar, and a key to the states that the maps hold."""
    colour_bar([facet.ax for facet in chart], image, layer.label, ticks=5)
    for state, (name, colour) in _KEY.items():
        if (chart.frame["patch"] == state).any():
            chart.key[name] = Patch(facecolor=colour, edgecolor=GREY, linewidth=0.4)


def _chart(
    frame: pd.DataFrame, ax: Axes | None, panels: By, layer: Layer, series: int, tallest: float
) -> Chart:
    """With panels that their maps fill."""
    count, tallness = len(panels.looks), _tallness(frame, layer)
    rows = math.ceil(count / (8 if tallness > 1.5 else max(3, series)))
    columns, grid = series * math.ceil(count / series / rows), []
    if ax is None:
        width = min((WIDTH - 1.4) / columns - 0.25, tallest / tallness)
        figure = new_figure(rows * (width * tallness + 0.65) + 0.5)
        grid = [figure.add_subplot(rows, columns, n + 1, axes_class=Panel) for n in range(count)]
    x, y = layer.x.capitalize(), layer.y.capitalize()
    chart = Chart(frame, ax, panels=panels, x=x, y=y, columns=columns, grid=grid)
    for panel in grid:
        panel.set_title(panel.get_title("left"), size=7, weight="normal")
    return chart


def _cells(rows: pd.DataFrame, layer: Layer) -> tuple[np.ndarray, np.ndarray]:
    """[y, x]: the values, and each patch's place in `STATES`."""
    y, x = (pd.factorize(rows[name], sort=True)[0] for name in (layer.y, layer.x))
    values, patches = np.full((2, y.max() + 1, x.max() + 1), np.nan, np.float32)
    values[y, x], patches[y, x] = rows[layer.value], pd.Categorical(rows["patch"], STATES).codes
    return values, patches


def _edges(centres: pd.Series) -> tuple[float, float]:
    low, high, count = centres.min(), centres.max(), centres.nunique()
    half = (high - low) / (count - 1) / 2 if count > 1 else 0.5
    return low - half, high + half


def _tallness(rows: pd.DataFrame, layer: Layer) -> float:
    return float(np.clip(rows[layer.y].nunique() / rows[layer.x].nunique(), 1 / _LONGEST, _LONGEST))
