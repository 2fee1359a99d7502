"""The arena's report: the balance study, the deck's entry, length by table size, and the cards in battle."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from evosim.analysis.intervals import aggregate
from evosim.games.report import FINDINGS, balance_study
from evosim.games.report.cases import FIRST_SEAT, games_in, length_of, main_case, seat_count, within
from evosim.games.report.ranking import against_chance, extremes
from evosim.games.report.rates import (
    RATE,
    case_cell,
    of_case,
    rate_cell,
    rate_text,
    totals,
    with_rate,
)
from evosim.report.estimates import draw_dots
from evosim.report.parts import Cell, Finding, Part, Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import label_axes, legend, one_panel, styled
from evosim.report.words import Measure, number

DECK_WINS = Measure("deck_wins", "Battles won by the deck")
PENALTIES = Measure("penalties", "Penalties")
_BY_CHANCE = "a judge who picked at random"


def sections(study: Study) -> Iterator[Section]:
    penalties = [PENALTIES] if study.summary["penalties"].any() else []
    return balance_study(
        study,
        _own(study),
        measures=[FIRST_SEAT, DECK_WINS, *penalties],
        seat_note="Seat 1 judges first, and a judge can't score.",
        card_note="Each side counts apart. One card decides little of a game; see “Cards in battle”.",
    )


def _own(study: Study) -> Iterator[Section]:
    rates, main = deck_rates(study), main_case(study)
    row = of_case(rates, main).to_dict("records")[0]
    if row["usual"]:
        text = f"The deck's entry wins {rate_text(row)} of battles{within(study, main)}"
        yield Section(
            FINDINGS, [Finding(f"{text}, where {_BY_CHANCE} would give it {RATE.show(row['usual'])}.")]
        )
    caption = f"With 95% intervals. The grey marks show what {_BY_CHANCE} would give it."
    parts: list[Part] = [
        Picture("deck-entry", "Battles that the deck's entry wins", caption, partial(draw_deck, study, rates))
    ]
    if rates["players"].nunique() > 1:
        caption = "Means with 95% intervals. By the published rules, larger tables play to fewer wins."
        draw = partial(draw_length_by_players, study, rates)
        yield Section(FINDINGS, [_length_finding(rates)])
        parts.append(Picture("length-by-players", "Game length by number of players", caption, draw))
    yield Section("Table size and the deck's entry", [*parts, _sizes_table(study, rates)])
    yield Section("Cards in battle", list(_battle_parts(study)))


def deck_rates(study: Study) -> pd.DataFrame:
    """For each case: `players`, the deck's rate in battle, the `usual` one by chance, and `length`."""
    rows = []
    for case in study.cases:
        games = games_in(study, case)
        battles = games["length"].sum()
        rate = games["deck_wins"].sum() / battles
        # The battles of one game share their judges, so they may tell less than as many separate ones.
        spread = ((games["deck_wins"] - rate * games["length"]) ** 2).sum() / battles**2
        trials = min(battles, rate * (1 - rate) / spread) if spread > 1e-18 else battles
        length = aggregate(games, "length").iloc[0]
        rows.append(
            {"case": case.number, "players": seat_count(study, case), "hits": rate * trials, "trials": trials}
            | {"usual": games["fair_deck_wins"].sum() / battles}
            | {"length": length["mean"], "length_low": length["low"], "length_high": length["high"]}
        )
    return with_rate(pd.DataFrame(rows), "hits", "trials")


def _length_finding(rates: pd.DataFrame) -> Finding:
    """The first case with each number of players speaks for it."""
    shortest, *_, longest = rates.drop_duplicates("players").sort_values("length").to_dict("records")
    return Finding(
        f"Of the table sizes tried, games are longest with {longest['players']} players "
        f"({number(longest['length'])} rounds) and shortest with {shortest['players']} "
        f"({number(shortest['length'])})."
    )


