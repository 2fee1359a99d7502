"""How designed species fare."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator

import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError, unknown
from evosim.ecosystem.analysis.persistence import chance_of_lasting
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.drawing import (
    Only,
    case_key,
    dots_height,
    draw_case_dots,
    draw_together,
    ecosystem_study,
    in_case,
    panels_for,
    share_labels,
    together_key,
)
from evosim.ecosystem.report.marks import change_key, mark_changes
from evosim.ecosystem.report.measures import POSITIVE, ROUND_LABELS
from evosim.report.estimates import MOST_ROWS
from evosim.report.parts import Cell, Finding, Picture, Section, Table
from evosim.report.study import Case, Sources, Study
from evosim.report.style import add_key, from_zero, label_axes, one_panel, styled
from evosim.report.words import Measure, listed, number, wrapped

_MOST_NAMES = 12
_CHANCE = Measure("chance", "Chance that any is alive at the end", percent=True)
_ALIVE = Measure("species", "Species alive at the end", limits=POSITIVE)


def introductions_section(study: Study) -> Section:
    if (table := study.once(_lasting)).empty:
        return Section("Introductions", [])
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
    return Section(
        "Introductions",
        [
            Picture("introduced", "Introduced species", curves, lambda: plot_introduced(study)),
            Picture("lasting", "The chance of lasting", chance, lambda: plot_lasting(study)),
            Table("How each design ended", header, rows, note, labels=2),
        ],
    )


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
    """The population of each introduced design, or just `name`, over time."""
    study = ecosystem_study(results, only, "introduced")
    timelines, names = study.once(reading.introduced_over_time), _names(study)
    if name is not None and name not in names:
        raise ConfigError(unknown("introduced name", name, names))
    grid = panels_for(
        [name] if name else names[:_MOST_NAMES], ax, 2 if len(names) < 5 else 3, 1.9, sharex=True
    )
    for panel, design in grid:
        for case in study.cases:
            if (line := timelines.get(case.number)) and design in line.values:
                draw_together(panel, study, case, line.rounds, line.values[design])
                mark_changes(panel, reading.changes_of(study, case), line.rounds[0], line.rounds[-1])
        label_axes(panel, "Round", ROUND_LABELS["population"], wrapped(design, 26, 2), ticks=4)
        from_zero(panel)
    rounds = [entry["round"] for case in study.cases for entry in _entries(study, case)]
    first = 0 if any(study.setting(case, "species.file") for case in study.cases) else min(rounds)
    last = grid[0][0].get_xlim()[1]
    grid[0][0].set_xlim(max(0, first - max(1, (last - first) / 20)), last)
    share_labels([panel for panel, _ in grid], "Round", ROUND_LABELS["population"])
    add_key(grid[0][0], together_key(study) + change_key(study), own_figure=ax is None)
    return grid[0][0]


@styled
def plot_lasting(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """Each introduced design's chance of lasting to the end, with its interval."""
    study = ecosystem_study(results, only, "introduced")
    names = _names(study)[:_MOST_NAMES]
    panel = one_panel(ax, 0.6 + 1.5 * dots_height(len(names), len(study.cases)))
    draw_case_dots(panel, study.cases, study.once(_lasting), "name", names, ("chance", "low", "high"), 100)
    panel.set(xlim=(-1, 101), xlabel=_CHANCE.label)
    add_key(panel, case_key(study.cases, dots=True), own_figure=ax is None)
    return panel


def _entries(study: Study, case: Case) -> list[dict]:
    return [{"round": 1, "count": 1} | entry for entry in study.setting(case, "introductions", [])]


def _names(study: Study) -> list[str]:
    if (table := study.once(_lasting)).empty:
        raise ConfigError("no species was introduced in these runs")
    return list(table["name"].unique())


def _lasting(study: Study) -> pd.DataFrame:
    """By `name` and `case`: `chance_of_lasting`, the `count` introduced and the `mean` of them alive."""
    rows = study.once(reading.last_rows, "introduced", ("name", "species", "population"))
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
