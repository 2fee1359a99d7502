"""Lineages and trait combinations, under descent."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.config.errors import ConfigError
from evosim.ecology.report.drawing import mark_plans
from evosim.ecology.report.measures import HEADCOUNT
from evosim.ecology.report.reading import first_run, in_percent, joined, last_rows, recorded_rounds
from evosim.ecosystem.report.curves import ecosystem_plot
from evosim.report.cases import by_case, case_chart, in_case, labelled, picture
from evosim.report.charts import By, Chart, rows_height
from evosim.report.colours import PALE, ramp
from evosim.report.parts import Finding, Picture
from evosim.report.study import Case, Study
from evosim.report.words import Measure, spaced

_LINEAGES, _COMBINATIONS = 8, 12
_SHARE = Measure("share", "Share of the final population", percent=True, limits=(0, 1))


def with_descent(study: Study) -> list[Case]:
    return [case for case in study.cases if case.settings.has_descent]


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


@ecosystem_plot("lineages")
def plot_lineages(study: Study, ax: Axes | None = None) -> Axes:
    """The largest lineages of the first replicate, as stacked bands."""
    cases = _needing_descent(study)
    frame = joined(_largest_lineages(study, case) for case in cases)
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
    if (rows := first_run(study, case, "lineages", ["round", "lineage", "population"])).empty:
        return joined([])
    sizes = rows.pivot(index="round", columns="lineage", values="population")
    totals = sizes.sum(axis=1)
    if "rounds" in case.tables:
        everyone = first_run(study, case, "rounds", ["round", "population"]).set_index("round")["population"]
        totals = everyone[recorded_rounds(study, case, "lineages")]
    sizes = sizes.reindex(totals.index).fillna(0)
    # Against the mean, or the last few survivors of a crash would look like giants.
    largest = sizes.div(totals.clip(lower=totals.mean()), axis=0).max().nlargest(_LINEAGES).index
    layers = [(str(rank), lineage, sizes[lineage]) for rank, lineage in enumerate(largest, 1)]
    layers.append(("others", np.nan, totals - sizes[largest].sum(axis=1)))
    return joined(
        heads.reset_index(name="population").assign(case=case.number, rank=rank, lineage=lineage)
        for rank, lineage, heads in layers
    )[["case", "rank", "lineage", "round", "population"]]


@ecosystem_plot("combinations")
def plot_combinations(study: Study, ax: Axes | None = None) -> Axes:
    """The commonest combinations of diet and traits at the last round."""
    cases = _needing_descent(study)
    table = study.once(_commonest).sort_values("mean", ascending=False)
    rows, empty = table["combination"].nunique(), "No species was alive at the end"
    frame = labelled(study, in_percent(table.assign(low=table["low"].clip(0)), "mean"))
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
    rows = last_rows(study, "combinations", ("diet", "traits", "population"))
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
    ranked = totals.sort_values(["rank", "share"], ascending=[True, False])
    names = ranked["combination"].drop_duplicates().head(_COMBINATIONS)
    # A run that lacks a combination has a share of 0, unless it has no one at all.
    every = shares[["case", "replicate"]].drop_duplicates().merge(names, "cross")
    every = every.merge(shares[["case", "replicate", "combination", "share"]], "left").fillna({"share": 0})
    return aggregate(every, "share", ["case", "combination"])
