"""The board game's report: the balance study, where points come from, and the course of a game."""

from collections.abc import Iterator
from math import inf

from evosim.games.report import balance_study
from evosim.games.report.cases import FIRST_SEAT, MARGIN, TOP_SCORE, main_case, of_case, totals
from evosim.games.report.course import means_by_turn, turns_picture
from evosim.report.cases import in_case
from evosim.report.parts import Section, Table
from evosim.report.study import Study
from evosim.report.words import Measure, number, spaced

MEASURES = (FIRST_SEAT, TOP_SCORE, MARGIN, Measure("attacks", "Attacks", limits=(0, inf)))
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
    caption = "Totals over all seats, averaged over the games that reached the round, with 95% intervals."
    means = means_by_turn(study, list(BY_ROUND))
    rounds = turns_picture(study, "The table, round by round", caption, means, BY_ROUND)
    return balance_study(
        study,
        [Section("Course of a game", [rounds, points_table(study)])],
        measures=MEASURES,
        card="trait",
        card_name=spaced,
        seat_note="Seat 1 is the first player in round 1.",
        card_note="A trait is used when it is given to a species, and not when its card is discarded.",
    )


def points_table(study: Study) -> Table:
    case = main_case(study)
    sums = of_case(totals(study, "seats", ["bot", "won"], list(POINTS)), case)
    groups = [*sums.groupby("bot"), ("The winners", sums[sums["won"].astype(bool)])]
    rows = [
        [name, *(number(seats[column].sum() / seats["rows"].sum()) for column in POINTS)]
        for name, seats in groups
        if len(seats)
    ]
    title = f"Where points come from{in_case(study, case)}"
    return Table(title, ["Bot", *POINTS.values()], rows, "Means for one seat.")
