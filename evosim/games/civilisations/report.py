"""The report on gods and peoples: the balance study, population by generation, and causes of death."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.games.civilisations.ledger import RULES
from evosim.games.report import FINDINGS, balance_study
from evosim.games.report.cases import FIRST_SEAT, games_in, main_case, of_case, totals
from evosim.games.report.course import means_by_turn, rules_section, turns_picture
from evosim.games.report.rates import RATE, rates_table, with_rate
from evosim.report.cases import case_chart, in_case
from evosim.report.charts import By
from evosim.report.colours import PALETTE
from evosim.report.parts import Finding, Paragraph, Part, Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import plain_ticks, styled
from evosim.report.words import Measure, listed

MEASURES = (
    FIRST_SEAT,
    Measure("first_exodus", "Generation of the first exodus"),
    Measure("wars", "Wars", limits=(0, np.inf)),
)
CAUSES = {
    "toll_deaths": "Death's Toll",
    "hardship_deaths": "Hardship",
    "disaster_deaths": "Disasters",
    "war_deaths": "War",
}
BY_GENERATION = {
    "population": "Population of a people",
    "gods": "Gods left",
    "in_eden_percent": "Peoples in Eden (%)",
    "female_percent": "Females (%)",
    "developments": "Developments of a people",
    "toll_dice": "Toll dice of a people",
}


def sections(study: Study) -> Iterator[Section]:
    return balance_study(
        study,
        _own(study),
        measures=MEASURES,
        card="development",
        seat_note="Seat 1 chooses its Eden first, and goes first in every column.",
        card_note="A development is used when its roll succeeds, and a decree by the god whose motion "
        "passes. Winners live longest, so anything that is made late looks strong.",
    )


def _own(study: Study) -> Iterator[Section]:
    deaths, means = death_shares(study), generation_means(study)
    yield Section(FINDINGS, list(_findings(study, deaths)))
    caption = (
        "Living peoples at the end of each generation, over the games that reached it, with 95% intervals. "
        "Population is a geometric mean, on a logarithmic scale."
    )
    title = "The peoples, generation by generation"
    course = turns_picture(study, title, caption, means, BY_GENERATION, log="population")
    yield Section("Population by generation", [course])
    yield Section("Causes of death", list(_death_parts(study, deaths, means)))
    yield Section("Terrain", [terrain_table(study)])
    yield rules_section(study, RULES)


def _findings(study: Study, deaths: pd.DataFrame) -> Iterator[Finding]:
    case = main_case(study)
    rows = of_case(deaths, case).query("mean > 0").sort_values("mean", ascending=False, kind="stable")
    shares = [
        f"{cause if cause == CAUSES['toll_deaths'] else cause.lower()} ({RATE.show(share)})"
        for cause, share in zip(rows["cause"], rows["mean"], strict=True)
    ]
    if shares:
        yield Finding(f"The deaths of an average game{in_case(study, case)} come from {listed(shares)}.")


def generation_means(study: Study) -> pd.DataFrame:
    """`means_by_turn`. Each cause of death is a per cent of those alive in the generation."""
    reads = ["males", "females", "in_eden", "developments", "toll_dice", *CAUSES]
    means = means_by_turn(study, [*BY_GENERATION, *CAUSES], _by_game, reads)
    values, measure = ["mean", "low", "high"], means["measure"]
    means.loc[measure == "population", values] = np.exp(means.loc[measure == "population", values])
    means[values] = means[values].clip(0, np.where(measure.str.endswith("percent"), 100, np.inf), axis=0)
    return means


def _by_game(peoples: pd.DataFrame) -> pd.DataFrame:
    """One row for each game and generation, since the peoples of one game are not independent."""
    keys, size = ["case", "run", "generation"], peoples["males"] + peoples["females"]
    living = peoples.assign(
        population=np.log(size.clip(lower=1)),
        in_eden_percent=100.0 * peoples["in_eden"],
        female_percent=100 * peoples["females"] / size,
    )[size > 0].groupby(keys)[[column for column in BY_GENERATION if column != "gods"]]
    games = living.mean().assign(gods=living.size())
    counts = peoples.assign(survivors=size).groupby(keys)[["survivors", *CAUSES]].sum()
    games = games.join(100 * counts[list(CAUSES)].div(counts.sum(axis=1), axis=0))
    return games.reset_index()


def death_shares(study: Study) -> pd.DataFrame:
    """For each case and `cause`: its share of a game's deaths, over the games in which anyone died.

    Peoples grow so fast that a share of all the deaths would describe only the few longest games.
    """
    games = games_in(study, *study.cases).set_index(["case", "replicate"]).sort_index()
    dead = games[list(CAUSES)].rename(columns=CAUSES)
    shares = dead.div(dead.sum(axis=1), axis=0).dropna().melt(var_name="cause", ignore_index=False)
    means = aggregate(shares.reset_index(), "value", ["case", "cause"])
    return means.assign(low=means["low"].clip(0, 1), high=means["high"].clip(0, 1))


def _death_parts(study: Study, deaths: pd.DataFrame, means: pd.DataFrame) -> Iterator[Part]:
    if deaths.empty:
        yield Paragraph("Nobody died.")
        return
    yield Paragraph(
        "Death's Toll is a people's own ills, and hardship its want of food, clothing or shelter. Converts "
        "and the conquered live on under another god."
    )
    caption = "The share of all those alive in a generation who die in it, averaged over games."
    yield Picture("deaths", "Deaths by generation and cause", caption, lambda: draw_deaths(study, means))
    caption = (
        "With 95% intervals. Games count alike, but within one the late, crowded generations count most."
    )
    yield rates_table(study, "Shares of a game's deaths", deaths, "cause", caption)


@styled
def draw_deaths(study: Study, means: pd.DataFrame) -> Axes:
    frame = means.assign(cause=means["measure"].map(CAUSES), percent_of_people=means["mean"])
    frame = frame.dropna(subset="cause")[["case", "generation", "cause", "percent_of_people"]]
    chart = case_chart(study, frame, None, "Generation", "Deaths (% of the people)")
    causes = By("cause", CAUSES.values(), (PALETTE[1], PALETTE[5], PALETTE[3], PALETTE[7]))
    chart.stacks("generation", "percent_of_people", causes, step="mid")
    plain_ticks(chart.first.xaxis, whole=True)
    return chart.finish(from_zero=True)


def terrain_table(study: Study) -> Table:
    edens = with_rate(totals(study, "seats", ["terrain"], ["win_share"]), "win_share", "rows")
    edens["terrain"] = [terrain.capitalize() for terrain in edens["terrain"]]
    caption = "With 95% intervals. Bots choose their squares, so this is an association."
    return rates_table(study, "Win rate by the terrain of a god's Eden", edens, "terrain", caption)
