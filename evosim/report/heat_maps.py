"""A summary measure over two swept settings."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evosim.config.errors import ConfigError, unknown
from evosim.report.colours import SEQUENTIAL
from evosim.report.estimates import means
from evosim.report.responses import Flag, axis_values, cross, swept_key
from evosim.report.study import Sources, Study, as_study
from evosim.report.style import colour_bar, draw_cells, name_columns, one_panel, panels, styled
from evosim.report.words import Measure, as_measure, setting_text, wrapped

_MOST_NAMES, _FULL_SIZE_CROSSES = 12, 30


@styled
def plot_heat_map(
    results: Sources,
    measure: str | Measure,
    x: str | None = None,
    y: str | None = None,
    ax: Axes | None = None,
    *,
    scenario: str | None = None,
    flag: Flag | None = None,
) -> Axes:
    """A summary column's mean over two keys of a grid, in one scenario. Each defaults to the first."""
    study, measure = as_study(results), as_measure(measure)
    if study.sampled:
        raise ConfigError(f"a heat map needs a grid, and this design is {study.design}; try plot_response")
    if scenario is not None and scenario not in study.scenarios:
        raise ConfigError(unknown("scenario", scenario, study.scenarios))
    x = swept_key(study, x, int(y is not None and study.axes[:1] == (y,)))
    y = swept_key(study, y, int(x == study.axes[0]))
    if x == y:
        raise ConfigError(f"a heat map needs two different keys, not {x} twice")
    panel = one_panel(ax, 3.4, 5.5)
    _draw([panel], study, measure, x, y, [scenario or study.scenarios[0]], flag)
    return panel


def heat_maps(
    study: Study, measures: Sequence[Measure], x: str, y: str, scenarios: Sequence[str], flag: Flag | None
) -> Figure:
    """The scenarios of one measure stand in a column, and share a colour scale."""
    height = float(np.clip(1.1 + 0.25 * len(axis_values(study, y)), 1.9, 3.0))
    figure, grid = panels(len(measures) * len(scenarios), min(2, len(measures)), height)
    for index, measure in enumerate(measures):
        _draw(grid[index :: len(measures)], study, measure, x, y, scenarios, flag)
    return figure


def _draw(
    grid: Sequence[Axes],
    study: Study,
    measure: Measure,
    x: str,
    y: str,
    scenarios: Sequence[str],
    flag: Flag | None,
) -> None:
    columns, rows = ([setting_text(value) for value in axis_values(study, key)] for key in (x, y))

    def places(table: pd.DataFrame) -> tuple[Any, Any]:
        return tuple(
            pd.Index(names).get_indexer(table[k].map(setting_text)) for names, k in ((rows, y), (columns, x))
        )

    table = means(study, measure, ["scenario", x, y])
    table = table[table["scenario"].isin(scenarios)].assign(value=table["mean"] * measure.factor)
    flagged = study.summary[study.summary["case"].isin(flag.cases if flag else [])].drop_duplicates("case")
    shrink = min(1, _FULL_SIZE_CROSSES / max(len(rows), len(columns)))
    for ax, name in zip(grid, scenarios, strict=True):
        own, cells = table[table["scenario"] == name], np.full((len(rows), len(columns)), np.nan)
        cells[places(own)] = own["value"]
        mesh = draw_cells(ax, cells, SEQUENTIAL, table["value"].min(), table["value"].max())
        row, column = places(flagged[flagged["scenario"] == name])
        for colour, width in (("white", 2.2), ("black", 0.9)):
            ax.plot(
                column + 0.3, row + 0.3, color=colour, **cross(shrink * (3.5 + width / 3), shrink * width)
            )
        name_columns(ax, columns)
        step = -(-len(rows) // _MOST_NAMES)
        ax.set_yticks(range(0, len(rows), step), [wrapped(text, 16, 2) for text in rows[::step]])
        title = f"{measure.name}: {name}" if len(study.scenarios) > 1 else measure.name
        ax.set(xlabel=x, ylabel=y, title=wrapped(title, 38, 2))
        colour_bar(ax, mesh, measure.label.removeprefix(measure.name).strip(" ()"))
