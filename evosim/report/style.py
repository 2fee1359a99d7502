"""One look for every figure. None needs a display."""

import io
import math
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache, wraps
from inspect import cleandoc, signature
from typing import Any, ParamSpec, TypeVar

import matplotlib
import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import QuadMesh
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.rcsetup import cycler
from matplotlib.ticker import Formatter, Locator, MaxNLocator, NullLocator

from evosim.report.colours import GREY, PALETTE
from evosim.report.words import wrapped

P = ParamSpec("P")
T = TypeVar("T")

#: Inches: the width of a page of text, with the type at its printed size.
WIDTH = 7.5
DPI = 200
_SCREEN_DPI = 120
_LETTERS_PER_INCH = 14
_off_screen = ContextVar("off_screen", default=False)

_WIDER_ALPHABETS = ("Noto Sans CJK JP", "Hiragino Sans", "Microsoft YaHei", "Arial Unicode MS")
_SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 8.5,
    "axes.titlesize": 8.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    # A fixed place saves measuring every tick label again at each draw.
    "axes.titley": 1.0,
    "axes.titlepad": 4,
    "axes.labelsize": 8.5,
    "figure.labelsize": 8.5,
    "xtick.labelsize": 7.5,
    "ytick.labelsize": 7.5,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=PALETTE),
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "grid.color": "#E8E8E8",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "figure.facecolor": "white",
    # Text stays editable, and ids come from the content, not from chance.
    "svg.fonttype": "none",
    "svg.hashsalt": "evosim",
}
_ON_USERS_AXES: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    # A key inside the axes must hide the grid behind it.
    "axes.axisbelow": True,
    "legend.frameon": True,
    "legend.framealpha": 1,
    "legend.edgecolor": "none",
}
#: What these mean to every plot function.
_PARAMETERS = {
    "results": "a `Run`, `Results`, or a list of those to compare.",
    "measure": "a summary column, or `collapsed` for the collapse risk.",
    "ax": "matplotlib axes to draw the first panel on; by default the whole figure is made.",
    "only": "a scenario's name, or values of `scenario` and swept keys, to show just those cases.",
    "rounds": "the first and the last round to show; by default all.",
}


@cache
def _fonts() -> list[str]:
    installed = set(font_manager.get_font_names())
    return ["DejaVu Sans", *(name for name in _WIDER_ALPHABETS if name in installed), "sans-serif"]


@contextmanager
def house_style(users_axes: bool = False) -> Iterator[None]:
    """On a user's own axes, it keeps to their fonts and sizes."""
    settings: dict[Any, Any] = _ON_USERS_AXES if users_axes else _SETTINGS | {"font.family": _fonts()}
    # Not `rc_context`: it would also undo what a notebook sets up when it meets its first figure.
    usual = {key: matplotlib.rcParams[key] for key in settings}
    matplotlib.rcParams.update(settings)
    try:
        with warnings.catch_warnings():
            # The SVG keeps such a letter, for a viewer that has a font for it.
            warnings.filterwarnings("ignore", "Glyph .* missing from")
            yield
    finally:
        matplotlib.rcParams.update(usual)


@contextmanager
def off_screen() -> Iterator[None]:
    """Figures made meanwhile are for files, and free of a user's own settings, such as a dark theme."""
    token = _off_screen.set(True)
    try:
        with matplotlib.style.context("default"), house_style():
            yield
    finally:
        _off_screen.reset(token)


def styled(plot: Callable[P, T]) -> Callable[P, T]:
    """Draw in the house style, in which `$x$` is plain text, and describe the usual parameters."""

    @wraps(plot)
    def in_style(*args: P.args, **kwargs: P.kwargs) -> T:
        with house_style(users_axes=any(isinstance(given, Axes) for given in (*args, *kwargs.values()))):
            return plot(*args, **kwargs)

    usual = [f"{name}: {_PARAMETERS[name]}" for name in signature(plot).parameters if name in _PARAMETERS]
    summary, _, own = cleandoc(plot.__doc__ or "").partition("\n\n")
    in_style.__doc__ = f"{summary}\n\n" + "\n".join([*usual, *own.splitlines()])
    return in_style


def as_bytes(figure: Figure, kind: str = "png", dpi: float = DPI, **options: Any) -> bytes:
    stream = io.BytesIO()
    figure.savefig(stream, format=kind, dpi=dpi, **options)
    return stream.getvalue()


