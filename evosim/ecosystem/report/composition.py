"""Rank–abundance and turnover, from the `abundances` table."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.analysis.intervals import aggregate
from evosim.ecology.terrains import with_landscape
from evosim.ecosystem.analysis.composition import rank_abundance, turnover
from evosim.ecosystem.report.measures import HEADCOUNT
from evosim.ecosystem.report.reading import KEEP_ABUNDANCES, ecosystem_study
from evosim.report import reading
from evosim.report.cases import Only, by_case, case_chart, labelled, why_empty
from evosim.report.charts import By, Chart
from evosim.report.colours import GREY
from evosim.report.parts import Paragraph, Part
from evosim.report.pictures import interval_note, picture
from evosim.report.study import Case, Sources, Study
from evosim.report.style import plain_ticks, styled

_INDICES = {"sorensen": "By species (Sørensen)", "bray_curtis": "By individuals (Bray–Curtis)"}


def composition_parts(study: Study) -> Iterator[Part]:
    if "abundances" not in study.tables:
        yield Paragraph(
            f"For rank–abundance and turnover too, keep every species' population with {KEEP_ABUNDANCES}."
        )
        return
    caption = (
        "The species in order of population, averaged over the recorded rounds after the burn-in. "
        "Populations are capped and small, so many species tie: a step is as wide as the number that have "
        "its population. A long lowest step means many species that one death would end."
    )
    caption += " On a landscape, a population is the sum of its colonies." * bool(with_landscape(study))
    yield picture(study, plot_rank_abundance, "Rank and abundance", caption + interval_note(study))
    caption = (
        "How alike two rounds after the burn-in are: 1 is the same community, and 0 is no species in common. "
        "The sooner a curve falls, the faster species are replaced, and one that levels off shows a lasting "
        "core. The right panel also counts changes in a species' population."
    )
    yield picture(study, plot_turnover, "Turnover", caption + interval_note(study))


def _composition(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The frames of both figures, in one pass over the table."""
    ranks, similarities = [], []
    for case, replicate, rows in _runs(study):
        rounds, labels = reading.even_rounds(study, case), {"case": case.number, "replicate": replicate}
        ranks.append(rank_abundance(rows, rounds).assign(**labels))
        similarities.append(turnover(rows, rounds).assign(**labels))
    if not ranks:
        return reading.joined([]), reading.joined([])
    # A run in which no species grew so large counts as 0 there.
    wide = reading.joined(ranks).pivot(index=["case", "replicate"], columns="population", values="rank")
    filled = wide.fillna(0).melt(value_name="rank", ignore_index=False).reset_index()
    steps = aggregate(filled, "rank", ["case", "population"]).query("mean > 0")
    steps = steps.rename(columns={"mean": "rank"}).sort_values(
        ["case", "population"], ascending=[True, False]
    )
    species = steps["rank"] - steps.groupby("case")["rank"].shift(fill_value=0)
    pairs = reading.joined(similarities).sort_values(["case", "lag"])
    pairs = pairs.melt(["case", "replicate", "lag"], list(_INDICES), "index")
    return (
        steps.assign(low=steps["low"].clip(0), species=species),
        aggregate(pairs, "value", ["case", "index", "lag"]).rename(columns={"mean": "similarity"}),
    )


def _runs(study: Study) -> Iterator[tuple[Case, int, pd.DataFrame]]:
    """Each run's rows, also those of a run that never had a species."""
    columns, replicates = ["round", "id", "population"], study.summary.set_index("run")["replicate"]
    waiting = {
        run: case
        for case in study.cases
        if reading.has_table(study, case, "abundances")
        for run in case.runs[: reading.replicates_read(study)]
    }
    # Without the labels, which would double a piece of millions of rows.
    for piece in study.pieces("abundances", columns, list(waiting)):
        runs = piece["run"].to_numpy()
        firsts = [0, *(np.flatnonzero(runs[1:] != runs[:-1]) + 1)]
        for first, end in zip(firsts, [*firsts[1:], len(runs)], strict=True):
            yield waiting.pop(runs[first]), replicates[runs[first]], piece.iloc[first:end]
    for run, case in waiting.items():
        yield case, replicates[run], pd.DataFrame(columns=columns, dtype=np.int64)


@styled
def plot_rank_abundance(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """The species from the most populous to the least, in the mean round after the burn-in."""
    study = ecosystem_study(results, only, "abundances")
    empty = why_empty(study, "abundances", "No species")
    chart = case_chart(
        study, study.once(_composition)[0], ax, "Rank among the species", HEADCOUNT, empty=empty
    )
    tallest, widest = 1, 1.0
    for facet in chart.filled():
        steps, colour = facet.rows, facet.look.colour
        heights, edges = steps["population"].to_numpy(int), np.append(0, steps["rank"])
        facet.ax.stairs(heights, edges, fill=True, color=colour, alpha=0.17, linewidth=0)
        facet.ax.stairs(heights, edges, color=colour, linewidth=1.3)
        facet.ax.hlines(heights - 0.5, steps["low"], steps["high"], color=colour, linewidth=0.9)
        ends = np.fmax(steps["rank"], steps["high"])
        for end, y, share in zip(ends, heights - 0.5, steps["species"] / edges[-1], strict=True):
            text = "<1%" if 0 < share < 0.005 else f"{share:.0%}"
            facet.ax.annotate(
                text, (end, y), (3, 0), textcoords="offset points", va="center", size=7, color=GREY
            )
        tallest, widest = max(tallest, heights[0]), max(widest, ends.max())
    chart.first.set(xlim=(0, 1.17 * widest), ylim=(0, tallest + 0.3))
    plain_ticks(chart.first.yaxis, 7, whole=True)
    chart.key["Beside each step: its share of the species"] = Line2D([], [], linestyle="")
    return chart.finish()


@styled
def plot_turnover(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """How alike the community is in two rounds, against the rounds between; on `ax`, by species alone."""
    study = ecosystem_study(results, only, "abundances")
    frame, cases = labelled(study, study.once(_composition)[1]), by_case(study)
    for case, why in why_empty(study, "abundances", "Nothing to compare").items():
        if case not in frame["case"].unique():
            cases.looks[case] = replace(cases.looks[case], name=f"{cases.looks[case].name} ({why.lower()})")
    panels, empty = By("index", _INDICES), "No two rounds to compare"
    chart = Chart(
        frame, ax, panels=panels, x="Rounds apart", y="Similarity", log="x", height=2.4, empty=empty
    )
    chart.curves("lag", "similarity", cases)
    chart.first.set_ylim(0, 1)
    return chart.finish()
