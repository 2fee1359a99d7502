"""Differences from the baseline, as dots with intervals."""

from __future__ import annotations

from collections.abc import Sequence

from matplotlib.axes import Axes

from evosim.config.errors import ConfigError
from evosim.report.estimates import differences, draw_dots
from evosim.report.study import Sources, as_study
from evosim.report.style import panels, plain_ticks, styled
from evosim.report.words import Measure, as_measure, wrapped


@styled
def plot_differences(
    results: Sources,
    measures: str | Measure | Sequence[str | Measure],
    ax: Axes | None = None,
) -> Axes:
    """Each scenario's or sweep point's difference from the baseline, in a panel for each summary column."""
    study = as_study(results)
    chosen = [as_measure(m) for m in ([measures] if isinstance(measures, str | Measure) else measures)]
    tables = [differences(study, measure) for measure in chosen] if study.baseline else []
    if not tables or tables[0].empty:
        raise ConfigError("there is nothing to compare: that takes two scenarios or two points of a grid")
    rows = tables[0].to_dict("records")
    names = [study.label(row) for row in rows]
    colours = [study.colour(row["scenario"]) for row in rows]
    columns = 5 if max(map(len, names)) <= 14 else 3
    grid = [ax] if ax is not None else panels(len(chosen), columns, 0.55 + 0.24 * len(rows), sharey=True)[1]
    for panel, measure, table in zip(grid, chosen, tables, strict=False):
        draw_dots(panel, names, table, colours, value="difference", factor=measure.factor, reference=0)
        plain_ticks(panel.xaxis, 2 if len(grid) > 2 else 5)
        unit = "percentage points" if measure.percent else measure.unit
        panel.set(
            title=wrapped(measure.name, 80 // min(columns, len(grid))),
            xlabel=f"Difference\n({unit})" if unit else "Difference",
        )
    return grid[0]
