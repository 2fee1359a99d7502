"""The board game's report: the balance study, where points come from, and the course of a game."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evosim.analysis.intervals import margin
from evosim.report.games import balance_study
from evosim.report.games.cases import FIRST_SEAT, MARGIN, TOP_SCORE, main_case, within
from evosim.report.games.rates import of_case, totals
from evosim.report.parts import Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import label_axes, legend, panels, styled
from evosim.report.words import Measure, number, spaced

MEASURES = (FIRST_SEAT, TOP_SCORE, MARGIN, Measure("attacks", "Attacks"))
POINTS = {
    "score": "Score",
    "food_points": "From food",
    "population_points": "From population",
    "trait_points": "From traits",
    "species": "Species at the end",
}
BY_ROUND = {
    "population": "Population",
    "species": "Species",
    "carnivores": "Carnivore species",
    "plants_eaten": "Plants eaten",
    "meat_eaten": "Meat eaten",
    "starved": "Population starved",
}
#: A round that fewer of the games reach is left out: those few are far from typical.
_FEWEST_GAMES = 0.1


def sections(study: Study) -> Iterator[Section]:
    return balance_study(
        study,
        _own(study),
        measures=MEASURES,
        card="trait",
        card_name=spaced,
        seat_note="Seat 1 is the first player in round 1.",
        card_note="A trait is used when it is given to a species, and not when its card is discarded.",
    )


def _own(study: Study) -> Iterator[Section]:
    caption = (
        "Totals over all seats, averaged over the games that reached the round, with 95% intervals. "
        f"Rounds that fewer than {_FEWEST_GAMES:.0%} of the games reached are left out."
    )
    rounds = Picture("rounds", "The table, round by round", caption, lambda: draw_rounds(study))
    yield Section("Course of a game", [rounds, points_table(study)])


def points_table(study: Study) -> Table:
    case = main_case(study)
    sums = of_case(totals(study, "seats", ["bot", "won"], list(POINTS)), case)
    groups = [*sums.groupby("bot"), ("The winners", sums[sums["won"].astype(bool)])]
    rows = [
        [name, *(number(seats[column].sum() / seats["rows"].sum()) for column in POINTS)]
        for name, seats in groups
        if len(seats)
    ]
    title = f"Where points come from{within(study, case)}"
    return Table(title, ["Bot", *POINTS.values()], rows, "Means for one seat.")


def round_means(study: Study) -> pd.DataFrame:
    """For each case and `round`: the games (`rows`), and each column's mean and `<column>_margin`."""
    squares = {f"{column}_square": column for column in BY_ROUND}
    sums = totals(
        study,
        "rounds",
        ["round"],
        [*BY_ROUND, *squares],
        derive=lambda piece: piece.assign(**{name: piece[column] ** 2 for name, column in squares.items()}),
        reads=["round", *BY_ROUND],
    )
    sums = sums[sums["rows"] >= _FEWEST_GAMES * sums.groupby("case")["rows"].transform("max")]
    games, means = sums["rows"], sums[["case", "round", "rows"]].copy()
    for square, column in squares.items():
        means[column] = sums[column] / games
        variance = (sums[square] - sums[column] * means[column]).clip(lower=0) / np.maximum(1, games - 1)
        means[f"{column}_margin"] = margin(np.sqrt(variance), games)
    return means


@styled
def draw_rounds(study: Study) -> Figure:
    means = round_means(study)
    figure, axes = panels(len(BY_ROUND), height=1.9, sharex=True)
    for ax, (column, title) in zip(axes, BY_ROUND.items(), strict=True):
        for case in study.cases:
            rows = of_case(means, case)
            mean, half = rows[column], rows[f"{column}_margin"]
            ax.fill_between(rows["round"], mean - half, mean + half, color=case.colour, alpha=0.15, lw=0)
            ax.plot(rows["round"], mean, color=case.colour, linestyle=case.dash, marker=".")
        label_axes(ax, "Round", title=title)
        ax.set_ylim(0, 1.05 * ax.get_ylim()[1])
    for ax in axes[:3]:
        ax.set_xlabel("")
    if len(study.cases) > 1:
        keys = [Line2D([], [], color=case.colour, linestyle=case.dash) for case in study.cases]
        legend(figure, keys, [case.label for case in study.cases])
    return figure
