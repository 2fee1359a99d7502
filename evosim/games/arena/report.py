"""The arena's report: the balance study, the deck's entry, length by table size, and the cards in battle."""

from collections.abc import Iterator
from functools import partial
from math import inf

import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import aggregate
from evosim.games.report import FINDINGS, balance_study
from evosim.games.report.cases import FIRST_SEAT, games_in, length_of, main_case, of_case, seat_count, totals
from evosim.games.report.rates import RATE, by_support, draw_rates, extremes, in_percent, with_rate
from evosim.report.cases import by_case, in_case, labelled
from evosim.report.charts import Chart, rows_height
from evosim.report.colours import GREY
from evosim.report.parts import Cell, Finding, Part, Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import styled
from evosim.report.words import Measure, number

DECK_WINS = Measure("deck_wins", "Battles won by the deck", limits=(0, inf))
PENALTIES = Measure("penalties", "Penalties", limits=(0, inf))
_BY_CHANCE = "a judge who picked at random"
_BATTLES_WON = {"percent_of_battles": "mean", "low": "low", "high": "high", "by_chance": "usual"}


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
        text = f"The deck's entry wins {RATE.text(row)} of battles{in_case(study, main)}"
        text += f", where {_BY_CHANCE} would give it {RATE.show(row['usual'])}."
        yield Section(FINDINGS, [Finding(text)])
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
        rows.append((seat_count(study, case), rate * trials, trials, games["fair_deck_wins"].sum() / battles))
    rates = with_rate(pd.DataFrame(rows, columns=["players", "hits", "trials", "usual"]), "hits", "trials")
    lengths = aggregate(games_in(study, *study.cases).sort_values("case", kind="stable"), "length", "case")
    return rates.join(lengths.rename(columns={"mean": "length", "low": "length_low", "high": "length_high"}))


def _length_finding(rates: pd.DataFrame) -> Finding:
    """The first case with each number of players speaks for it."""
    sizes = rates.drop_duplicates("players").sort_values("players")
    least, most = (sizes.loc[place] for place in (sizes["length"].idxmin(), sizes["length"].idxmax()))
    # A size shares an end of the range unless its interval is clear of that end's.
    shortest = sizes["players"][~(sizes["length_low"] > least["length_high"])]
    longest = sizes["players"][~(sizes["length_high"] < most["length_low"])]
    text = (
        f"At the table sizes tried, games last {number(least['length'])} to {number(most['length'])} rounds"
    )
    if shortest.isin(longest).any():
        return Finding(f"{text} on average. No size is clearly the longest and another the shortest.")
    longer, shorter = (" or ".join(map(str, players)) for players in (longest, shortest))
    return Finding(f"{text} on average. They are longest with {longer} players, and shortest with {shorter}.")


def _sizes_table(study: Study, rates: pd.DataFrame) -> Table:
    length, rows = length_of(study), list[list[Cell | str]]()
    for row in rates.sort_values("players", kind="stable").to_dict("records"):
        rounds = length.cell(row["length"], row["length_low"], row["length_high"])
        wins = RATE.cell_of(row), RATE.show(row["usual"])
        rows.append([study.case(row["case"]).cell, str(row["players"]), rounds, *wins])
    header = [study.case_heading, "Players", length.label, "Battles that the deck wins", "By chance"]
    return Table("By number of players", header, rows, "With 95% intervals.")


@styled
def draw_deck(study: Study, rates: pd.DataFrame) -> Axes:
    frame = in_percent(study, rates, ["players"], **_BATTLES_WON)
    chart = Chart(frame, x="Battles won (%)", height=rows_height(len(frame), 4))
    chart.intervals("percent_of_battles", by_case(study))
    chart.first.scatter(frame["by_chance"], range(len(frame)), marker="|", color=GREY)
    chart.first.set_xlim(left=0)
    return chart.finish()


@styled
def draw_length_by_players(study: Study, rates: pd.DataFrame) -> Axes:
    frame = rates[["case", "players", "length"]].assign(low=rates["length_low"], high=rates["length_high"])
    chart = Chart(labelled(study, frame), x="Players", y=length_of(study).label, height=2.4)
    alike = frame.groupby("players")["case"]
    places = frame["players"] + 0.1 * (alike.cumcount() - (alike.transform("size") - 1) / 2)
    for case, x, row in zip(study.cases, places, frame.itertuples(), strict=True):
        chart.first.vlines(x, row.low, row.high, case.colour)
        chart.key[case.label] = chart.first.scatter(x, row.length, 20, case.colour)
    chart.first.set_xticks(range(frame["players"].min(), frame["players"].max() + 1))
    return chart.finish(from_zero=True)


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
    rates = with_rate(sums, "best", "rows").assign(battles=sums["rows"], usual=sums["chance"] / sums["rows"])
    rates[["edge", "edge_low", "edge_high"]] = rates[["mean", "low", "high"]].sub(rates["usual"], axis=0)
    return by_support(rates)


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
        frame = in_percent(study, shown, [side, "battles"], **_BATTLES_WON)
        draw = partial(draw_rates, frame, "percent_of_battles", side, label)
        yield Picture(f"{side}s", f"{title} in battle{in_case(study, case)}", caption, draw)
