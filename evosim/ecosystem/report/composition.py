"""Rank–abundance and turnover, from the `abundances` table."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.analysis.intervals import aggregate
from evosim.ecosystem.analysis.composition import rank_abundance, turnover
from evosim.ecosystem.report import reading
from evosim.ecosystem.report.drawing import (
    Key,
    Only,
    case_key,
    case_panels,
    draw_estimate,
    ecosystem_study,
    panels_for,
    why_empty,
)
from evosim.report.colours import GREY
from evosim.report.study import Case, Sources, Study
from evosim.report.style import add_key, label_axes, plain_ticks, say_empty, styled

_INDICES = {"sorensen": "By species (Sørensen)", "bray_curtis": "By individuals (Bray–Curtis)"}


def composition(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`rank_abundance` and `turnover` by `case` and `replicate`, in one pass over the table."""
    ranks, similarities = [], []
    for case, replicate, rows in _runs(study):
        rounds, labels = reading.even_rounds(study, case), {"case": case.number, "replicate": replicate}
        ranks.append(rank_abundance(rows, rounds).assign(**labels))
        similarities.append(turnover(rows, rounds).assign(**labels))
    if not ranks:
        return pd.DataFrame(), pd.DataFrame()
    # A run in which no species grew so large counts as 0 there.
    wide = reading.joined(ranks).pivot(index=["case", "replicate"], columns="population", values="rank")
    filled = wide.fillna(0).melt(value_name="rank", ignore_index=False).reset_index()
    return filled, reading.joined(similarities)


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
    ranks = study.once(composition)[0]
    grid = case_panels(study, ax, "Rank among the species", "Population (individuals)")
    tallest, widest = 1, 1.0
    for panel, case in grid:
        rows = ranks[ranks["case"] == case.number] if len(ranks) else ranks
        if rows.empty or not rows["rank"].any():
            say_empty(panel, why_empty(study, case, "abundances", "No species"))
            continue
        steps = aggregate(rows, "rank", "population").query("mean > 0")[::-1]
        heights, edges = steps["population"].to_numpy(), np.append(0, steps["mean"])
        panel.stairs(heights, edges, fill=True, color=case.colour, alpha=0.17, linewidth=0)
        panel.stairs(heights, edges, color=case.colour, linewidth=1.3)
        panel.hlines(heights - 0.5, steps["low"].clip(0), steps["high"], color=case.colour, linewidth=0.9)
        for height, edge, share in zip(
            heights, np.fmax(edges[1:], steps["high"]), np.diff(edges), strict=True
        ):
            text = f"{share / edges[-1]:.0%}" if share >= 0.005 * edges[-1] or not share else "<1%"
            panel.annotate(
                text,
                (edge, height - 0.5),
                (3, 0),
                textcoords="offset points",
                va="center",
                size=7,
                color=GREY,
            )
            tallest, widest = max(tallest, height), max(widest, edge)
    first = grid[0][0]
    first.set(xlim=(0, 1.17 * widest), ylim=(0, tallest + 0.3))
    plain_ticks(first.yaxis, 7, whole=True)
    key: Key = [(Line2D([], [], linestyle=""), "Beside each step: its share of the species")]
    add_key(first, key, own_figure=ax is None)
    return first


@styled
def plot_turnover(results: Sources, ax: Axes | None = None, *, only: Only = None) -> Axes:
    """How alike the community is in two rounds, against the rounds between; on `ax`, by species alone."""
    study = ecosystem_study(results, only, "abundances")
    table = study.once(composition)[1]
    shown = [case for case in study.cases if len(table) and (table["case"] == case.number).any()]
    grid = panels_for(list(_INDICES), ax, 2, 2.4, sharex=True, sharey=True)
    for panel, index in grid:
        panel.set(xscale="log", ylim=(0, 1), xmargin=0)
        for case in shown:
            means = aggregate(table[table["case"] == case.number].sort_values("lag"), index, "lag")
            draw_estimate(panel, means["lag"], means, case.colour, case.dash)
        if not shown:
            say_empty(panel, "No two rounds to compare")
        label_axes(panel, "Rounds apart", "Similarity" * (panel is grid[0][0]), _INDICES[index], ticks=6)
    add_key(grid[0][0], _key(study, shown), own_figure=ax is None)
    return grid[0][0]


def _key(study: Study, shown: list[Case]) -> Key:
    return [
        (
            line,
            label
            if case in shown
            else f"{label} ({why_empty(study, case, 'abundances', 'nothing to compare').lower()})",
        )
        for case, (line, label) in zip(study.cases, case_key(study.cases), strict=False)
    ]
