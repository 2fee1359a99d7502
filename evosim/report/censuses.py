"""The figures that hold a census against runs."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.analysis.censuses import means_and_variances
from evosim.experiment.manifest import Answer
from evosim.report.charts import By, Chart, Look
from evosim.report.colours import CONTRAST, PALE, colour_at
from evosim.report.parts import Picture
from evosim.report.study import Study
from evosim.report.style import styled

_SOURCES = By("source", {"census": Look("Census", "black"), "run": Look("One run", CONTRAST[0], marker="s")})
_MOST_COLOURED = 6


def census_figures(study: Study, answer: Answer) -> Iterator[Picture]:
    yield Picture(
        "patterns",
        "The census's patterns on the runs' ranges",
        "A band holds 95% of the runs, and the line in it is their median.",
        lambda: draw_patterns(answer.table("statistics")),
    )
    data = answer.table("data")
    sources = {"census": data}
    for rows in study.pieces("fitted", list(data), answer.facts["fitted_runs"]):
        sources["run"] = rows[rows["run"] == rows["run"].max()]
    counts = {
        name: rows[rows["count"] > 0].pivot(index="time", columns="species", values="count").fillna(0)
        for name, rows in sources.items()
        if rows["count"].any()
    }
    yield Picture(
        "species-counts",
        "Species through time",
        f"The {_MOST_COLOURED} commonest of each have colours, and the rest are added up. The run has its "
        "own species and weather, so it should look like the census without following it.",
        lambda: draw_counts(_by_source({name: _layers(own) for name, own in counts.items()})),
    )
    yield Picture(
        "rank-abundance",
        "Rank and abundance",
        "Each species' mean count over the times, from the commonest to the rarest.",
        lambda: draw_ranks(_by_source({name: _ranks(own) for name, own in counts.items()})),
    )
    yield Picture(
        "taylor",
        "Variance against mean",
        "A dot is a species that was seen five times or more. The slope is the Taylor exponent.",
        lambda: draw_taylor(_by_source({name: _moments(own) for name, own in counts.items()})),
    )


def _by_source(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, names=["source"]).reset_index(0).reset_index(drop=True)


def _layers(counts: pd.DataFrame) -> pd.DataFrame:
    ranks = counts.mean().rank(method="first", ascending=False).clip(upper=_MOST_COLOURED + 1).astype(int)
    return counts.T.groupby(ranks.rename("rank")).sum().unstack().rename("count").reset_index()


def _ranks(counts: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"rank": 1 + np.arange(counts.shape[1]), "mean": np.sort(counts.mean())[::-1]})


def _moments(counts: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(np.transpose(means_and_variances(counts.to_numpy())), columns=["mean", "variance"])


@styled
def draw_patterns(statistics: pd.DataFrame) -> Axes:
    chart = Chart(statistics, panels="statistic", share="", height=0.9)
    for facet in chart:
        (row,) = facet.rows.itertuples()
        chart.key["Census"] = facet.ax.plot(row.observed, 0, "o", color="black", zorder=3)[0]
        (band,) = facet.ax.barh(0, row.high - row.low, 1, row.low, color=CONTRAST[0], alpha=0.3)
        facet.ax.vlines(row.median, -0.5, 0.5, CONTRAST[0])
        chart.key |= {"95% of runs": band, "Median run": Line2D([], [], color=CONTRAST[0])}
        facet.ax.use_sticky_edges = False
        facet.ax.set(yticks=[], ylim=(-1, 1), xmargin=0.12)
        facet.ax.spines["left"].set_visible(False)
    return chart.finish()


@styled
def draw_counts(frame: pd.DataFrame) -> Axes:
    looks = {rank + 1: Look(f"Rank {rank + 1}", colour_at(rank)) for rank in range(_MOST_COLOURED)}
    chart = Chart(frame, panels=_SOURCES, x="Time", y="Individuals", empty="No individuals")
    chart.stacks("time", "count", By("rank", looks | {_MOST_COLOURED + 1: Look("The rest", PALE)}))
    chart.first.xaxis.set_major_formatter("{x:g}")
    return chart.finish(from_zero=True)


@styled
def draw_ranks(frame: pd.DataFrame) -> Axes:
    chart = Chart(frame, x="Rank", y="Mean count", log="y")
    chart.points("rank", "mean", _SOURCES, markersize=3.5, linestyle="-", linewidth=0.6)
    return chart.finish()


@styled
def draw_taylor(frame: pd.DataFrame) -> Axes:
    chart = Chart(frame, x="Mean count", y="Variance", log="xy", empty="No species was seen often enough")
    chart.points("mean", "variance", _SOURCES, markersize=3.5)
    return chart.finish()
