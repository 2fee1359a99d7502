"""The explorer's figure, as the data that plotly.js draws."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from evosim.api.run import Run
from evosim.explorer.view import Map, Panel, View
from evosim.report.colours import CONTRAST, PALE, PALETTE, SEQUENTIAL

_COLOURS = (PALETTE[2], *PALETTE[:2], CONTRAST[1], *PALETTE[3:])
#: The founders have their effect within this many rounds, or a tenth of a shorter run.
_OPENING = 30
#: An opening peak this many times all that follows is a spike.
_SPIKE = 1.5
_CONFIG = {
    # The buttons are named, since plotly's own choice has one that uploads the figure.
    "modeBarButtons": [["zoom2d", "pan2d", "autoScale2d", "toImage"]],
    "displaylogo": False,
    "doubleClick": "autosize",
}
_LAYOUT = {
    "height": 410,
    "margin": {"l": 65, "r": 10, "t": 50, "b": 36},
    "font": {"size": 11},
    "hovermode": "x unified",
    "hoversubplots": "axis",
    "hoverlabel": {"namelength": -1},
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
}


def figure_of(view: View, runs: Sequence[Run], tries: int, resets: int) -> dict[str, Any]:
    """Of the run on show and perhaps a kept one.

    A zoom on values lasts until `tries` changes. One on rounds, or a hidden line, lasts until `resets` does.
    """
    rounds = {"title": {"text": "Round"}, "showgrid": False, "hoverformat": ",d"}
    rounds |= {"domain": (0, 0.64 if view.map else 1), "anchor": f"y{len(view.panels)}"}
    layout: dict[str, Any] = _LAYOUT | {"xaxis": rounds, "uirevision": f"reset {resets}"}
    traces, colours = [], cycle(_COLOURS)
    heights = np.cumsum([0, *(panel.height for panel in view.panels)])
    edges = 1 - heights / heights[-1]
    for number, panel in enumerate(view.panels, 1):
        layout["yaxis" if number == 1 else f"yaxis{number}"] = {
            "title": {"text": panel.label.replace("\n", "<br>"), "standoff": 6},
            "domain": (edges[number], edges[number - 1] - 0.04 * (number > 1)),
            "gridcolor": PALE,
            "automargin": True,
            "uirevision": f"try {tries}",
            "autorangeoptions": {"clipmax": ceiling(panel, runs)},
            **({"rangemode": "tozero", "tickformat": ",~f"} if panel.amounts else {"nticks": 5}),
        }
        for (column, name), colour in zip(panel.curves.items(), colours, strict=False):
            lines = (_line(run.rounds, column, name, colour, kept=n > 0) for n, run in enumerate(runs))
            traces += [line | {"yaxis": f"y{number}"} for line in lines]
    cells, axes = _map(view.map, runs[0], len(view.panels) + 1) if view.map else ([], {})
    return {"data": traces + cells, "layout": layout | axes, "config": _CONFIG}


def ceiling(panel: Panel, runs: Sequence[Run]) -> float | None:
    """Where to end the axis, if a spike would flatten the curves."""
    peaks, tops = [], []
    for table in (run.rounds for run in runs):
        rounds, highest = table["round"].to_numpy(), np.fmax.reduce([table[name] for name in panel.curves])
        later = highest[rounds > min(_OPENING, rounds[-1] // 10)].max(initial=0)
        peaks.append(highest.max())
        tops.append(1.2 * later if peaks[-1] > _SPIKE * later > 0 else peaks[-1])
    return max(tops) if panel.amounts and max(peaks) > max(tops) else None


def _line(table: pd.DataFrame, column: str, name: str, colour: str, kept: bool) -> dict[str, Any]:
    return {
        "uid": f"{column}-{kept}",
        "x": table["round"].tolist(),
        "y": table[column].tolist(),
        "mode": "lines",
        "name": f"{name}, kept" if kept else name,
        "line": {"color": colour, "width": 1.3, "dash": "4px,3px" if kept else "solid"},
        "opacity": 0.55 if kept else 1,
        # One click hides the line of both runs.
        "legendgroup": column,
        "showlegend": not kept,
        "yhoverformat": ",d" if table[column].dtype.kind == "i" else ",.4~r",
    }


def _map(shown: Map, run: Run, axis: int) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    """The traces and the axes. A lost patch is grey."""
    last = run.patches[run.patches["round"] == run.rounds["round"].max()]
    values = np.full(shown.land.shape, np.nan)
    values[last["row"], last["column"]] = last[shown.column]
    cells = {"type": "heatmap", "xaxis": "x2", "yaxis": f"y{axis}", "hoverongaps": False}
    lost = {
        "z": np.where(shown.land & np.isnan(values), 1, np.nan).tolist(),
        "colorscale": [(0, PALE), (1, PALE)],
        "showscale": False,
        "hovertemplate": "Row %{y}, column %{x}: lost<extra></extra>",
    }
    intact = {
        "z": values.tolist(),
        "zmin": 0,
        "zmax": max(last[shown.column], default=0) or 1,
        "colorscale": SEQUENTIAL.capitalize(),
        "hovertemplate": "Row %{y}, column %{x}: %{z:,~r}<extra></extra>",
        "colorbar": {
            "title": {"text": shown.label, "side": "top"},
            **{"orientation": "h", "thickness": 10, "len": 0.28, "x": 0.85, "y": 0.16, "yanchor": "top"},
        },
    }
    plain = {"constrain": "domain", "showgrid": False, "zeroline": False, "tickformat": ",~f", "nticks": 4}
    rows = {"domain": (0.26, 1), "anchor": "x2", "scaleanchor": "x2", "autorange": "reversed"}
    axes = {"xaxis2": plain | {"domain": (0.72, 1), "anchor": f"y{axis}"}, f"yaxis{axis}": plain | rows}
    return [cells | lost, cells | intact], axes
