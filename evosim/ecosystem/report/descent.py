"""Lineages and trait combinations, under descent."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Patch

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.drawing import (
    Key,
    Only,
    case_key,
    case_panels,
    dots_height,
    draw_case_dots,
    ecosystem_study,
    in_case,
)
from evosim.ecosystem.report.marks import change_key, mark_changes
from evosim.ecosystem.report.measures import ROUND_LABELS
from evosim.report.colours import PALE, ramp
from evosim.report.parts import Finding, Picture, Section
from evosim.report.study import Case, Sources, Study
from evosim.report.style import add_key, one_panel, say_empty, styled
from evosim.report.words import Measure, spaced

_LINEAGES, _COMBINATIONS = 8, 12
_SHARE = Measure("share", "Share of the final population", percent=True, limits=(0, 1))


def descent_section(study: Study) -> Section:
    parts = []
    if reading.with_descent(study) and "lineages" in study.tables:
        caption = (
            f"The first replicate's {_LINEAGES} largest lineages, by their peak share of the population. A "
            "lineage is a random newcomer and all its descendants. Each run has its own, so they aren't "
            "averaged."
        )
        parts.append(Picture("lineages", "The largest lineages", caption, lambda: plot_lineages(study)))
    if reading.with_descent(study) and "combinations" in study.tables:
        caption = (
            "Shares of the population at the last round, as means over replicates with 95% intervals. A run "
            "records its 50 commonest combinations, and the rest count as 0."
        )
        title = "The commonest trait combinations"
        parts.append(Picture("combinations", title, caption, lambda: plot_combinations(study)))
    return Section("Descent", parts)


def descent_findings(study: Study) -> Iterator[Finding]:
    if "combinations" in study.tables and len(table := study.once(_commonest)):
        # By the interval, since a share of the last few survivors of a collapse is large only by chance.
        top = table.sort_values(["low", "mean"], ascending=False).iloc[0]
        where = in_case(study, study.case(top["case"]))
        yield Finding(
            f"Under descent, the combination that spread most was the {top['combination']}, with "
            f"{_SHARE.estimate(top['mean'], top['low'], top['high'])} of the final population{where}."
        )


@styled
def plot_lineages(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The largest lineages of the first replicate, as stacked bands."""
    study = ecosystem_study(results, only, "lineages")
    cases, colours = _needing_descent(study), ramp(_LINEAGES)
    grid = case_panels(study, ax, "Round", ROUND_LABELS["population"], cases)
    for panel, case in grid:
        rows = reading.joined(study.pieces("lineages", ["round", "lineage", "population"], case.runs[:1]))
        if rows.empty:
            say_empty(panel, "No lineages")
            continue
        sizes = rows.pivot(index="round", columns="lineage", values="population")
        totals = sizes.sum(axis=1)
        for piece in study.pieces("rounds", ["round", "population"], case.runs[:1]):
            everyone = piece.set_index("round")["population"]
            # A survey that found no one left no row.
            stride = np.gcd.reduce(totals.index[:-1].to_numpy()) or len(everyone)
            empty = everyone.index[(everyone == 0) & (everyone.index % stride == 0)]
            totals = everyone[totals.index.union(empty)]
        sizes = sizes.reindex(totals.index).fillna(0)
        # Against the mean, or the last few survivors of a crash would look like giants.
        largest = sizes.div(totals.clip(lower=totals.mean()), axis=0).max().nlargest(_LINEAGES).index
        layers = [*sizes[largest].to_numpy().T, totals - sizes[largest].sum(axis=1)]
        panel.stackplot(
            totals.index, layers, colors=[*colours[: len(largest)], PALE], edgecolor="white", lw=0.3
        )
        mark_changes(panel, reading.changes_of(study, case), totals.index[0], totals.index[-1])
        panel.set_xmargin(0)
    key: Key = [
        (Patch(color=colours[0]), "Largest lineage"),
        (Patch(color=colours[-1]), f"{_LINEAGES}th largest"),
        (Patch(color=PALE), "All others" if "rounds" in study.tables else "The rest of the 50 largest"),
    ]
    add_key(grid[0][0], key + change_key(study), own_figure=ax is None)
    return grid[0][0]


@styled
def plot_combinations(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The commonest combinations of diet and traits at the last round."""
    study = ecosystem_study(results, only, "combinations")
    cases, table = _needing_descent(study), study.once(_commonest)
    names = list(table.sort_values("mean", ascending=False)["combination"].unique()) if len(table) else []
    panel = one_panel(ax, 0.5 + max(dots_height(len(names), len(cases)), 0.3 * len(names), 1.5))
    if names:
        draw_case_dots(panel, cases, table, "combination", names, factor=100)
        panel.set_xlim(0, min(100, panel.get_xlim()[1]))
    else:
        say_empty(panel, "No species was alive at the end")
    panel.set_xlabel(_SHARE.label)
    add_key(panel, case_key(cases, dots=True), own_figure=ax is None)
    return panel


def _needing_descent(study: Study) -> list[Case]:
    if not (cases := reading.with_descent(study)):
        raise ConfigError("this plot needs a scenario with descent.share above 0")
    return cases


def _commonest(study: Study) -> pd.DataFrame:
    """`aggregate` of the share by `case` and `combination`, for each case's leading few."""
    rows = study.once(reading.last_rows, "combinations", ("diet", "traits", "population"))
    if rows.empty:
        return rows
    runs = study.summary.set_index("run")
    traits = rows["traits"].map(lambda text: spaced(text).replace("+", ", ") or "no traits")
    shares = rows.assign(
        share=rows["population"] / rows["run"].map(runs["final_population"]),
        combination=rows["diet"] + " with " + traits,
    )
    totals = shares.groupby(["case", "combination"], as_index=False)["share"].sum()
    totals["rank"] = totals.groupby("case")["share"].rank(method="first", ascending=False)
    names = totals.sort_values(["rank", "share"], ascending=[True, False])["combination"].unique()[
        :_COMBINATIONS
    ]
    # A run that lacks a combination has a share of 0, unless it has no one at all.
    every = (
        shares[["case", "replicate"]].drop_duplicates().merge(pd.Series(names, name="combination"), "cross")
    )
    every = every.merge(shares[["case", "replicate", "combination", "share"]], "left").fillna({"share": 0})
    return aggregate(every, "share", ["case", "combination"])
