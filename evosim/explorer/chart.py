"""The explorer's figure, drawn by plotly.js.

plotly's own widget sends only changes, so a reloaded page misses them. This one's state is the whole figure.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import anywidget
import numpy as np
import pandas as pd
import traitlets
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from evosim.api.run import Run
from evosim.explorer.view import Map, Panel, View
from evosim.report.colours import CONTRAST, PALE, PALETTE, SEQUENTIAL

_COLOURS = (PALETTE[2], *PALETTE[:2], CONTRAST[1], *PALETTE[3:])
#: The founders have their effect within this many rounds, or a tenth of a shorter run.
_OPENING = 30
#: An opening peak this many times all that follows is a spike.
_SPIKE = 1.5
_SCRIPT = """
const config = {
  // The buttons are named, since plotly's own choice has one that uploads the figure.
  modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", "toImage"]],
  displaylogo: false,
  doubleClick: "autosize",
};
async function render({ model, el }) {
  // Once for the page, and not as part of this module, which anywidget gives only two seconds to load.
  const source = new Blob([model.get("library")], { type: "text/javascript" });
  window.evosimPlotly ??= import(URL.createObjectURL(source)).then(() => window.Plotly);
  const Plotly = await window.evosimPlotly;
  const plot = el.appendChild(document.createElement("div"));
  const draw = () => Plotly.react(plot, { ...JSON.parse(model.get("figure")), config });
  const box = new ResizeObserver(() => plot.offsetWidth && Plotly.Plots.resize(plot));
  draw().then(() => box.observe(plot));
  model.on("change:figure", draw);
  return () => { box.disconnect(); Plotly.purge(plot); };
}
export default { render };
"""


class Chart(anywidget.AnyWidget):
    _esm = _SCRIPT
    library = traitlets.Unicode(get_plotlyjs()).tag(sync=True)
    #: plotly's `data` and `layout`, as JSON.
    figure = traitlets.Unicode().tag(sync=True)
    #: Whether a founders' spike runs off the top.
    clipped = False

    def draw(self, view: View, run: Run, kept: Run | None, runs: int, resets: int) -> None:
        """A zoom on values lasts until `runs` changes, and one on rounds or a hidden line until `resets`."""
        tables = [each.rounds for each in (run, kept) if each]
        layout: dict[str, Any] = {
            "height": 410,
            "margin": {"l": 65, "r": 10, "t": 50, "b": 36},
            "font": {"size": 11},
            "hovermode": "x unified",
            "hoversubplots": "axis",
            "uirevision": f"reset {resets}",
            "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
            "xaxis": {
                "title": {"text": "Round"},
                "domain": (0, 0.64 if view.map else 1),
                "anchor": f"y{len(view.panels)}",
                "showgrid": False,
                "hoverformat": ",d",
            },
        }
        traces, colours, self.clipped = [], cycle(_COLOURS), False
        edges = 1 - np.cumsum([0, *(p.height for p in view.panels)]) / sum(p.height for p in view.panels)
        for number, panel in enumerate(view.panels, 1):
            ceiling = _ceiling(panel, tables)
            self.clipped |= ceiling is not None
            layout["yaxis" if number == 1 else f"yaxis{number}"] = {
                "title": {"text": panel.label.replace("\n", "<br>")},
                "domain": (max(0, edges[number]), edges[number - 1] - 0.04 * (number > 1)),
                "gridcolor": PALE,
                "automargin": True,
                "uirevision": f"run {runs}",
                "autorangeoptions": {"clipmax": ceiling},
                **({"rangemode": "tozero", "tickformat": ",~f"} if panel.amounts else {"nticks": 5}),
            }
            for (column, name), colour in zip(panel.curves.items(), colours, strict=False):
                for is_kept, table in enumerate(tables):
                    traces.append(_line(table, column, name, colour, bool(is_kept)) | {"yaxis": f"y{number}"})
        if view.map:
            cells, axes = _map(view.map, run, len(view.panels) + 1)
            traces, layout = traces + cells, layout | axes
        self.figure = to_json_plotly({"data": traces, "layout": layout})


def _ceiling(panel: Panel, tables: Sequence[pd.DataFrame]) -> float | None:
    """Where to end the axis, if a spike would flatten the curves."""
    peaks, tops = [], []
    for table in tables:
        highest = table[list(panel.curves)].max(axis=1)
        later = highest[table["round"] > min(_OPENING, table["round"].max() // 10)].max()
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
        "z": np.where(shown.land & np.isnan(values), 1, None).tolist(),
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