class StyledFigure(Figure):
    """A figure that keeps the house style when it is saved, and shows itself in a notebook."""

    def savefig(self, *args: Any, **kwargs: Any) -> None:
        kwargs.setdefault("dpi", DPI)
        with house_style():
            super().savefig(*args, **kwargs)

    def _repr_png_(self) -> bytes | None:
        """pyplot shows its own figures."""
        return None if self.canvas.manager else as_bytes(self, dpi=_SCREEN_DPI)


class Panel(Axes):
    def _repr_png_(self) -> bytes | None:
        return self.figure._repr_png_() if isinstance(self.figure, StyledFigure) else None

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """No `<Panel: …>` above the picture that pyplot shows."""


def new_figure(height: float, width: float = WIDTH) -> StyledFigure:
    """A blank figure. If the user has pyplot loaded, it is pyplot's, so that `show()` finds it."""
    if (pyplot := sys.modules.get("matplotlib.pyplot")) and not _off_screen.get():
        return pyplot.figure(
            FigureClass=StyledFigure, figsize=(width, height), dpi=_SCREEN_DPI, layout="constrained"
        )
    figure = StyledFigure(figsize=(width, height), dpi=DPI, layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def one_panel(ax: Axes | None, height: float = 3.2, width: float = WIDTH) -> Axes:
    """The caller's axes, or those of a new figure."""
    return ax if ax is not None else new_figure(height, width).add_subplot(axes_class=Panel)


def panels(
    count: int, columns: int = 3, height: float = 2.2, **sharing: Any
) -> tuple[StyledFigure, list[Axes]]:
    """A new figure of `count` panels in even rows, each `height` inches tall. Takes `sharex` and `sharey`."""
    figure = new_figure(math.ceil(count / columns) * height + 0.5)
    return figure, panels_in(figure, count, columns, **sharing)


def panels_in(figure: Any, count: int, columns: int, **sharing: Any) -> list[Axes]:
    rows = math.ceil(count / columns)
    columns = math.ceil(count / rows)
    grid = list(
        figure.subplots(rows, columns, squeeze=False, subplot_kw={"axes_class": Panel}, **sharing).flat
    )
    for index in range(count, len(grid)):
        grid[index].remove()
        grid[index - columns].tick_params(labelbottom=True)
    return grid[:count]


def tick_text(value: float, largest: float = 0) -> str:
    """Thousands are shortened only on an axis whose `largest` tick must be."""
    for size, suffix in ((1e9, "G"), (1e6, "M"), (1e3 if largest >= 1e6 else math.inf, "k")):
        if abs(value) >= size:
            return tick_text(value / size) + suffix
    return f"{round(value, 12) + 0.0:,.7g}".replace("-", "−")


class _PlainTicks(Formatter):
    def __call__(self, x: float, pos: int | None = None) -> str:
        return tick_text(x)

    def format_ticks(self, values: list[float]) -> list[str]:
        low, high = sorted(self.axis.get_view_interval()) if self.axis else (0, 0)
        largest = max((abs(tick) for tick in values if low <= tick <= high), default=0)
        return [tick_text(tick, largest) for tick in values]


class _FewLogTicks(Locator):
    """The finest round numbers of which at most `most` fall in view, but two if it can."""

    _STEPS = ((1,), (1, 3), (1, 2, 5), (1, 1.5, 2, 3, 5, 7), (1, 1.2, 1.4, 1.6, 2, 2.5, 3, 4, 5, 6, 7, 8, 9))

    def __init__(self, most: int) -> None:
        self.most = most

    def __call__(self) -> list[float]:
        low, high = sorted(self.axis.get_view_interval())  # type: ignore[union-attr]
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        ticks: list[float] = []
        for steps in self._STEPS:
            finer = [
                tick for power in powers for step in steps if low <= (tick := step * 10.0**power) <= high
            ]
            if len(finer) > self.most and len(ticks) > 1:
                break
            ticks = finer
        return ticks[:: max(1, math.ceil(len(ticks) / self.most))]

    def nonsingular(self, v0: float, v1: float) -> tuple[float, float]:
        return (v0, v1) if 0 < v0 < v1 else (v1 / 10, v1 * 10) if v1 > 0 else (1, 10)


class _TicksInView(Locator):
    """A tick beyond the ends isn't drawn, but takes as long to make as one that is."""

    def __init__(self, most: int, whole: bool) -> None:
        self.most, self.whole = most, whole

    def __call__(self) -> Any:
        return self.tick_values(*sorted(self.axis.get_view_interval()))  # type: ignore[union-attr]

    def tick_values(self, vmin: float, vmax: float) -> Any:
        return _round_numbers(vmin, vmax, self.most, self.whole).copy()


@lru_cache(maxsize=256)
def _round_numbers(low: float, high: float, most: int, whole: bool) -> np.ndarray:
    """Cached, since an axis asks for its ticks again at every step of layout and drawing."""
    steps = [1, 2, 5, 10] if most > 2 else [1, 2, 3, 4, 5, 10]
    ticks = np.asarray(MaxNLocator(most, steps=steps, integer=whole).tick_values(low, high))
    slack = 1e-9 * (high - low)
    return np.asarray(ticks[(low - slack <= ticks) & (ticks <= high + slack)])


def plain_ticks(axis: Axis, most: int = 5, whole: bool = False) -> None:
    """Few ticks, as ordinary numbers. A logarithmic axis needs this, since its own labels are mathtext."""
    if axis.get_scale() == "log":
        axis.set_major_locator(_FewLogTicks(most))
        axis.set_minor_locator(NullLocator())
    else:
        axis.set_major_locator(_TicksInView(most, whole))
    axis.set_major_formatter(_PlainTicks())


def label_axes(ax: Axes, x: str = "", y: str = "", title: str = "", ticks: int = 5) -> None:
    """Name two numeric axes, and give them plain ticks."""
    ax.set(**{name: text for name, text in (("xlabel", x), ("ylabel", y), ("title", title)) if text})
    plain_ticks(ax.xaxis, ticks, whole=x == "Round")
    plain_ticks(ax.yaxis, 6)
    ax.grid(axis="y")


def from_zero(ax: Axes) -> None:
    """Show counts from 0 up to at least 1."""
    ax.set_ylim(0, max(1.0, ax.get_ylim()[1]))


def name_rows(ax: Axes, names: Sequence[str], width: int = 30) -> None:
    """Put names down the side, the first on top, at y = 0, 1, 2…"""
    ax.set_yticks(range(len(names)), [wrapped(name, width, 2) for name in names])
    ax.set_ylim(max(1, len(names)) - 0.5, -0.5)
    ax.tick_params(axis="y", length=0)


def name_columns(ax: Axes, names: Sequence[str]) -> None:
    """Put names along the bottom at x = 0, 1, 2…, slanted or thinned out if they would touch."""
    room = letters_across(ax)
    digits = max(map(len, names)) == 1 and len(names) <= room
    step = 1 if digits else math.ceil(len(names) / max(1, room // 3))
    labels = [wrapped(name, 18, 1) for name in names[::step]]
    level = digits or (max(map(len, labels)) + 1) * len(labels) <= room
    slant: dict[str, Any] = {} if level else {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
    ax.set_xticks(range(0, len(names), step), labels, **slant)
    ax.set_xlim(-0.5, len(names) - 0.5)


def letters_across(ax: Any) -> float:
    """Roughly, since the layout comes later."""
    return float(ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi * _LETTERS_PER_INCH)


def colour_bar(beside: Any, mesh: QuadMesh | AxesImage, label: str, ticks: int = 4) -> None:
    """`beside` is one panel or a list of them."""
    bar = mesh.axes.figure.colorbar(mesh, ax=beside, label=label, pad=0.02)  # type: ignore[union-attr]
    bar.outline.set_visible(False)  # type: ignore[operator]
    plain_ticks(bar.ax.yaxis, ticks)


def legend(figure: Any, handles: Sequence[Artist], names: Sequence[str], title: str | None = None) -> None:
    """A key above all the panels, in as many columns as fit."""
    if not handles:
        return
    labels = [wrapped(name, 42) for name in names]
    widths = [7 + max(map(len, label.splitlines()), default=0) for label in labels]
    room = figure.get_figwidth() * _LETTERS_PER_INCH
    fitting = len(labels) if sum(widths) <= room else max(1, int(room // max(widths)))
    rows = max(1, math.ceil(len(labels) / fitting))
    columns = max(1, math.ceil(len(labels) / rows))
    figure.legend(handles, labels, loc="outside upper center", ncols=columns, title=title, columnspacing=1.4)
    tallest = max((label.count("\n") + 1 for label in labels), default=1)
    figure.set_figheight(figure.get_figheight() + 0.17 * (rows * tallest + bool(title)))


def say_empty(ax: Axes, why: str) -> None:
    ax.text(0.5, 0.5, why, transform=ax.transAxes, ha="center", va="center", color=GREY)
