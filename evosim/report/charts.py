"""The kinds of chart that figures are made of. Each draws named columns of a tidy frame, and knows no model.

    chart = Chart(frame, ax, panels="scenario", x="Round", y="Population")
    chart.curves("round", "population", by="diet")
    return chart.finish(from_zero=True)

The frame becomes the figure's CSV. Where it has `low` and `high`, those are the band or the whiskers.
"""

from __future__ import annotations

import copy
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.config.errors import ConfigError, unknown
from evosim.report import style
from evosim.report.colours import GREY, PALETTE, SEQUENTIAL, colour_at
from evosim.report.words import number, wrapped

#: The columns in which a frame of curves may hold single runs, to be drawn thinly beside the mean.
SAMPLE_RUNS = ("first_run", "second_run")
#: One text for all panels, or one for each panel's value.
Label = str | Mapping[Any, str]
Ends = tuple[str, str] | None

_MOST_NAMES_UP_THE_SIDE, _NARROWEST_LABELLED = 12, 5


@dataclass(frozen=True)
class Look:
    """How a group of rows is named and drawn. Without a `colour`, it takes its panel's."""

    name: str = ""
    colour: str | None = None
    dash: Any = "-"
    marker: str = "o"
    width: float | None = None


class By:
    """The groups of a frame's rows that share a value of a column, or of a tuple of columns, in order.

    `looks` lists the values, or gives each a name or a `Look`. Rows with any other value aren't drawn.
    """

    def __init__(
        self,
        column: str | tuple[str, ...],
        looks: Mapping[Any, Look | str] | Iterable[Any],
        colours: Sequence[str] = (),
    ) -> None:
        given = looks if isinstance(looks, Mapping) else {value: str(value) for value in looks}
        self.column, paints = column, iter(colours)
        self.looks = {
            value: look if isinstance(look, Look) else Look(look, next(paints, None))
            for value, look in given.items()
        }

    @property
    def names(self) -> list[str]:
        return [look.name for look in self.looks.values()]

    def places(self, rows: pd.DataFrame) -> np.ndarray:
        """The number of each row's group, or −1."""
        if rows.empty:
            return np.empty(0, int)
        if isinstance(self.column, str):
            return np.asarray(pd.Index(list(self.looks)).get_indexer(rows[self.column]))
        wanted = pd.MultiIndex.from_frame(rows[list(self.column)])
        return np.asarray(pd.MultiIndex.from_tuples(list(self.looks)).get_indexer(wanted))

    def split(self, rows: pd.DataFrame) -> list[pd.DataFrame]:
        places = self.places(rows)
        return [rows[places == place] for place in range(len(self.looks))]

    def groups(self, rows: pd.DataFrame) -> list[tuple[Look, pd.DataFrame]]:
        return list(zip(self.looks.values(), self.split(rows), strict=True))


@dataclass(frozen=True)
class Facet:
    """One panel, with the value that picks its rows."""

    ax: Axes
    value: Any
    look: Look
    rows: pd.DataFrame


