"""The report on gods and peoples: the balance study, population by generation, and causes of death."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from evosim.analysis.intervals import aggregate
from evosim.games.report import FINDINGS, balance_study
from evosim.games.report.cases import FIRST_SEAT, games_in, main_case, within
from evosim.games.report.rates import RATE, of_case, rates_table, totals, with_rate
from evosim.games.report.turns import FEWEST_GAMES, means_by_turn, name_the_lines
from evosim.report.colours import PALETTE
from evosim.report.parts import Finding, Listing, Paragraph, Part, Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import label_axes, legend, panels, plain_ticks, styled
from evosim.report.words import Measure, listed, wrapped

MEASURES = (FIRST_SEAT, Measure("first_exodus", "Generation of the first exodus"), Measure("wars", "Wars"))
CAUSES = {
    "toll_deaths": "Death's Toll",
    "hardship_deaths": "Hardship",
    "disaster_deaths": "Disasters",
    "war_deaths": "War",
}
BY_GENERATION = {
    "population": "Population of a people",
    "gods": "Gods left",
    "in_eden": "Peoples in Eden (%)",
    "female": "Females (%)",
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
    deaths = death_shares(study)
    yield Section(FINDINGS, list(_findings(study, deaths)))
    caption = (
        "Living peoples at the end of each generation, over the games that reached it, with 95% intervals. "
        "Population is a geometric mean, on a logarithmic scale. "
        f"Generations that fewer than {FEWEST_GAMES:.0%} of the games reached are left out."
    )
    course = Picture(
        "generations", "The peoples, generation by generation", caption, lambda: draw_course(study)
    )
    yield Section("Population by generation", [course])
    yield Section("Causes of death", list(_death_parts(study, deaths)))
    yield Section("Terrain", [terrain_table(study)])
    yield Section("Rules in play", list(_rule_parts(study)))


def _findings(study: Study, deaths: pd.DataFrame) -> Iterator[Finding]:
    case = main_case(study)
    rows = of_case(deaths, case).query("mean > 0").sort_values("mean", ascending=False, kind="stable")
    shares = [
        f"{cause if cause == CAUSES['toll_deaths'] else cause.lower()} ({RATE.show(share)})"
        for cause, share in zip(rows["cause"], rows["mean"], strict=True)
    ]
    if shares:
        yield Finding(f"The deaths of an average game{within(study, case)} come from {listed(shares)}.")


def generation_means(study: Study) -> pd.DataFrame:
    """For each case and `generation`: the games (`rows`), each mean over games, and `<column>_margin`.

    The `population` is a logarithm. Each cause of death is a per cent of those alive in the generation.
    """
    reads = ["males", "females", "in_eden", "developments", "toll_dice", *CAUSES]
    return means_by_turn(study, "generations", "generation", [*BY_GENERATION, *CAUSES], _worlds, reads)


def _worlds(peoples: pd.DataFrame) -> pd.DataFrame:
    """One row for each game and generation, since the peoples of one game are not independent."""
    keys, size = ["case", "run", "generation"], peoples["males"] + peoples["females"]
    living = peoples.assign(
        population=np.log(size.clip(lower=1)),
        in_eden=100.0 * peoples["in_eden"],
        female=100 * peoples["females"] / size,
    )[size > 0].groupby(keys)
    worlds = (
        living[[column for column in BY_GENERATION if column != "gods"]].mean().assign(gods=living.size())
    )
    counts = peoples.assign(survivors=size).groupby(keys)[["survivors", *CAUSES]].sum()
    worlds = worlds.join(100 * counts[list(CAUSES)].div(counts.sum(axis=1), axis=0))
    return worlds.reset_index()


@styled
def draw_course(study: Study) -> Figure:
    means = study.once(generation_means)
    figure, axes = panels(len(BY_GENERATION), height=2.0, sharex=True)
    axes[0].set_yscale("log")
    for ax, (column, title) in zip(axes, BY_GENERATION.items(), strict=True):
        for case in study.cases:
            rows = of_case(means, case)
            centre, half = rows[column].to_numpy(float), rows[f"{column}_margin"].to_numpy(float)
            low, mean, high = (
                np.exp(values) if column == "population" else values.clip(0, 100 if "%" in title else None)
                for values in (centre - half, centre, centre + half)
            )
            ax.fill_between(rows["generation"], low, high, color=case.colour, alpha=0.15, lw=0)
            marker = "." if len(rows) < 4 else None
            ax.plot(rows["generation"], mean, color=case.colour, linestyle=case.dash, marker=marker)
        if column == "population":
            bottom, top = ax.get_ylim()
            ax.set_ylim(min(bottom, 10), max(top, 100))
        else:
            ax.set_ylim(bottom=0)
        label_axes(ax, title=title)
        plain_ticks(ax.xaxis, whole=True)
    figure.supxlabel("Generation")
    name_the_lines(figure, study)
    return figure


def death_shares(study: Study) -> pd.DataFrame:
    """For each case and `cause`: its share of a game's deaths, over the games in which anyone died.

    Peoples grow so fast that a share of all the deaths would describe only the few longest games.
    """
    rows = []
    for case in study.cases:
        games = games_in(study, case)
        dead = games[list(CAUSES)].sum(axis=1)
        for column, cause in CAUSES.items() if dead.any() else ():
            share = aggregate(games.assign(share=games[column] / dead)[dead > 0], "share").iloc[0]
            low, high = np.clip([share["low"], share["high"]], 0, 1)
            rows.append((case.number, cause, share["mean"], low, high))
    return pd.DataFrame(rows, columns=["case", "cause", "mean", "low", "high"])


def _death_parts(study: Study, deaths: pd.DataFrame) -> Iterator[Part]:
    if deaths.empty:
        yield Paragraph("Nobody died.")
        return
    yield Paragraph(
        "Death's Toll is a people's own ills, and hardship its want of food, clothing or shelter. Converts "
        "and the conquered live on under another god."
    )
    caption = "The share of all those alive in a generation who die in it, averaged over games."
    yield Picture("deaths", "Deaths by generation and cause", caption, lambda: draw_deaths(study))
    caption = (
        "With 95% intervals. Games count alike, but within one the late, crowded generations count most."
    )
    yield rates_table(study, "Shares of a game's deaths", deaths, "cause", caption)


@styled
def draw_deaths(study: Study) -> Figure:
    means, count = study.once(generation_means), len(study.cases)
    colours = dict(zip(CAUSES, (PALETTE[1], PALETTE[5], PALETTE[3], PALETTE[7]), strict=True))
    figure, axes = panels(count, 2 if count <= 4 else 3, 1.8, sharex=True, sharey=True)
    for ax, case in zip(axes, study.cases, strict=True):
        rows = of_case(means, case)
        below = np.zeros(len(rows))
        for column, colour in colours.items():
            ax.bar(rows["generation"], rows[column], 0.85, bottom=below, color=colour)
            below += rows[column].to_numpy(float)
        label_axes(ax, title=wrapped(case.label, 34, 2) if count > 1 else "")
        plain_ticks(ax.xaxis, whole=True)
    axes[0].set_ylim(0, 1.05 * max(1, means[list(CAUSES)].sum(axis=1).max()))
    figure.supxlabel("Generation")
    figure.supylabel("Deaths (% of the people)")
    legend(figure, [Patch(color=colour) for colour in colours.values()], list(CAUSES.values()))
    return figure


def terrain_table(study: Study) -> Table:
    homes = with_rate(totals(study, "seats", ["terrain"], ["win_share"]), "win_share", "rows")
    homes["terrain"] = [terrain.capitalize() for terrain in homes["terrain"]]
    caption = "With 95% intervals. Bots choose their squares, so this is an association."
    return rates_table(study, "Win rate by the terrain of a god's Eden", homes, "terrain", caption)


def rule_counts(study: Study) -> pd.DataFrame:
    """For each case and `rule`: the games (`rows`), those that `reached` it, and its `times` in them all."""
    return totals(
        study,
        "rules",
        ["rule"],
        ["reached", "times"],
        derive=lambda piece: piece.assign(reached=piece["times"] > 0),
        reads=["rule", "times"],
    )


def _rule_parts(study: Study) -> Iterator[Part]:
    counts = rule_counts(study)
    if counts.empty:
        return
    times = counts.groupby("rule")["times"].sum()
    idle = list(times.index[times == 0])
    text = f"Of the {len(times)} rules that depend on the play, {len(times) - len(idle)} came up."
    yield Paragraph(text + (f" These games say nothing of: {listed(idle, len(idle))}." if idle else ""))
    width = max(map(len, times.index))
    for case in study.cases:
        rows = of_case(counts, case).sort_values(["reached", "times"], ascending=False).to_dict("records")
        lines = [
            f"{row['rule']:<{width}} {row['reached'] / row['rows']:>7.1%} {row['times'] / row['rows']:>13.2f}"
            for row in rows
        ]
        listing = "\n".join([f"{'':<{width}}   Games  Times a game", *lines])
        yield Listing(f"Every rule{within(study, case)}", listing, folded=True)