def _sizes_table(study: Study, rates: pd.DataFrame) -> Table:
    length = length_of(study)
    rows: list[list[Cell | str]] = [
        [
            case_cell(study, case),
            str(row["players"]),
            Cell(length.show(row["length"]), length.interval(row["length_low"], row["length_high"])),
            rate_cell(row),
            RATE.show(row["usual"]),
        ]
        for row, case in sorted(
            zip(rates.to_dict("records"), study.cases, strict=True), key=lambda pair: pair[0]["players"]
        )
    ]
    header = [study.case_heading, "Players", length.label, "Battles that the deck wins", "By chance"]
    return Table("By number of players", header, rows, "With 95% intervals.")


@styled
def draw_deck(study: Study, rates: pd.DataFrame) -> Axes:
    ax = one_panel(None, 0.7 + 0.26 * len(rates))
    draw_dots(ax, [c.label for c in study.cases], rates, [c.colour for c in study.cases], factor=100)
    ax.scatter(100 * rates["usual"], range(len(rates)), marker="|", color="grey")
    ax.set_xlim(left=-1)
    ax.set_xlabel("Battles won (%)")
    return ax


@styled
def draw_length_by_players(study: Study, rates: pd.DataFrame) -> Axes:
    ax = one_panel(None, 2.6)
    alike = rates.groupby("players")["case"]
    places = rates["players"] + 0.1 * (alike.cumcount() - (alike.transform("size") - 1) / 2)
    colours = [case.colour for case in study.cases]
    ax.vlines(places, rates["length_low"], rates["length_high"], colors=colours)
    ax.scatter(places, rates["length"], s=20, c=colours, zorder=3, linewidths=0)
    label_axes(ax, "Players", length_of(study).label)
    ax.set_xticks(range(rates["players"].min(), rates["players"].max() + 1))
    ax.set_ylim(0, 1.1 * rates[["length", "length_high"]].max(axis=None))
    keys = [Line2D([], [], color=colour, marker="o", linestyle="") for colour in colours]
    legend(ax.figure, keys, [case.label for case in study.cases])
    return ax


def battle_rates(study: Study, side: str) -> pd.DataFrame:
    """For each case and `creature` or `feature`: how often it, or the creature above it, was picked."""
    sums = totals(
        study,
        f"{side}s",
        [side],
        ["best", "chance"],
        derive=lambda piece: piece.assign(chance=1 / (piece["rivals"] + 1)),
        reads=[side, "best", "rivals"],
    )
    rates = with_rate(sums, "best", "rows")
    return against_chance(rates.assign(name=rates[side], usual=rates["chance"] / rates["rows"]), "best")


def _battle_parts(study: Study) -> Iterator[Part]:
    case = main_case(study)
    for side, title, label, why in (
        ("creature", "Creatures", "Battles won (%)", "strong creatures also draw the others' bad features"),
        ("feature", "Features", "Battles won by its creature (%)", "players choose where their features go"),
    ):
        rates = of_case(battle_rates(study, side), case)
        if rates.empty:
            continue
        shown = extremes(rates)
        caption = f"With 95% intervals; the grey line is what {_BY_CHANCE} would give."
        if len(shown) < len(rates):
            caption += f" These are the {len(shown)} of {len(rates)} that are most surely above and below it."
        caption += f" The median {side} was played {number(rates['rows'].median(), digits=2)} times."
        caption += f" These too are associations: {why}."
        draw = partial(draw_battles, shown, case.colour, label)
        yield Picture(f"{side}s", f"{title} in battle{within(study, case)}", caption, draw)


@styled
def draw_battles(rates: pd.DataFrame, colour: str, label: str) -> Axes:
    ax = one_panel(None, 0.7 + 0.17 * len(rates))
    draw_dots(ax, list(rates["name"]), rates, colour, factor=100, reference=100 * rates["usual"].mean())
    ax.set_xlim(left=-1)
    ax.set_xlabel(label)
    return ax
