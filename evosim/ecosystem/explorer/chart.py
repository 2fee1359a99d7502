"""The explorer's figure. It is built once and only its data change, so a zoom or a hidden line stays."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from evosim.api.run import Run
from evosim.ecosystem.settings import EcosystemSettings
from evosim.report.colours import CONTRAST, PALE, PALETTE, SEQUENTIAL

#: A column's axis, colour, name and format.
_CURVES = {
    "climate": ("y", PALETTE[2], "Climate", ".3f"),
    "population": ("y2", PALETTE[0], "Population", ",d"),
    "herbivore_population": ("y2", PALETTE[1], "Herbivores", ",d"),
    "carnivore_population": ("y2", CONTRAST[1], "Carnivores", ",d"),
    "species": ("y3", PALETTE[3], "Species", ",d"),
}
_COUNTS = {"yaxis2": "population", "yaxis3": "species"}
#: The founders have their effect within this many rounds, or a tenth of a shorter run.
_OPENING = 30
#: An opening peak this many times all that follows is a spike.
_SPIKE = 1.5
#: The buttons are named, since plotly's own choice has one that uploads the figure.
_TOOLS = {
    "modeBarButtons": [["zoom2d", "pan2d", "autoScale2d", "toImage"]],
    "displaylogo": False,
    "doubleClick": "autosize",
    "responsive": True,
}


class Chart:
    """`current` and `kept` have the lines by column, and `map` the patches of a landscape."""

    def __init__(self) -> None:
        import plotly.graph_objects as go

        lines = [_line(column, kept) for column in _CURVES for kept in (False, True)]
        self.figure = go.FigureWidget([*lines, _map()], _layout())
        self.figure._config = self.figure._config | _TOOLS
        *drawn, self.map = self.figure.data
        self.current = dict(zip(_CURVES, drawn[::2], strict=True))
        self.kept = dict(zip(_CURVES, drawn[1::2], strict=True))
        #: Whether a founders' spike runs off the top.
        self.clipped = False

    def draw(self, run: Run, kept: Run | None) -> None:
        tables = [each.rounds for each in (run, kept) if each]
        layout, self.clipped = self.figure.layout, False
        with self.figure.batch_update():
            for lines, each in ((self.current, run), (self.kept, kept)):
                for column, line in lines.items():
                    line.x, line.y = (
                        each.rounds[name].to_numpy(float) if each else [] for name in ("round", column)
                    )
            for axis, column in _COUNTS.items():
                top = max(_ceiling(table, column) for table in tables)
                clipped = any(table[column].max() > top for table in tables)
                layout[axis].autorangeoptions.clipmax = top if clipped else None
                self.clipped |= clipped
            grid = _last_populations(run)
            self.map.visible = layout.xaxis2.visible = layout.yaxis4.visible = grid is not None
            self.map.z = grid
            # Even hidden, the map's panel would cover the curves that it stood over.
            domains = ((0, 0.98), (0.99, 1)) if grid is None else ((0, 0.64), (0.72, 1))
            layout.xaxis.domain, layout.xaxis2.domain = domains


def _ceiling(rounds: pd.DataFrame, column: str) -> float:
    """The highest value to make room for."""
    later = rounds[column][rounds["round"] > min(_OPENING, rounds["round"].max() // 10)].max()
    peak = rounds[column].max()
    return float(1.2 * later if peak > _SPIKE * later > 0 else peak)


def _last_populations(run: Run) -> list[list[float | None]] | None:
    """By row and column, with None where there is no patch."""
    assert isinstance(run.settings, EcosystemSettings)
    if not run.settings.landscape:
        return None
    last = run.patches[run.patches["round"] == run.patches["round"].max()]
    grid = np.full(run.settings.landscape.shape, None)
    grid[last["row"], last["column"]] = last["population"].tolist()
    return list(grid.tolist())


def _line(column: str, kept: bool) -> dict[str, Any]:
    axis, colour, name, form = _CURVES[column]
    return {
        "type": "scatter",
        "mode": "lines",
        "yaxis": axis,
        "name": f"{name}, kept" if kept else name,
        "line": {"color": colour, "width": 1.3, "dash": "4px,3px" if kept else "solid"},
        "opacity": 0.55 if kept else 1,
        # One click hides the line of both runs.
        "legendgroup": column,
        "showlegend": not kept,
        "hovertemplate": f"%{{y:{form}}}",
    }


def _map() -> dict[str, Any]:
    return {
        "type": "heatmap",
        "xaxis": "x2",
        "yaxis": "y4",
        "colorscale": SEQUENTIAL,
        "hoverongaps": False,
        "hovertemplate": "Row %{y}, column %{x}: %{z:,d}<extra></extra>",
        "colorbar": {
            "title": {"text": "Population at the end", "side": "top"},
            **{"orientation": "h", "thickness": 10, "len": 0.28, "x": 0.85, "y": 0.16, "yanchor": "top"},
        },
    }


def _layout() -> dict[str, Any]:
    def panel(title: str, low: float, high: float, **more: Any) -> dict[str, Any]:
        return {
            "title": {"text": title},
            "domain": (low, high),
            "gridcolor": PALE,
            "automargin": True,
            **more,
        }

    counts = {"rangemode": "tozero", "tickformat": ",~f"}
    cells = {"constrain": "domain", "showgrid": False, "zeroline": False, "tickformat": ",~f", "nticks": 4}
    return {
        "template": "none",
        "height": 410,
        "margin": {"l": 65, "r": 10, "t": 50, "b": 36},
        "font": {"size": 11},
        "hovermode": "x unified",
        "hoversubplots": "axis",
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": {"title": {"text": "Round"}, "anchor": "y3", "showgrid": False, "hoverformat": ",d"},
        "yaxis": panel("Climate<br>(+ is hot)", 0.79, 1, nticks=5),
        "yaxis2": panel("Population", 0.33, 0.75, **counts),
        "yaxis3": panel("Species", 0, 0.29, **counts),
        "xaxis2": {"anchor": "y4", **cells},
        "yaxis4": {
            "domain": (0.26, 1),
            "anchor": "x2",
            "scaleanchor": "x2",
            "autorange": "reversed",
            **cells,
        },
    }
