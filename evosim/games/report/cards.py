"""Each card's use, and how often those who used it won."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, cast

import pandas as pd
from matplotlib.axes import Axes

from evosim.config.wording import counted
from evosim.games.report.cases import games_in, main_case, of_case, settings_of, totals
from evosim.games.report.players import seat_totals
from evosim.games.report.rates import (
    MOST_CARDS,
    RATE,
    against_others,
    clear_edges,
    edge_cell,
    extremes,
    in_percent,
)
from evosim.models import find_model
from evosim.report.cases import by_case, in_case
from evosim.report.charts import By, Chart, rows_height
from evosim.report.parts import Cell, Finding, Paragraph, Part, Picture, Section, Table
from evosim.report.study import Case, Study
from evosim.report.style import name_rows, styled
from evosim.report.words import listed, number

#: With more cases than this, the figure shows the baseline alone.
MOST_CASES = 3


def card_rates(study: Study) -> pd.DataFrame:
    """For each case and used `card`: the `use` among seats, `per_game`, its users' win rate and `edge`.

    Users are compared with the same bot's other seats, so a card gains nothing from being a good bot's
    favourite.
    """
    seats = study.once(seat_totals)
    rates = against_others(totals(study, "cards", ["card", "bot"], ["uses", "win_share"]), seats, "bot")
    return rates.assign(
        use=rates["rows"] / rates["case"].map(seats.groupby("case")["rows"].sum()),
        per_game=rates["uses"] / rates["case"].map(study.summary["case"].value_counts()),
    )


def unused(study: Study, case: Case) -> list[str]:
    game, settings = cast(Any, find_model(study.model)), settings_of(study, case)
    used = set(of_case(study.once(card_rates), case)["card"])
    return [name for name in game.card_names(settings) if name not in used] if settings else []


def sections(study: Study, noun: str, spell: Callable[[str], str], note: str) -> Iterator[Section]:
    rates, main, title = study.once(card_rates), main_case(study), f"{noun.capitalize()}s"
    rates = rates.assign(name=list(map(spell, rates["card"])))
    idle = {case: list(map(spell, unused(study, case))) for case in study.cases}
    yield Section("Findings", list(_findings(study, main, noun, of_case(rates, main), idle[main])))
    if rates.empty:
        yield Section(title, [Paragraph(f"No {noun} was used.")])
        return
    explanation = (
        f"These are associations, not effects: bots choose their {noun}s, and a seat that is doing well may "
        f"get to use more. The edge is the win rate of the seats that used a {noun}, less that of the same "
        f"bots' seats that didn't. To measure an effect, run the command “evosim cards”. {note}"
    )
    cases = [case for case in dict.fromkeys((main, *study.cases)) if len(of_case(rates, case))]
    drawn = cases if len(cases) <= MOST_CASES else cases[:1]
    shown = of_case(rates, *drawn)
    names = By("card", {card: spell(card) for card in _cards_to_draw(shown, drawn[0])})
    caption = "With 95% intervals, and ranked by what the edge's interval supports."
    if len(names.looks) < (count := shown["card"].nunique()):
        caption += f" These are the {len(names.looks)} of {count} with the surest edges, up and down."
    where, draw = in_case(study, cases[0]), partial(draw_cards, study, shown, names, drawn)
    parts: list[Part] = [
        Paragraph(explanation),
        Picture("cards", f"Use and win rate of {noun}s{where if len(drawn) == 1 else ''}", caption, draw),
    ]
    for case in cases:
        rows, never = of_case(rates, case), listed(idle[case], len(idle[case]))
        caption = f"Bold edges are too large for chance, even among {len(rows)}. pp: percentage points."
        if case is cases[0]:
            parts.append(_table(f"{title}{where}", noun, extremes(rows), caption))
        if case is not cases[0] or len(rows) > MOST_CARDS or never:
            caption += f" Never used: {never}." * bool(never)
            parts.append(_table(f"Every {noun}{in_case(study, case)}", noun, rows, caption, folded=True))
    yield Section(title, parts)


def _findings(
    study: Study, case: Case, noun: str, rates: pd.DataFrame, idle: Sequence[str]
) -> Iterator[Finding]:
    where = in_case(study, case)
    sentences = []
    for side, rows in zip(("Winning", "Losing"), clear_edges(rates), strict=True):
        named = [f"“{r['name']}” ({RATE.show(r['mean'])} against {RATE.show(r['others'])})" for r in rows]
        sentences += [f"{side}{where} is associated with {listed(named, 4)}."] if named else []
    if sentences:
        sentences.append(
            f"Those are the win rates of seats that used the {noun}, and of the same bots' others."
        )
    if len(rates):
        yield Finding(
            " ".join(sentences) or f"No {noun} is clearly associated with winning or losing{where}."
        )
    if idle:
        games = counted(len(games_in(study, case)), "game")
        names = listed(f"“{name}”" for name in idle)
        yield Finding(f"In {games}{where.replace(' in ', ' of ', 1)}, nobody used {names}.")


def _cards_to_draw(rates: pd.DataFrame, first: Case) -> list[str]:
    """In the first case's order, and then some that only a later case has, such as a user's new cards."""
    usual = of_case(rates, first)
    new = extremes(rates[~rates["card"].isin(usual["card"])].drop_duplicates("card"), MOST_CARDS // 3)
    return [*extremes(usual, MOST_CARDS - len(new))["card"], *new["card"]]


@styled
def draw_cards(study: Study, rates: pd.DataFrame, cards: By, cases: Sequence[Case]) -> Axes:
    rates = rates[cards.places(rates) >= 0]
    frame = pd.concat(
        in_percent(study, rates.assign(measure=measure), ["card", "measure"], **columns)
        for measure, columns in (
            ("use", {"percent": "use"}),
            ("win_rate", {"percent": "mean", "low": "low", "high": "high"}),
            ("edge", {"percent": "edge", "low": "edge_low", "high": "edge_high"}),
        )
    )
    labels = {"use": "Seats that used it (%)", "win_rate": "Their win rate (%)", "edge": "Edge (pp)"}
    panels, height = By("measure", dict.fromkeys(labels, "")), rows_height(len(cards.looks), len(cases))
    chart = Chart(frame, panels=panels, x=labels, share="y", height=height)
    chart.intervals("percent", cards, by_case(study, cases))
    chart.where(measure="edge").guide(x=0)
    chart.first.set_xlim(left=0)
    name_rows(chart.first, cards.names, 44)
    return chart.finish()


def _table(title: str, noun: str, rates: pd.DataFrame, caption: str, folded: bool = False) -> Table:
    header = [noun.capitalize(), "Seats that used it", "Uses a game", "Win rate", "Edge"]
    rows: list[list[Cell | str]] = []
    for row in rates.to_dict("records"):
        wins = RATE.cell_of(row | {"clear": False})
        rows.append([row["name"], RATE.show(row["use"]), number(row["per_game"]), wins, edge_cell(row)])
    return Table(title, header, rows, caption, folded=folded)
