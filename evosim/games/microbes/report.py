"""The microbe game's report: the balance study, deck against deck, each deck's cards and the rules in use."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from evosim.config.wording import counted
from evosim.games.microbes.events import ENDINGS, Rule
from evosim.games.report import FINDINGS, balance_study
from evosim.games.report.cases import games_in, main_case, settings_of, within
from evosim.games.report.ranking import against_others, extremes
from evosim.games.report.rates import (
    RATE,
    draw_rates,
    of_case,
    rate_cell,
    rate_text,
    rates_table,
    stands_out,
    totals,
    with_rate,
)
from evosim.report.estimates import draw_dots
from evosim.report.parts import Cell, Finding, Listing, Paragraph, Part, Picture, Section, Table
from evosim.report.study import Case, Study
from evosim.report.style import panels, styled
from evosim.report.words import MISSING, Measure, listed, number, wrapped

FIRST_PLAYER = Measure("first_player_share", "First player wins", percent=True, binary=True)
#: The cases that get a deck-against-deck table.
MOST_TABLES = 6
#: The decks that get a panel of their cards, and a column among the measures.
MOST_DECKS = 6


def sections(study: Study) -> Iterator[Section]:
    study, deck_wins = with_deck_wins(study)
    return balance_study(
        study,
        _own(study),
        measures=[FIRST_PLAYER, *deck_wins],
        seat_note="Unless the toss is turned off, a seat says nothing of who goes first.",
        card_note="A card is used when paid for. It shares its deck's fortunes; see “Cards in each deck”.",
    )


def with_deck_wins(study: Study) -> tuple[Study, list[Measure]]:
    """The study with a measure for each deck, so that scenarios and sweeps show what they do to it.

    A deck's measure is missing from the games in which it didn't meet another deck.
    """
    games, columns, measures = study.summary, {}, []
    mixed = games["deck_1"] != games["deck_2"]
    decks = pd.unique(games.loc[mixed, ["deck_1", "deck_2"]].to_numpy().ravel())
    for place, deck in enumerate(decks[:MOST_DECKS], 1):
        played = mixed & ((games["deck_1"] == deck) | (games["deck_2"] == deck))
        measures.append(Measure(f"wins_of_deck_{place}", f"Wins of {deck}", percent=True, binary=True))
        columns[measures[-1].column] = games["winning_deck"].isin([deck]).astype(float).where(played)
    widened = copy.copy(study)
    widened.summary = games.assign(**columns)
    return widened, measures


def _own(study: Study) -> Iterator[Section]:
    main, rates = main_case(study), matchups(study)
    yield Section(FINDINGS, [*_unmet(study), *_deck_findings(study, rates), *_first_player(study, main)])
    yield Section("Decks", list(_deck_parts(study, rates)))
    yield Section("Cards in each deck", list(_card_parts(study, main)))
    yield Section("Rules in play", list(_rule_parts(study, main)))


def seat_totals(study: Study) -> pd.DataFrame:
    return totals(study, "seats", ["deck", "opposing_deck"], ["win_share"])


def matchups(study: Study) -> pd.DataFrame:
    """For each case, `deck` and other `opposing_deck`: its win rate, and whether that is `clear` of even."""
    sums = study.once(seat_totals).query("deck != opposing_deck")
    mirror = sums.rename(columns={"deck": "opposing_deck", "opposing_deck": "deck", "win_share": "lost"})
    rates = with_rate(sums.merge(mirror.drop(columns="rows")), "win_share", "rows")
    pairs = rates.groupby("case")["rows"].transform("size") // 2
    clear = [
        bool(stands_out(won, won + lost, 0.5, among))
        for won, lost, among in zip(rates["win_share"], rates["lost"], pairs, strict=True)
    ]
    return rates.assign(clear=clear)


def _unmet(study: Study) -> Iterator[Finding]:
    for case in study.cases:
        settings = settings_of(study, case)
        cycle = 2 * len(settings.pairings) if settings else 0
        if cycle > 2 and (games := len(games_in(study, case))) < cycle:
            yield Finding(
                f"With {counted(games, 'game')}{within(study, case)}, not every pair of decks has met from "
                f"both seats. Use a multiple of {cycle} games.",
                warning=True,
            )
            return


def _deck_findings(study: Study, rates: pd.DataFrame) -> Iterator[Finding]:
    def widest(case: Case) -> str:
        row = of_case(rates, case).sort_values("mean", kind="stable").to_dict("records")[-1]
        return f"{row['deck']} beats {row['opposing_deck']} in {rate_text(row)} of their games"

    main = main_case(study)
    rows = of_case(rates, main)
    if rows["win_share"].any():
        verdict = "The deck matters" if rows["clear"].any() else "No deck clearly beats another"
        yield Finding(f"{verdict}{within(study, main)}. In the most one-sided pairing, {widest(main)}.")
    uneven = [case for case in study.cases if case is not main and of_case(rates, case)["clear"].any()]
    if uneven:
        yield Finding(" ".join(f"In “{case.label}”, {widest(case)}." for case in uneven[:3]))


def _first_player(study: Study, case: Case) -> Iterator[Finding]:
    shares = games_in(study, case).query("not capped")["first_player_share"]
    if len(shares):
        counts = pd.DataFrame({"won": [shares.sum()], "games": [len(shares)]})
        row = with_rate(counts, "won", "games").to_dict("records")[0]
        verdict = (
            "helps" if row["low"] > 0.5 else "hurts" if row["high"] < 0.5 else "makes no clear difference"
        )
        text = f"Going first {verdict}{within(study, case)}: the first player wins {rate_text(row)}"
        yield Finding(f"{text} of the games that have a winner.")


def _deck_parts(study: Study, rates: pd.DataFrame) -> Iterator[Part]:
    main = main_case(study)
    cases = [case for case in dict.fromkeys((main, *study.cases)) if len(of_case(rates, case))]
    if not cases:
        yield Paragraph("No two different decks met.")
    for case in cases[:MOST_TABLES]:
        yield _matchup_table(study, case, of_case(rates, case))
    if cases:
        sums = rates.groupby(["case", "deck"], as_index=False)[["rows", "win_share"]].sum()
        overall, title = with_rate(sums, "win_share", "rows").assign(even=0.5), "Win rate by deck"
        caption = "Against all the other decks, with 95% intervals."
        yield Picture(
            "wins-by-deck", title, caption, lambda: draw_rates(study, overall, "deck", "Games won (%)")
        )
        if len(cases) > MOST_TABLES:
            yield rates_table(study, title, overall, "deck", caption)
    yield from _ways_table(study, main)


def _matchup_table(study: Study, case: Case, rates: pd.DataFrame) -> Table:
    cells = {(row["deck"], row["opposing_deck"]): rate_cell(row) for row in rates.to_dict("records")}
    decks = sorted(set(rates["deck"]))
    rows = [[Cell(deck), *(cells.get((deck, rival), Cell(MISSING)) for rival in decks)] for deck in decks]
    fewest, most = int(rates["rows"].min()), int(rates["rows"].max())
    games = f"{fewest:,} to " * (fewest < most) + counted(most, "game")
    caption = (
        f"How often the row's deck beats the column's, with 95% intervals, from {games} for each pair. "
        "Bold rates are further from even than chance would put any in the table."
    )
    header = ["Deck", *(f"Against {deck}" for deck in decks)]
    return Table(f"Deck against deck{within(study, case)}", header, rows, caption)


def _ways_table(study: Study, case: Case) -> Iterator[Table]:
    won = games_in(study, case).query("not capped")
    if len(won):
        counts = pd.crosstab(won["winning_deck"], won["ending"]).reindex(columns=ENDINGS, fill_value=0)
        rows = [
            [str(deck), f"{ways.sum():,}", *(RATE.show(count / ways.sum()) for count in ways)]
            for deck, ways in counts.iterrows()
        ]
        header = ["Deck", "Wins", *(ending.capitalize() for ending in ENDINGS)]
        yield Table(f"How each deck wins{within(study, case)}", header, rows, "Shares of the deck's wins.")


def card_rates(study: Study, case: Case) -> dict[str, pd.DataFrame]:
    """For each deck: each card's edge over the deck's seats that didn't use it."""
    seats = of_case(study.once(seat_totals), case)
    used = of_case(totals(study, "cards", ["deck", "card"], ["win_share"]), case)
    return {str(deck): against_others(rows, seats, "deck") for deck, rows in used.groupby("deck")}


