"""The board game's report: the balance study, where points come from, and the course of a game."""

from __future__ import annotations

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from evosim.games.report import balance_study
from evosim.games.report.cases import FIRST_SEAT, MARGIN, TOP_SCORE, main_case, within
from evosim.games.report.rates import of_case, totals
from evosim.games.report.turns import FEWEST_GAMES, means_by_turn, name_the_lines
from evosim.report.parts import Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import label_axes, panels, styled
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
        f"Rounds that fewer than {FEWEST_GAMES:.0%} of the games reached are left out."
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
    return means_by_turn(study, "rounds", "round", list(BY_ROUND))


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
    name_the_lines(figure, study)
    return figure
