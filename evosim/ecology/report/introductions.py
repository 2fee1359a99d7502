"""How the user's own species fare."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError
from evosim.ecology.persistence import chance_of_lasting
from evosim.ecology.report.drawing import draw_runs, mark_plans, plot_of, samples_together
from evosim.ecology.report.findings import where_they_reach
from evosim.ecology.report.measures import HEADCOUNT, POSITIVE
from evosim.ecology.report.reading import bands, in_percent, last_rows, tidy, timelines
from evosim.experiment.stored_settings import if_readable
from evosim.report.cases import by_case, labelled, picture
from evosim.report.charts import By, Chart, picked, rows_height
from evosim.report.estimates import MOST_ROWS
from evosim.report.parts import Cell, Finding, Part, Table
from evosim.report.study import Case, Study
from evosim.report.trends import contenders
from evosim.report.words import Measure, listed, number

_MOST_NAMES = 12
_CHANCE = Measure("chance", "Chance that any is alive at the end", percent=True)
_ALIVE = Measure("species", "Species alive at the end", limits=POSITIVE)


def introduction_parts(study: Study) -> Iterator[Part]:
    if (table := study.once(_lasting)).empty:
        return
    rows = []
    for row in table.head(MOST_ROWS).to_dict("records"):
        among = f" of {row['count']:,.0f}" if row["count"] > 0 else ""
        alive = Cell(number(row["mean"]) + among, _ALIVE.interval(row["low_alive"], row["high_alive"]))
        lasted = _CHANCE.cell(row["chance"], row["low"], row["high"])
        rows.append([Cell(row["name"]), study.case(row["case"]).cell, lasted, alive, Cell(f"{row['n']:,}")])
    header = ["Design", study.case_heading, _CHANCE.name, _ALIVE.name, "Replicates"]
    note = "With 95% intervals." + " Daughters are not counted." * ("lineages" in study.tables)
    note += f" These are the first {MOST_ROWS} of {len(table):,} rows." if len(table) > MOST_ROWS else ""
    curves = "The population of all the species of one design together."
    curves += f" These are the first {_MOST_NAMES} designs." if table["name"].nunique() > _MOST_NAMES else ""
    chance = "The share of runs that end with at least one species of the design, with Wilson's 95% interval."
    yield picture(study, plot_introduced, "Introduced species", curves)
    yield picture(study, plot_lasting, "The chance of lasting", chance)
    yield Table("How each design ended", header, rows, note, labels=2)


def introduction_findings(study: Study) -> Iterator[Finding]:
    if (table := study.once(_lasting)).empty:
        return
    lasted = [
        f"{name} {''.join(where_they_reach(study, contenders(rows, 'chance'), _CHANCE))}"
        for name, rows in table.sort_values("chance", ascending=False).groupby("name", sort=False)
        if rows["chance"].any()
    ]
    lead = "Each introduced design's best" if len(study.cases) > 1 else "The introduced designs'"
    sentences = [f"{lead} chance of lasting to the end: {listed(lasted)}."] if lasted else []
    if lost := [name for name, rows in table.groupby("name", sort=False) if not rows["chance"].any()]:
        sentences.append(f"Died out in every run: {listed(lost)}.")
    yield Finding(" ".join(sentences))


@plot_of("introduced")
def plot_introduced(study: Study, ax: Axes | None = None, *, name: str | None = None) -> Axes:
    """The population of each introduced design, over time.

    name: just the design of this name.
    """
    names = picked("introduced name", name, _names(study))[:_MOST_NAMES]
    lines = timelines(study, "introduced", ["population"], "name")
    frame = tidy(lines, partial(bands, samples=samples_together(study)), "name")
    frame = labelled(study, frame.rename(columns={"mean": "population"}))
    layout: dict[str, Any] = {"share": "x", "columns": 2 if len(names) < 5 else 3, "height": 1.9}
    chart = Chart(frame, ax, panels=By("name", names), x="Round", y=HEADCOUNT, **layout)
    draw_runs(chart, study, "population", by_case(study), marked=False)
    mark_plans(chart, study, events=False)
    first = min((one.round for case in study.cases for one in _designs(case)), default=0)
    last = chart.first.get_xlim()[1]
    chart.first.set_xlim(max(0, first - max(1, (last - first) / 20)), last)
    return chart.finish(from_zero=True)


@plot_of("introduced")
def plot_lasting(study: Study, ax: Axes | None = None) -> Axes:
    """Each introduced design's chance of lasting to the end, with its interval."""
    names = _names(study)[:_MOST_NAMES]
    table = study.once(_lasting)[["case", "name", "chance", "low", "high", "n"]]
    frame = in_percent(table[table["name"].isin(names)], "chance")
    height = 0.1 + 1.5 * rows_height(len(names), len(study.cases))
    chart = Chart(labelled(study, frame), ax, x=_CHANCE.label, height=height)
    chart.intervals("percent", "name", by_case(study))
    chart.first.set_xlim(-1, 101)
    return chart.finish()


def _names(study: Study) -> list[str]:
    if (table := study.once(_lasting)).empty:
        raise ConfigError("no species was introduced in these runs")
    return list(table["name"].unique())


def _lasting(study: Study) -> pd.DataFrame:
    """By `name` and `case`: `chance_of_lasting`, the `count` introduced and the `mean` of them alive."""
    rows = last_rows(study, "introduced", ("name", "species", "population"))
    if rows.empty:
        return rows
    counts: Counter[tuple[int, str]] = Counter()
    for case in study.cases:
        for design in _designs(case):
            counts[case.number, design.name] += getattr(design, "count", 1)
    alive = aggregate(rows, "species", ["case", "name"])
    table = chance_of_lasting(rows, "case").merge(alive, on=["case", "name", "n"], suffixes=("", "_alive"))
    table["count"] = [counts.get(key, math.nan) for key in zip(table["case"], table["name"], strict=True)]
    table["place"] = pd.factorize(table["name"])[0]
    return table.query("count != 0").sort_values(["place", "case"])


def _designs(case: Case) -> Sequence[Any]:
    """None at all if the folder's copy of a species file can't be read."""
    return () if if_readable(case.settings.species, "listed") is None else case.settings.designs
