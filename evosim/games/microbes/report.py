"""The microbe game's report: the balance study, deck against deck, each deck's cards and the rules in use."""

import copy
from collections.abc import Iterator
from functools import partial

import pandas as pd

from evosim.analysis.intervals import proportion
from evosim.config.wording import counted
from evosim.games.microbes.rules import ENDINGS, Rule
from evosim.games.report import FINDINGS, balance_study
from evosim.games.report.cases import games_in, main_case, of_case, settings_of, totals
from evosim.games.report.course import rules_section
from evosim.games.report.rates import (
    RATE,
    against_others,
    draw_rates,
    extremes,
    in_percent,
    rates_picture,
    rates_table,
    stands_out,
    with_rate,
)
from evosim.report.cases import in_case
from evosim.report.charts import By
from evosim.report.parts import Cell, Finding, Paragraph, Part, Picture, Section, Table
from evosim.report.study import Case, Study
from evosim.report.words import MISSING, Measure, listed, wrapped

FIRST_PLAYER = Measure("first_player_share", "First player wins", percent=True, binary=True)
#: The cases that get a deck-against-deck table.
MOST_TABLES = 6
#: The decks that get a panel of their cards, and a column among the measures.
MOST_DECKS = 6


def sections(study: Study) -> Iterator[Section]:
    study, deck_wins = with_deck_wins(study)
    main, rates = main_case(study), matchups(study)
    own = [
        Section(FINDINGS, [*_unmet(study), *_deck_findings(study, rates), *_first_player(study, main)]),
        Section("Decks", list(_deck_parts(study, rates))),
        Section("Cards in each deck", list(_card_parts(study, main))),
        rules_section(study, list(map(str, Rule))),
    ]
    return balance_study(
        study,
        own,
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


def seat_totals(study: Study) -> pd.DataFrame:
    return totals(study, "seats", ["deck", "opposing_deck"], ["win_share"])


def matchups(study: Study) -> pd.DataFrame:
    """For each case, `deck` and other `opposing_deck`: its win rate, and whether that is `clear` of even."""
    sums = study.once(seat_totals).query("deck != opposing_deck")
    mirror = sums.rename(columns={"deck": "opposing_deck", "opposing_deck": "deck", "win_share": "lost"})
    rates = with_rate(sums.merge(mirror.drop(columns="rows")), "win_share", "rows")
    pairs = rates.groupby("case")["rows"].transform("size") // 2
    return rates.assign(clear=stands_out(rates["win_share"], rates["win_share"] + rates["lost"], 0.5, pairs))


def _unmet(study: Study) -> Iterator[Finding]:
    for case in study.cases:
        settings = settings_of(study, case)
        cycle = 2 * len(settings.pairings) if settings else 0
        if cycle > 2 and (games := len(games_in(study, case))) < cycle:
            yield Finding(
                f"With {counted(games, 'game')}{in_case(study, case)}, not every pair of decks has met from "
                f"both seats. Use a multiple of {cycle} games.",
                warning=True,
            )
            return


def _deck_findings(study: Study, rates: pd.DataFrame) -> Iterator[Finding]:
    def beats(case: Case) -> str:
        rows = of_case(rates, case).query("clear and win_share > lost").sort_values("mean", ascending=False)
        pairs = rows.to_dict("records")
        return listed((f"{row['deck']} beats {row['opposing_deck']} in {RATE.text(row)}" for row in pairs), 4)

    main = main_case(study)
    rows, where = of_case(rates, main), in_case(study, main)
    if beats(main):
        yield Finding(f"The deck matters{where}: {beats(main)} of their games.")
    elif rows["win_share"].any():
        yield Finding(f"No deck clearly beats another{where}: each wins {RATE.span(rows)} of a pairing.")
    if uneven := [case for case in study.cases if case is not main and beats(case)]:
        yield Finding(" ".join(f"In “{case.label}”, {beats(case)} of their games." for case in uneven[:3]))


def _first_player(study: Study, case: Case) -> Iterator[Finding]:
    for row in proportion(games_in(study, case).query("not capped"), "first_player_share").to_dict("records"):
        verdict = (
            "helps" if row["low"] > 0.5 else "hurts" if row["high"] < 0.5 else "makes no clear difference"
        )
        text = f"Going first {verdict}{in_case(study, case)}: the first player wins {RATE.text(row)}"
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
        yield rates_picture(study, "wins-by-deck", title, caption, overall, "deck", "Games won (%)")
        if len(cases) > MOST_TABLES:
            yield rates_table(study, title, overall, "deck", caption)
    yield from _ways_table(study, main)


def _matchup_table(study: Study, case: Case, rates: pd.DataFrame) -> Table:
    cells = {(row["deck"], row["opposing_deck"]): RATE.cell_of(row) for row in rates.to_dict("records")}
    decks = sorted(set(rates["deck"]))
    rows = [[Cell(deck), *(cells.get((deck, rival), Cell(MISSING)) for rival in decks)] for deck in decks]
    fewest, most = int(rates["rows"].min()), int(rates["rows"].max())
    games = f"{fewest:,} to " * (fewest < most) + counted(most, "game")
    caption = (
        f"How often the row's deck beats the column's, with 95% intervals, from {games} for each pair. "
        "Bold rates are further from even than chance would put any in the table."
    )
    header = ["Deck", *(f"Against {deck}" for deck in decks)]
    return Table(f"Deck against deck{in_case(study, case)}", header, rows, caption)


def _ways_table(study: Study, case: Case) -> Iterator[Table]:
    won = games_in(study, case).query("not capped")
    if len(won):
        counts = pd.crosstab(won["winning_deck"], won["ending"]).reindex(columns=ENDINGS, fill_value=0)
        rows = [
            [str(deck), f"{ways.sum():,}", *(RATE.show(count / ways.sum()) for count in ways)]
            for deck, ways in counts.iterrows()
        ]
        header = ["Deck", "Wins", *(ending.capitalize() for ending in ENDINGS)]
        yield Table(f"How each deck wins{in_case(study, case)}", header, rows, "Shares of the deck's wins.")


def _card_parts(study: Study, case: Case) -> Iterator[Part]:
    seats = of_case(study.once(seat_totals), case)
    used = of_case(totals(study, "cards", ["deck", "card"], ["win_share"]), case)
    rates = {
        deck: against_others(rows, seats, "deck").assign(deck=deck) for deck, rows in used.groupby("deck")
    }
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
        caption += " A deck of many different cards shows those most surely above and below the line."
    edges = pd.concat(shown.values())
    frame = in_percent(study, edges, ["deck", "card"], edge="edge", low="edge_low", high="edge_high")
    label, spell = "Edge (percentage points)", partial(wrapped, width=20, lines=1)
    draw = partial(draw_rates, frame, "edge", "card", label, By("deck", list(shown)), spell)
    yield Picture("cards-by-deck", f"Cards against their own deck{in_case(study, case)}", caption, draw)
