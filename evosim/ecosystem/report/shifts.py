"""How far species moved along a gradient, against how far the climate did."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.config.errors import ConfigError
from evosim.ecosystem.report import patches
from evosim.ecosystem.report.reading import landscape_study
from evosim.report.cases import Only, case_chart
from evosim.report.charts import By, Look
from evosim.report.colours import CONTRAST
from evosim.report.marks import mark_plans
from evosim.report.parts import Cell, Finding, Paragraph, Part, Picture, Table
from evosim.report.reading import BAND, bands, estimates
from evosim.report.study import Case, Sources, Study
from evosim.report.style import styled
from evosim.report.words import MISSING, Measure, listed, quoted

_MOVED = Measure("moved", "Rows moved")
_LINES = {
    "isotherms": Look("The climate's isotherms", "black", (0, (3, 1.5))),
    "centre": Look("The population's centre", CONTRAST[1]),
    "ranges": Look("Species' ranges", CONTRAST[0]),
}
_NO_GRADIENT = "no climate gradient runs from the top row to the bottom one"


@styled
def plot_range_shift(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The rows moved by the isotherms, the population's centre and, with that table, species' `ranges`."""
    study = landscape_study(results, only, "patches")
    if not (found := study.once(patches.shifts)):
        raise ConfigError(f"there is no range shift to plot: {_NO_GRADIENT}. Set landscape.gradient")
    frame = pd.concat(
        pd.DataFrame({"case": case.number, "measure": name, "round": shift.rounds, **bands(runs)})
        for case, shift in found.items()
        for name in _LINES
        if (runs := getattr(shift, name)) is not None
    ).drop(columns="first_run", errors="ignore")
    chart = case_chart(study, frame, ax, "Round", "Rows moved towards the cold", cases=list(found))
    chart.guide(y=0)
    lines = By("measure", {name: _LINES[name] for name in frame["measure"].unique()})
    chart.curves("round", "mean", lines, band_name=BAND)
    mark_plans(chart, study)
    return chart.finish()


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
            "It comes from the patches table; for species' own ranges, set `record.tables: [all, ranges]`."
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
        f"{_among(study, [case])}, and {_LINES[name].name.lower()} moved {_MOVED.estimate(*ends[case])}"
        for case in dict.fromkeys(ranked[:1] + ranked[-1:])
    ]
    if sentences:
        between = " The other cases shown lie between." * (len(ranked) > 2)
        yield Finding(f"After the burn-in, {'; '.join(sentences)}.{between}")


def _among(study: Study, cases: list[Case]) -> str:
    return f" in {listed(quoted(case.label) for case in cases)}" * (study.summary["case"].nunique() > 1)


def _end(runs: np.ndarray | None) -> tuple[float, float, float]:
    """The mean in the last round and its 95% interval, over the runs that have a value there."""
    last = np.full((1, 1), np.nan) if runs is None else runs[:, -1:]
    mean, low, high = (float(column[0]) for column in estimates(last).values())
    # Runs that can't differ, as under one trend or without dispersal, get no interval.
    return (mean, low, high) if high - low > 1e-9 else (mean, np.nan, np.nan)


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
    header = [study.case_heading, "Rounds", *(_LINES[name].name for name in names)]
    return Table("Rows moved towards the cold", header, rows, caption, labels=2)
