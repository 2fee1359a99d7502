"""A study's cases in frames, charts and sentences."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from evosim.report.charts import By, Chart, Look
from evosim.report.parts import Picture
from evosim.report.study import Case, Study
from evosim.report.words import quoted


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


def columns_for(cases: Sequence[Case]) -> int:
    """A row for each scenario of a sweep, if that fits."""
    scenarios = len({case.scenario for case in cases})
    if 1 < scenarios < len(cases) and len(cases) % scenarios == 0 and len(cases) // scenarios <= 5:
        return len(cases) // scenarios
    most = 4 if len(cases) in (7, 8) or len(cases) > 9 else 3
    return math.ceil(len(cases) / math.ceil(len(cases) / most))


def why_empty(study: Study, table: str, otherwise: str) -> dict[int, str]:
    """What each case's panel says if it has nothing to show."""
    return {c.number: otherwise if table in c.tables else "Not recorded" for c in study.cases}


def in_case(study: Study, case: Case) -> str:
    """Words that say which case a sentence is about, with a leading space; none if there is only one."""
    return f" in {quoted(case.label)}" if len(study.cases) > 1 else ""


def picture(
    study: Study, plot: Callable[..., Any], title: str, caption: str, name: str = "", **options: Any
) -> Picture:
    """Unless it has a `name`, its files are named after the function that draws it."""
    name = name or plot.__name__.removeprefix("plot_").replace("_", "-")
    return Picture(name, title, caption, partial(plot, study, **options))


def interval_note(study: Study) -> str:
    return " Means over replicates, with 95% intervals." * (study.replicates > 1)
