"""Lineages and trait combinations, under descent."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError
from evosim.ecosystem.report.measures import HEADCOUNT
from evosim.ecosystem.report.reading import ecosystem_study, with_descent
from evosim.report import reading
from evosim.report.cases import Only, by_case, case_chart, in_case, labelled
from evosim.report.charts import By, Chart, rows_height
from evosim.report.colours import PALE, ramp
from evosim.report.marks import mark_plans
from evosim.report.parts import Finding, Picture
from evosim.report.pictures import picture
from evosim.report.study import Case, Sources, Study
from evosim.report.style import styled
from evosim.report.words import Measure, spaced

_LINEAGES, _COMBINATIONS = 8, 12
_SHARE = Measure("share", "Share of the final population", percent=True, limits=(0, 1))


def descent_parts(study: Study) -> Iterator[Picture]:
    if with_descent(study) and "lineages" in study.tables:
        caption = (
            f"The first replicate's {_LINEAGES} largest lineages, by their peak share of the population. A "
            "lineage is a random newcomer and all its descendants. Each run has its own, so they aren't "
            "averaged."
        )
        yield picture(study, plot_lineages, "The largest lineages", caption)
    if with_descent(study) and "combinations" in study.tables:
        caption = (
            "Shares of the population at the last round, as means over replicates with 95% intervals. A run "
            "records its 50 commonest combinations, and the rest count as 0."
        )
        yield picture(study, plot_combinations, "The commonest trait combinations", caption)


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
    cases = _needing_descent(study)
    frame = reading.joined(_largest_lineages(study, case) for case in cases)
    chart = case_chart(study, frame, ax, "Round", HEADCOUNT, cases=cases, empty="No lineages")
    names = {str(rank): "" for rank in range(1, _LINEAGES + 1)} | {
        "1": "Largest lineage",
        str(_LINEAGES): f"{_LINEAGES}th largest",
        "others": "All others" if "rounds" in study.tables else "The rest of the 50 largest",
    }
    chart.stacks(
        "round", "population", By("rank", names, [*ramp(_LINEAGES), PALE]), edgecolor="white", linewidth=0.3
    )
    mark_plans(chart, study, events=False)
    return chart.finish()


def _largest_lineages(study: Study, case: Case) -> pd.DataFrame:
    """Of the first run: `case`, `rank`, `lineage`, `round` and `population`. The last rank is `others`."""
    rows = reading.joined(study.pieces("lineages", ["round", "lineage", "population"], case.runs[:1]))
    if rows.empty:
        return rows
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
    layers = [(str(rank), lineage, sizes[lineage]) for rank, lineage in enumerate(largest, 1)]
    layers.append(("others", np.nan, totals - sizes[largest].sum(axis=1)))
    return reading.joined(
        pd.DataFrame(
            {
                "case": case.number,
                "rank": rank,
                "lineage": lineage,
                "round": totals.index,
                "population": heads,
            }
        )
        for rank, lineage, heads in layers
    )


@styled
def plot_combinations(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The commonest combinations of diet and traits at the last round."""
    study = ecosystem_study(results, only, "combinations")
    cases = _needing_descent(study)
    table = study.once(_commonest).sort_values("mean", ascending=False)
    rows, empty = table["combination"].nunique(), "No species was alive at the end"
    frame = labelled(study, reading.in_percent(table.assign(low=table["low"].clip(0)), "mean"))
    chart = Chart(
        frame, ax, x=_SHARE.label, height=max(rows_height(rows, len(cases)), 0.3 * rows, 1.5), empty=empty
    )
    chart.intervals("percent", "combination", by_case(study, cases))
    chart.first.set_xlim(0, min(100, chart.first.get_xlim()[1]))
    return chart.finish()


def _needing_descent(study: Study) -> list[Case]:
    if not (cases := with_descent(study)):
        raise ConfigError("this plot needs a scenario with descent.share above 0")
    return cases


def _commonest(study: Study) -> pd.DataFrame:
    """`aggregate` of the share by `case` and `combination`, for each case's leading few."""
    rows = reading.last_rows(study, "combinations", ("diet", "traits", "population"))
    if rows.empty:
        return pd.DataFrame(columns=["case", "combination", "mean", "low", "high"])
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
