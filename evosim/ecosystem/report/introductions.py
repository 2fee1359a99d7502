"""How designed species fare."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError
from evosim.ecology.persistence import chance_of_lasting
from evosim.ecosystem.report.measures import HEADCOUNT, POSITIVE
from evosim.ecosystem.report.reading import ecosystem_study
from evosim.report import reading
from evosim.report.cases import Only, by_case, draw_runs, in_case, labelled, samples_together
from evosim.report.charts import By, Chart, picked, rows_height
from evosim.report.estimates import MOST_ROWS
from evosim.report.marks import mark_plans
from evosim.report.parts import Cell, Finding, Part, Table
from evosim.report.pictures import picture
from evosim.report.study import Case, Sources, Study
from evosim.report.style import styled
from evosim.report.words import Measure, listed, number

_MOST_NAMES = 12
_CHANCE = Measure("chance", "Chance that any is alive at the end", percent=True)
_ALIVE = Measure("species", "Species alive at the end", limits=POSITIVE)


def introduction_parts(study: Study) -> Iterator[Part]:
    if (table := study.once(_lasting)).empty:
        return
    rows = [
        [
            Cell(row["name"]),
            Cell(study.case(row["case"]).label, colour=study.case(row["case"]).colour),
            Cell(_CHANCE.show(row["chance"]), _CHANCE.interval(row["low"], row["high"])),
            Cell(
                number(row["mean"]) + (f" of {row['count']:,.0f}" if row["count"] > 0 else ""),
                _ALIVE.interval(row["alive_low"], row["alive_high"]),
            ),
            Cell(f"{row['n']:,}"),
        ]
        for row in table.head(MOST_ROWS).to_dict("records")
    ]
    header = ["Design", study.case_heading, _CHANCE.name, _ALIVE.name, "Replicates"]
    note = "With 95% intervals. Daughters are not counted."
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
    labels = {case.number: in_case(study, case) for case in study.cases}
    best = table.sort_values(["chance", "mean"], ascending=False, kind="stable").drop_duplicates("name")
    lasted = [
        f"{row['name']} {_CHANCE.estimate(row['chance'], row['low'], row['high'])}{labels[row['case']]}"
        for row in best.query("chance > 0").to_dict("records")
    ]
    lead = (
        "Each introduced design's best chance" if len(study.cases) > 1 else "The introduced designs' chance"
    )
    sentences = [f"{lead} of lasting to the end: {listed(lasted)}."] if lasted else []
    if lost := list(best.query("chance == 0")["name"]):
        sentences.append(f"Died out in every run: {listed(lost)}.")
    yield Finding(" ".join(sentences))


@styled
def plot_introduced(
    results: Sources, ax: Axes | None = None, *, only: Only = None, name: str | None = None
) -> Axes:
    """The population of each introduced design, over time.

    name: just the design of this name.
    """
    study = ecosystem_study(results, only, "introduced")
    names = picked("introduced name", name, _names(study))[:_MOST_NAMES]
    frame = reading.joined(
        pd.DataFrame(
            {
                "case": case,
                "name": design,
                "round": line.rounds,
                **reading.bands(runs, samples_together(study)),
            }
        )
        for case, line in reading.timelines(study, "introduced", ["population"], "name").items()
        for design, runs in line.values.items()
    )
    frame = labelled(study, frame.rename(columns={"mean": "population"}))
    layout: dict[str, Any] = {"share": "x", "columns": 2 if len(names) < 5 else 3, "height": 1.9}
    chart = Chart(frame, ax, panels=By("name", names), x="Round", y=HEADCOUNT, **layout)
    draw_runs(chart, study, "population", by_case(study), marked=False)
    mark_plans(chart, study, events=False)
    rounds = [entry["round"] for case in study.cases for entry in _entries(study, case)]
    first = 0 if any(study.setting(case, "species.file") for case in study.cases) else min(rounds)
    last = chart.first.get_xlim()[1]
    chart.first.set_xlim(max(0, first - max(1, (last - first) / 20)), last)
    return chart.finish(from_zero=True)


@styled
def plot_lasting(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """Each introduced design's chance of lasting to the end, with its interval."""
    study = ecosystem_study(results, only, "introduced")
    names = _names(study)[:_MOST_NAMES]
    table = study.once(_lasting)
    frame = reading.in_percent(
        table.loc[table["name"].isin(names), ["case", "name", "chance", "low", "high", "n"]], "chance"
    )
    height = 0.1 + 1.5 * rows_height(len(names), len(study.cases))
    chart = Chart(labelled(study, frame), ax, x=_CHANCE.label, height=height)
    chart.intervals("percent", "name", by_case(study))
    chart.first.set_xlim(-1, 101)
    return chart.finish()


def _entries(study: Study, case: Case) -> list[dict]:
    return [{"round": 1, "count": 1} | entry for entry in study.setting(case, "introductions", [])]


def _names(study: Study) -> list[str]:
    if (table := study.once(_lasting)).empty:
        raise ConfigError("no species was introduced in these runs")
    return list(table["name"].unique())


def _lasting(study: Study) -> pd.DataFrame:
    """By `name` and `case`: `chance_of_lasting`, the `count` introduced and the `mean` of them alive."""
    rows = reading.last_rows(study, "introduced", ("name", "species", "population"))
    if rows.empty:
        return rows
    counts: Counter[tuple[int, str]] = Counter()
    for case in study.cases:
        for entry in _entries(study, case):
            counts[case.number, str(entry["name"])] += entry["count"]
    alive = aggregate(rows, "species", ["case", "name"]).rename(
        columns={"low": "alive_low", "high": "alive_high"}
    )
    table = chance_of_lasting(rows, "case").merge(alive)
    # The stored settings name a species file, but don't say how many it lists.
    filed = {case.number for case in study.cases if study.setting(case, "species.file")}
    keys = zip(table["case"], table["name"], strict=True)
    table["count"] = [math.nan if key[0] in filed else counts[key] for key in keys]
    return (
        table.assign(place=pd.factorize(table["name"])[0]).query("count != 0").sort_values(["place", "case"])
    )