def _card_parts(study: Study, case: Case) -> Iterator[Part]:
    rates = card_rates(study, case)
    if not rates:
        return
    caption = (
        "The win rate of a deck's seats that used a card, less that of its other seats, with 95% intervals. "
        "These too are associations: only a player who is doing well gets to play a higher tier."
    )
    if len(rates) > MOST_DECKS:
        caption += f" These are the first {MOST_DECKS} of {len(rates)} decks."
    shown = {deck: extremes(rows) for deck, rows in list(rates.items())[:MOST_DECKS]}
    if any(len(rows) < len(rates[deck]) for deck, rows in shown.items()):
        caption += (
            " A deck of many different cards shows those that are most surely above and below the line."
        )
    draw = partial(draw_cards, shown, case.colour)
    yield Picture("cards-by-deck", f"Cards against their own deck{within(study, case)}", caption, draw)


@styled
def draw_cards(rates: dict[str, pd.DataFrame], colour: str) -> Figure:
    figure, axes = panels(len(rates), 3, 0.6 + 0.16 * max(map(len, rates.values())), sharex=True)
    for ax, (deck, rows) in zip(axes, rates.items(), strict=True):
        names = [wrapped(card, 20, 1) for card in rows["card"]]
        edges = rows.assign(low=rows["edge_low"], high=rows["edge_high"])
        draw_dots(ax, names, edges, colour, value="edge", factor=100, reference=0)
        ax.set_title(wrapped(deck, 20, 2))
    figure.supxlabel("Edge (percentage points)")
    return figure


def _rule_parts(study: Study, case: Case) -> Iterator[Part]:
    times = of_case(totals(study, "rules", ["rule"], ["times"]), case).set_index("rule")["times"]
    games, width = len(games_in(study, case)), max(map(len, Rule))
    never = [f"“{rule}”" for rule in Rule if rule not in times.index]
    text = (
        f"Of the {len(Rule)} rules that are counted, {len(Rule) - len(never)} came up{within(study, case)}."
    )
    yield Paragraph(text + f" The study says nothing of {listed(never)}." * bool(never))
    lines = [f"{rule:<{width}} {number(times.get(rule, 0) / games, digits=2):>8}" for rule in Rule]
    yield Listing("Times a game that each rule came up", "\n".join(lines), folded=True)
