"""How far species moved along a gradient, against how far the climate did."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from evosim.analysis.intervals import margin
from evosim.config.errors import ConfigError
from evosim.ecosystem.report import patches
from evosim.ecosystem.report.drawing import Key, Only, case_panels, draw_band, landscape_study, mean_of
from evosim.ecosystem.report.marks import mark_plans, plans_key
from evosim.report.colours import CONTRAST, GREY
from evosim.report.parts import Cell, Finding, Paragraph, Part, Picture, Table
from evosim.report.study import Case, Sources, Study
from evosim.report.style import add_key, styled
from evosim.report.words import MISSING, Measure, listed, quoted

_MOVED = Measure("moved", "Rows moved")
_LINES: dict[str, tuple[str, str, Any]] = {
    "isotherms": ("The climate's isotherms", "black", (0, (3, 1.5))),
    "centre": ("The population's centre", CONTRAST[1], "-"),
    "ranges": ("Species' ranges", CONTRAST[0], "-"),
}
_NO_GRADIENT = "no climate gradient runs from the top row to the bottom one"


@styled
def plot_range_shift(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The rows moved by the isotherms, the population's centre and, with that table, species' `ranges`."""
    study = landscape_study(results, only, "patches")
    if not (found := study.once(patches.shifts)):
        raise ConfigError(f"there is no range shift to plot: {_NO_GRADIENT}. Set landscape.gradient")
    grid, drawn = case_panels(study, ax, "Round", "Rows moved towards the cold", list(found)), set()
    for panel, case in grid:
        shift = found[case]
        panel.axhline(0, color=GREY, linewidth=0.4)
        for name, (_, colour, dash) in _LINES.items():
            if (runs := getattr(shift, name)) is not None:
                shown = mean_of(runs)[None] if name == "isotherms" else runs
                draw_band(panel, shift.rounds, shown, colour, dash, samples=0)
                drawn.add(name)
        mark_plans(panel, study, case, shift.rounds[0], shift.rounds[-1])
    key: Key = [
        (Line2D([], [], color=colour, linestyle=dash), label)
        for name, (label, colour, dash) in _LINES.items()
        if name in drawn
    ]
    key += [(Patch(color=GREY, alpha=0.2, linewidth=0), "Middle 80% of runs")] * (study.replicates > 1)
    add_key(grid[0][0], key + plans_key(study), own_figure=ax is None)
    return grid[0][0]


def shift_parts(study: Study) -> Iterator[Part]:
    found, cases = study.once(patches.shifts), patches.mapped(study)
    if flat := [case for case in cases if case not in found]:
        yield Paragraph(f"No range shift is measured{_among(study, flat)}: {_NO_GRADIENT}.")
    if steady := [case for case in found if not patches.warms(study, case)]:
        yield Paragraph(
            f"There is no lasting warming or cooling to follow{_among(study, steady)}: no trend, measured "
            "series or change of climate.mean."
        )
    if len(steady) == len(found):
        return
    caption = (
        "Since the end of the burn-in. The isotherms move by the warming over the gradient per row, even "
        "past the map's edge. The population's centre also moves when species die at one end and others "
        "arrive at the other. "
    )
    if any(shift.ranges is not None for shift in found.values()):
        caption += (
            "Species' ranges, from the ranges table, don't: they add up the moves of the species alive in "
            "two surveys running, weighted by population."
        )
    else:
        caption += (
            "It comes from the patches table; for species' own ranges, set record.tables: [all, ranges]."
        )
    yield Picture(
        "range-shift", "Range shift against the climate's", caption, lambda: plot_range_shift(study)
    )
    yield _table(study)


def shift_findings(study: Study) -> Iterator[Finding]:
    found = {case: shift for case, shift in study.once(patches.shifts).items() if patches.warms(study, case)}
    name = "centre" if any(shift.ranges is None for shift in found.values()) else "ranges"
    ends = {case: _end(getattr(shift, name)) for case, shift in found.items()}
    ranked = sorted((case for case in ends if np.isfinite(ends[case][0])), key=lambda case: -ends[case][0])
    sentences = [
        f"the isotherms moved {_MOVED.show(_end(found[case].isotherms)[0])} rows towards the cold"
        f"{_among(study, [case])}, and {_LINES[name][0].lower()} moved {_MOVED.estimate(*ends[case])}"
        for case in dict.fromkeys(ranked[:1] + ranked[-1:])
    ]
    if sentences:
        between = " The other cases shown lie between." * (len(ranked) > 2)
        yield Finding(f"After the burn-in, {'; '.join(sentences)}.{between}")


def _among(study: Study, cases: list[Case]) -> str:
    return f" in {listed(quoted(case.label) for case in cases)}" * (study.summary["case"].nunique() > 1)


def _end(runs: np.ndarray | None) -> tuple[float, float, float]:
    """The mean in the last round and its 95% interval, over the runs that have a value there."""
    values = np.array([]) if runs is None else runs[np.isfinite(runs[:, -1]), -1]
    if not len(values):
        return np.nan, np.nan, np.nan
    half = float(margin(values.std(ddof=min(1, len(values) - 1)), len(values)))
    # Runs that can't differ, as under one trend or without dispersal, get no interval.
    half = half if half > 1e-9 else np.nan
    return values.mean(), values.mean() - half, values.mean() + half


def _table(study: Study) -> Table:
    found, rows = study.once(patches.shifts), []
    names = [name for name in _LINES if any(getattr(shift, name) is not None for shift in found.values())]
    for case, shift in found.items():
        cells = [Cell(case.label, colour=case.colour), Cell(f"{shift.rounds[0]:,} to {shift.rounds[-1]:,}")]
        for mean, low, high in (_end(getattr(shift, name)) for name in names):
            cells.append(Cell(_MOVED.show(mean), _MOVED.interval(low, high)))
        rows.append(cells)
    caption = (
        "Means over replicates, with 95% intervals. " * (study.replicates > 1)
        + f"A run that was empty at either end is left out, and {MISSING} means that all were."
    )
    header = [study.case_heading, "Rounds", *(_LINES[name][0] for name in names)]
    return Table("Rows moved towards the cold", header, rows, caption, labels=2)
