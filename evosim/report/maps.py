"""Maps of a tidy frame for any model: still, or in motion with a player for the page and a GIF to keep.

The frame has a row for every cell of an even grid: its two coordinates, a value, and `patch`, which is one of
`STATES`.
"""

import base64
import io
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.image import AxesImage
from matplotlib.patches import Patch
from PIL import Image

from evosim.config.errors import ConfigError
from evosim.report.charts import By, Chart
from evosim.report.colours import GREY, SEQUENTIAL
from evosim.report.style import WIDTH, Panel, colour_bar, new_figure, off_screen, plain_ticks

STATES = ("intact", "empty", "lost", "none")
_KEY = {"empty": ("Empty patch", "#F8D5CC"), "lost": ("Lost patch", "#999999"), "none": ("No patch", "white")}
#: A map longer than this many times its width is stretched across.
_LONGEST = 4
_DPI = 120
_FRAME_MS, _LAST_FRAME_MS = 160, 1500
_FRAME = Markup('<img alt="{}" src="data:image/png;base64,{}" style="max-width: 100%; display: {}">')
# Handlers in place of a script, so that a player needs no id, however often a notebook shows it.
_PLAYER = Markup("""<form class="player" oninput="
  const frames = this.querySelectorAll('img');
  frames.forEach((frame, n) => frame.style.display = n == slider.value ? 'block' : 'none');
  clock.value = frames[slider.value].alt;">{frames}
<div style="display: flex; gap: .8em; align-items: center; max-width: {width}px">
<button type="button" name="toggle" style="min-width: 5em" onclick="
  const step = () => {{
    slider.value = (+slider.value + 1) % {count};
    form.oninput();
    if (slider.value == slider.max) this.click();
  }};
  this.timer = this.timer ? clearInterval(this.timer) : setInterval(step, {delay});
  this.textContent = this.timer ? 'Pause' : 'Play';">Play</button>
<input type="range" name="slider" aria-label="Round" max="{last}" value="0" autocomplete="off"
  style="flex: 1; min-width: 0" onpointerdown="if (toggle.timer) toggle.click()">
<output name="clock" style="min-width: 6em">{first}</output></div></form>""")


@dataclass(frozen=True)
class Animation:
    """A notebook shows it with a play button and a slider."""

    frames: Sequence[Image.Image] = field(repr=False)
    #: One for each frame, such as "Round 20".
    labels: Sequence[str] = field(repr=False)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as a GIF that loops. `path` ends in .gif."""
        if Path(path).suffix.lower() != ".gif":
            raise ConfigError(f"an animation is saved as a GIF, so {str(path)!r} should end in .gif")
        first, *rest = self.frames
        timing: dict[str, Any] = {"duration": [_FRAME_MS] * len(rest) + [_LAST_FRAME_MS], "loop": 0}
        first.save(Path(path).expanduser(), save_all=True, append_images=rest, optimize=False, **timing)

    def _repr_html_(self) -> str:
        frames = Markup().join(
            _FRAME.format(label, as_base64_png(frame), "none" if index else "block")
            for index, (frame, label) in enumerate(zip(self.frames, self.labels, strict=True))
        )
        count, width = len(self.frames), self.frames[0].width
        return _PLAYER.format(
            frames=frames, count=count, last=count - 1, first=self.labels[0], width=width, delay=_FRAME_MS
        )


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

    def placed(self, frame: pd.DataFrame) -> "Layer":
        """By longitude and latitude, or x and y, if every cell has them."""
        for x, y in (("longitude", "latitude"), ("x", "y")):
            if x in frame and frame[x].notna().all():
                return replace(self, x=x, y=y)
        return self


def map_chart(frame: pd.DataFrame, ax: Axes | None, panels: By, layer: Layer, series: int = 1) -> Axes:
    """A map in each panel, on one colour scale. Each `series` of that many panels keeps to one row."""
    chart = _chart(frame, ax, panels, layer, series, tallest=2.4)
    explain(chart, draw_maps(chart, layer)[0][0], layer)
    return chart.finish()


def animated_maps(
    frame: pd.DataFrame, panels: By, layer: Layer, time: str = "round", labels: Sequence[str] = ()
) -> Animation:
    """The same, with a frame for each value of the column `time`, which names it unless `labels` do."""
    moments = frame.groupby(time).indices
    with off_screen():
        chart = _chart(frame, None, panels, layer, 1, tallest=3.2)
        images = draw_maps(chart.where(**{time: min(moments)}), layer)
        explain(chart, images[0][0], layer)
        chart.first.figure.legend(chart.key.values(), chart.key, loc="outside lower right", ncols=3)

        def show(step: int) -> None:
            moment = frame.iloc[list(moments.values())[step]]
            for pair, rows in zip(images, panels.split(moment), strict=True):
                for image, cells in zip(pair, _cells(rows, layer), strict=True):
                    image.set_data(cells)

        labels = labels or [f"{time.capitalize()} {moment:,}" for moment in moments]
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
    height, width = (np.ptp(_edges(rows[name])) for name in (layer.y, layer.x))
    if layer.y == "latitude":
        width *= math.cos(math.radians(rows[layer.y].mean()))
    return float(np.clip(height / width, 1 / _LONGEST, _LONGEST))


def animate(
    figure: Any, moving: Sequence[Artist], show: Callable[[int], None], labels: Sequence[str]
) -> Animation:
    """`show(frame)` sets the `moving` artists. All else is laid out and drawn once."""
    figure.set_dpi(_DPI)
    canvas, frames, clock = figure.canvas, [], figure.suptitle(labels[0])
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for artist in (clock, *moving):
        artist.set_visible(False)
    canvas.draw()
    still = canvas.copy_from_bbox(figure.bbox)
    for frame, label in enumerate(labels):
        clock.set_text(label)
        show(frame)
        canvas.restore_region(still)
        for artist in (clock, *moving):
            artist.set_visible(True)
            figure.draw_artist(artist)
        frames.append(np.array(canvas.buffer_rgba())[..., :3])
    return Animation(in_one_palette(frames), labels)


def in_one_palette(frames: Sequence[np.ndarray]) -> list[Image.Image]:
    """In 255 colours, pictures pack to a third of their size, and what stands still doesn't flicker."""
    sample = np.vstack([frames[n][::2, ::2] for n in sorted({0, len(frames) // 2, len(frames) - 1})])
    colours = Image.fromarray(sample).quantize(255, Image.Quantize.MAXCOVERAGE).getpalette() or []
    # Pillow looks colours up at 6 bits each, which would turn the white page grey.
    near_white = np.min(np.reshape(colours, (-1, 3)), axis=1).repeat(3) >= 248
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.where(near_white, 255, colours).tolist())
    return [Image.fromarray(frame).quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames]


def as_base64_png(image: Image.Image) -> str:
    stream = io.BytesIO()
    image.save(stream, "png")
    return base64.b64encode(stream.getvalue()).decode()