class Chart:
    """A frame and the panels that show it. The methods add layers, and iterating gives each `Facet`."""

    def __init__(
        self,
        frame: pd.DataFrame,
        ax: Axes | None = None,
        *,
        panels: By | str | None = None,
        x: Label = "",
        y: Label = "",
        log: str = "",
        share: str = "xy",
        columns: int = 3,
        height: float = 2.2,
        empty: Label = "Nothing to show",
        grid: Sequence[Axes] = (),
    ) -> None:
        """On a caller's `ax` only the first panel is drawn.

        `x` and `y` label the axes. `log` and `share` hold the letters of those that are logarithmic, and
        that all panels share. `height` is a panel's, in inches. A panel with no rows says why it is `empty`.
        `grid` gives the panels of a figure that has a layout of its own.
        """
        by = _grouping(frame, panels) if panels else None
        groups = by.groups(frame) if by and by.looks else [(Look(), frame)]
        values = list(by.looks) if by and by.looks else [None]
        self.own_figure, self.share, self.empty = ax is None, share, empty
        if ax is not None:
            grid = [ax]
        elif not grid:
            tall = max(height, 2.2) if by and len(groups) == 1 else height
            grid = style.panels(len(groups), columns, tall, sharex="x" in share, sharey="y" in share)[1]
        self.facets = [
            Facet(panel, value, *group) for panel, value, group in zip(grid, values, groups, strict=False)
        ]
        self.frame = pd.concat([facet.rows for facet in self.facets], ignore_index=True)
        #: What the key shows, by name.
        self.key: dict[str, Artist] = {}
        self.across = math.ceil(len(grid) / math.ceil(len(grid) / columns))
        self._label(x, y, log)

    def _label(self, x: Label, y: Label, log: str) -> None:
        width, several = max(17, 84 // self.across), len(self.facets) > 1
        crowded = any(len(line) > width for facet in self for line in facet.look.name.splitlines())
        for facet in self:
            facet.ax.set(**{f"{letter}scale": "log" for letter in log})
            title = wrapped(facet.look.name.replace(", ", ",\n") if crowded else facet.look.name, width)
            own = ["" if several and isinstance(text, str) else _text(text, facet) for text in (x, y)]
            style.label_axes(facet.ax, own[0], own[1], title)
            ticks = 6 if "x" in log else (5, 5, 3, 3, 2)[min(self.across, 5) - 1]
            style.plain_ticks(facet.ax.xaxis, ticks, whole=x == "Round")
        figure: Any = self.first.figure
        for text, write in ((x, figure.supxlabel), (y, figure.supylabel)):
            if several and text and isinstance(text, str):
                write(text)

    def __iter__(self) -> Iterator[Facet]:
        return iter(self.facets)

    @property
    def first(self) -> Axes:
        return self.facets[0].ax

    def where(self, **values: Any) -> Chart:
        """The same chart, for layers that draw only the rows with these values."""
        part = copy.copy(self)
        part.facets = []
        for facet in self:
            rows = facet.rows
            for column, value in values.items() if len(rows) else ():
                rows = rows[rows[column] == value]
            part.facets += [Facet(facet.ax, facet.value, facet.look, rows)] * bool(len(rows))
        return part

    def finish(self, from_zero: bool = False) -> Axes:
        """Add the key, and give the first panel, which carries the frame."""
        for facet in self:
            if facet.rows.empty:
                style.say_empty(facet.ax, _text(self.empty, facet))
            if from_zero:
                style.from_zero(facet.ax)
        if self.own_figure:
            style.legend(self.first.get_figure(root=True), list(self.key.values()), list(self.key))
        elif self.key:
            self.first.legend(self.key.values(), [wrapped(name, 42) for name in self.key])
        return with_frame(self.first, self.frame)

    def guide(self, x: float | None = None, y: float | None = None, name: str = "") -> None:
        """A line across each panel that has rows. One with a `name` is dashed, and in the key."""
        look: dict[str, Any] = {"color": GREY, "linewidth": 0.6, "linestyle": "--" if name else "-"}
        for facet in self.filled():
            if x is not None:
                facet.ax.axvline(x, zorder=1, **look)
            if y is not None:
                facet.ax.axhline(y, zorder=1, **look)
            if name:
                self.key[name] = Line2D([], [], **look)

    def curves(
        self,
        x: str,
        y: str,
        by: By | str | None = None,
        *,
        band: Ends = ("low", "high"),
        band_name: str = "",
        **line: Any,
    ) -> None:
        """A line for each group, in its band, beside any `SAMPLE_RUNS`. `line` is for matplotlib's `plot`."""
        notes: dict[str, Artist] = {}
        for ax, look, rows in self._groups(by, lambda one: _line(one, linestyle=one.dash)):
            places, values = rows[x].to_numpy(float), rows[y].to_numpy(float)
            if band and band[0] in rows and rows[band[0]].notna().any():
                low, high = (rows[end].to_numpy(float) for end in band)
                ax.fill_between(places, low, high, color=look.colour, alpha=0.17, linewidth=0)
                notes[band_name] = Patch(color=GREY, alpha=0.2, linewidth=0)
            samples = [name for name in SAMPLE_RUNS if name in rows and rows[name].notna().any()]
            for name in samples:
                ax.plot(places, rows[name].to_numpy(), color=look.colour, linewidth=0.4, alpha=0.65)
                notes["Sample run" + "s" * (len(samples) > 1)] = Line2D([], [], color=GREY, linewidth=0.4)
            lone = look.marker if np.isfinite(values).sum() == 1 else ""
            usual: dict[str, Any] = {"linestyle": look.dash, "linewidth": look.width, "marker": lone}
            ax.plot(places, values, color=look.colour, **usual | line)
            ax.set_xmargin(0)
        if band_name:
            self.key |= {"Mean": Line2D([], [], color=GREY)} | notes if len(notes) > 1 else notes

    def points(self, x: str, y: str, by: By | str | None = None, **dots: Any) -> None:
        """A dot for each row. `dots` is for matplotlib's `plot`."""
        for ax, look, rows in self._groups(by, lambda one: _line(one, marker=one.marker, linestyle="")):
            usual: dict[str, Any] = {"color": look.colour, "marker": look.marker, "linestyle": ""}
            ax.plot(rows[x].to_numpy(float), rows[y].to_numpy(float), **usual | dots)

    def stacks(self, x: str, y: str, by: By | str, **areas: Any) -> None:
        """The groups' values, each on top of those before. `areas` is for matplotlib's `stackplot`."""
        by = _grouping(self.frame, by, coloured=True)
        self._name(by, lambda look: Patch(color=look.colour))
        areas.setdefault("linewidth", 0)
        colours = [look.colour or GREY for look in by.looks.values()]
        for facet in self.filled():
            layers = facet.rows.pivot(index=x, columns=by.column, values=y).reindex(columns=list(by.looks))
            heights = np.nan_to_num(layers.to_numpy(float).T)
            facet.ax.stackplot(layers.index.to_numpy(), heights, colors=colours, **areas)
            facet.ax.set_xmargin(0)

    def intervals(
        self,
        value: str,
        rows: By | str,
        by: By | str | None = None,
        *,
        ends: Ends = ("low", "high"),
        spell: Callable[[Any], str] = str,
    ) -> None:
        """Named `rows`, and in each a dot with whiskers for each group. Without `by`, rows have the colours.

        If `rows` is a column, they come in the frame's order, and `spell` writes their names.
        """
        by = _grouping(self.frame, by, coloured=True) if by else None
        if by:
            self._name(by, lambda look: _line(look, marker=look.marker, linestyle=""))
        for facet, names in self._named_rows(rows, spell, striped=bool(by)):
            named = facet.rows[names.places(facet.rows) >= 0]
            for index, (look, own) in enumerate(by.groups(named) if by else _by_look(names, named)):
                shift = 0.8 * ((index + 0.5) / len(by.looks) - 0.5) if by else 0
                y, colour = names.places(own) + shift, look.colour or facet.look.colour or PALETTE[0]
                _whiskers(facet.ax, own, ends, y, color=colour, marker="|", markersize=3)
                size = 4.2 if not by or len(by.looks) < 4 else 3.6
                dot: dict[str, Any] = {"color": colour, "markersize": size, "markeredgewidth": 0}
                x = own[value].to_numpy(float)
                facet.ax.plot(x, y, look.marker, clip_on=False, in_layout=False, **dot)

    def bars(
        self, value: str, rows: By | str, by: By | str, *, stacked: bool = False, ends: Ends = ("low", "high")
    ) -> None:
        """Named `rows`, and in each a level bar for each group: side by side, or `stacked` percentages."""
        by = _grouping(self.frame, by, coloured=True)
        self._name(by, lambda look: Patch(color=look.colour))
        thickness = 0.75 if stacked else 0.8 / len(by.looks)
        for facet, names in self._named_rows(rows, str, striped=False):
            reached = np.zeros(len(names.looks))
            for index, (look, own) in enumerate(by.groups(facet.rows)):
                places, lengths = names.places(own), own[value].fillna(0).to_numpy(float)
                y = places + (0 if stacked else (index + 0.5) * thickness - 0.4)
                bars = facet.ax.barh(y, lengths, thickness, reached[places], color=look.colour, linewidth=0)
                _whiskers(facet.ax, own, ends, y, color="black")
                if stacked:
                    reached[places] += lengths
                    texts = [f"{part:.0f}%" if part >= _NARROWEST_LABELLED else "" for part in lengths]
                    facet.ax.bar_label(bars, texts, label_type="center", color=_ink(look.colour), size=7.5)

    def cells(
        self,
        x: By,
        y: By,
        value: str,
        label: Label = "",
        *,
        low: float | None = None,
        decimals: int | None = None,
        scales: str | None = None,
    ) -> None:
        """A heat map, with the first of `y` at the bottom, and the numbers written in if they fit.

        All panels have one colour scale from `low` up, or one for each value of the column `scales`.
        """
        mesh = None
        for facet in self:
            ax, rows = facet.ax, facet.rows
            if len(rows):
                cells = np.full((len(y.looks), len(x.looks)), np.nan)
                cells[y.places(rows), x.places(rows)] = rows[value]
                alike = self.frame[self.frame[scales] == rows[scales].iloc[0]] if scales else self.frame
                least = alike[value].min() if low is None else low
                mesh = _draw_cells(ax, cells, least, alike[value].max(), decimals)
                if scales:
                    style.colour_bar(ax, mesh, _text(label, facet))
            step = math.ceil(len(y.looks) / _MOST_NAMES_UP_THE_SIDE)
            ax.set_yticks(range(0, len(y.looks), step), [wrapped(name, 16, 2) for name in y.names[::step]])
            ax.set_ylim(-0.5, len(y.looks) - 0.5)
            style.name_columns(ax, x.names)
            ax.grid(visible=False)
        if mesh is not None and not scales:
            style.colour_bar([facet.ax for facet in self], mesh, _text(label, self.facets[0]))

    def filled(self) -> list[Facet]:
        """Those that have rows."""
        return [facet for facet in self if len(facet.rows)]

    def _name(self, by: By, handle: Callable[[Look], Artist]) -> None:
        """A lone group needs no key."""
        if len(by.looks) > 1:
            self.key |= {look.name: handle(look) for look in by.looks.values() if look.name}

    def _groups(
        self, by: By | str | None, handle: Callable[[Look], Artist]
    ) -> Iterator[tuple[Axes, Look, pd.DataFrame]]:
        by = _grouping(self.frame, by, coloured=True) if by else None
        if by:
            self._name(by, handle)
        for facet in self.filled():
            for look, rows in by.groups(facet.rows) if by else [(Look(), facet.rows)]:
                colour = look.colour or facet.look.colour or PALETTE[0]
                if len(rows):
                    yield facet.ax, replace(look, colour=colour), rows

    def _named_rows(
        self, rows: By | str, spell: Callable[[Any], str], striped: bool
    ) -> Iterator[tuple[Facet, By]]:
        for facet in self:
            ax, known = facet.ax, self.frame if "y" in self.share else facet.rows
            if known.empty:
                ax.set(xticks=[], yticks=[])
                continue
            names = rows if isinstance(rows, By) else By(rows, {v: spell(v) for v in known[rows].unique()})
            style.name_rows(ax, names.names, 48 if len(self.facets) == 1 else 30)
            ticks = 6 if ax.get_xscale() == "log" else (5, 4, 4, 2)[min(self.across, 4) - 1]
            style.plain_ticks(ax.xaxis, ticks)
            ax.yaxis.grid(visible=False)
            ax.xaxis.grid(visible=True)
            if striped:
                corners = np.array([(0, -0.5), (1, -0.5), (1, 0.5), (0, 0.5)])
                boxes = [corners + np.array([0, row]) for row in range(0, len(names.looks), 2)]
                stripes = PolyCollection(boxes, color="#F4F4F4", linewidth=0, zorder=0)
                stripes.set_transform(ax.get_yaxis_transform())
                ax.add_collection(stripes, autolim=False)
            if len(facet.rows):
                yield facet, names


def with_frame(ax: Any, frame: pd.DataFrame) -> Axes:
    """The panel that a plot function returns, carrying the numbers of its whole figure."""
    ax.evosim_frame = frame
    return ax


def frame_of(ax: Axes) -> pd.DataFrame:
    """The numbers that a figure was drawn from, as in its CSV.

    ax: what a plot function returned.
    """
    if not hasattr(ax, "evosim_frame"):
        raise ValueError("these axes were not returned by one of evosim's plot functions")
    return ax.evosim_frame.copy()


def rows_height(rows: int, groups: int = 1) -> float:
    """The inches that a panel of `intervals` needs."""
    return 0.3 + rows * max(0.16, min(0.4, 0.045 * groups + 0.05))


def picked(what: str, asked: str | None, known: Iterable[str]) -> list[str]:
    """The panels that a plot's keyword leaves: the one that was `asked` for, or else all."""
    names = list(known)
    if asked is not None and asked not in names:
        raise ConfigError(unknown(what, asked, names))
    return names if asked is None else [asked]


def _grouping(frame: pd.DataFrame, by: By | str, coloured: bool = False) -> By:
    if isinstance(by, By):
        return by
    values = frame[by].unique() if len(frame) else []
    return By(by, values, [colour_at(index) for index in range(len(values))] if coloured else ())


def _by_look(by: By, rows: pd.DataFrame) -> list[tuple[Look, pd.DataFrame]]:
    """The groups that differ only in name, together."""
    looks = [replace(look, name="") for look in by.looks.values()]
    kinds = np.array([looks.index(look) for look in looks])[by.places(rows)]
    return [(looks[kind], rows[kinds == kind]) for kind in np.unique(kinds)]


def _text(label: Label, facet: Facet) -> str:
    return label if isinstance(label, str) else label.get(facet.value, "")


def _line(look: Look, **options: Any) -> Line2D:
    return Line2D([], [], color=look.colour or PALETTE[0], linewidth=look.width, **options)


def _ink(background: Any) -> str:
    return "black" if np.dot(to_rgb(background), (0.3, 0.59, 0.11)) > 0.53 else "white"


def _whiskers(ax: Axes, rows: pd.DataFrame, ends: Ends, y: np.ndarray, **look: Any) -> None:
    """As one broken line, which is far quicker to draw than many."""
    if ends and ends[0] in rows:
        x = np.column_stack([*(rows[end].to_numpy(float) for end in ends), np.full(len(y), np.nan)])
        ax.plot(x.ravel(), np.repeat(y, 3), linewidth=0.8, markeredgewidth=0.7, **look)


def _draw_cells(ax: Axes, cells: np.ndarray, low: float, high: float, decimals: int | None) -> Any:
    rows, columns = cells.shape
    if not high > low:
        low, high = (low, low + max(1, abs(low))) if math.isfinite(low) else (0, 1)
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    mesh = ax.pcolormesh(*edges, cells, cmap=SEQUENTIAL, vmin=low, vmax=high, rasterized=cells.size > 2000)
    texts = {
        place: number(value) if decimals is None else f"{value:.{decimals}f}"
        for place, value in np.ndenumerate(cells)
        if np.isfinite(value)
    }
    longest = max(map(len, texts.values()), default=0)
    if rows <= _MOST_NAMES_UP_THE_SIDE and longest * columns <= 1.25 * style.letters_across(ax):
        for (row, column), text in texts.items():
            colour = _ink(mesh.to_rgba(cells[row, column]))
            ax.text(column, row, text, ha="center", va="center", size=6, color=colour, in_layout=False)
    ax.spines[:].set_visible(False)
    ax.tick_params(length=0)
    return mesh
