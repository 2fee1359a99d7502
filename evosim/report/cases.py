"""A study's cases in frames, charts and sentences."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from evosim.report.charts import By, Chart, Look
from evosim.report.marks import mark_plans
from evosim.report.reading import BAND, has_table
from evosim.report.study import Case, Study
from evosim.report.words import quoted

#: A scenario's name, or values of `scenario` and swept keys.
Only = str | Mapping[str, Any] | None


def labelled(study: Study, frame: pd.DataFrame) -> pd.DataFrame:
    """A frame that has `case`, led by each case's `scenario` and swept keys."""
    labels = study.summary.drop_duplicates("case")[["case", "scenario", *study.axes]]
    return labels.merge(frame.astype({"case": "int64"}), "right", "case", suffixes=(" (swept)", ""))


def by_case(study: Study, cases: Sequence[Case] | None = None) -> By:
    """For lines, dots or panels. A study's only case goes without a name."""
    named = len(study.scenarios) * study.points > 1
    looks = {c.number: Look(c.label * named, c.colour, c.dash, c.marker) for c in cases or study.cases}
    return By("case", looks)


def case_chart(
    study: Study,
    frame: pd.DataFrame,
    ax: Axes | None,
    x: str,
    y: str,
    *,
    cases: Sequence[Case] | None = None,
    **options: Any,
) -> Chart:
    """A panel for each case, on the same scales. `options` are those of `Chart`."""
    cases = cases or study.cases
    columns = columns_for(cases)
    options = {"columns": columns, "height": 1.45 if len(cases) > columns else 1.9} | options
    options.setdefault("empty", "Not recorded")
    return Chart(labelled(study, frame), ax, panels=by_case(study, cases), x=x, y=y, **options)


def draw_runs(chart: Chart, study: Study, y: str, by: By | None = None, marked: bool = True) -> None:
    """A frame of `bands` over its rounds, `marked` with the planned events and changes."""
    chart.curves("round", y, by, band_name=BAND, linewidth=1.3 if study.replicates > 1 else 0.9)
    if marked:
        mark_plans(chart, study)


def samples_together(study: Study) -> int:
    """The `samples` of `bands` for cases that share a panel. The bands of many would hide their means."""
    return int(len(study.cases) <= 4)


def columns_for(cases: Sequence[Case]) -> int:
    """A row for each scenario of a sweep, if that fits."""
    scenarios = len({case.scenario for case in cases})
    if 1 < scenarios < len(cases) and len(cases) % scenarios == 0 and len(cases) // scenarios <= 5:
        return len(cases) // scenarios
    most = 4 if len(cases) in (7, 8) or len(cases) > 9 else 3
    return math.ceil(len(cases) / math.ceil(len(cases) / most))


def why_empty(study: Study, table: str, otherwise: str) -> dict[int, str]:
    """What each case's panel says if it has nothing to show."""
    return {c.number: otherwise if has_table(study, c, table) else "Not recorded" for c in study.cases}


def in_case(study: Study, case: Case) -> str:
    """Words that say which case a sentence is about, with a leading space; none if there is only one."""
    return f" in {quoted(case.label)}" if len(study.cases) > 1 else ""
