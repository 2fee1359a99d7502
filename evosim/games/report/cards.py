"""Each card's use, and how often those who used it won."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evosim.config.wording import counted
from evosim.games.report.cases import games_in, main_case, settings_of, within
from evosim.games.report.players import seat_totals
from evosim.games.report.ranking import MOST_CARDS, against_others, edge_cell, extremes
from evosim.games.report.rates import RATE, of_case, rate_cell, rate_text, totals
from evosim.models import get_model
from evosim.report.estimates import draw_dots
from evosim.report.parts import Finding, Listing, Paragraph, Part, Picture, Section, Table
from evosim.report.study import Case, Study
from evosim.report.style import legend, name_rows, sheet, styled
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
    settings = settings_of(study, case)
    used = set(of_case(study.once(card_rates), case)["card"])
    names = [] if settings is None else cast(Any, get_model(study.model)).card_names(settings)
    return [name for name in names if name not in used]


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
        "get to use more. The edge is the win rate of the seats that "
        f"used a {noun}, less that of the same bots' "
        f"seats that didn't. To measure an effect, run `evosim cards`. {note}"
    )
    cases = [case for case in dict.fromkeys((main, *study.cases)) if len(of_case(rates, case))]
    drawn = cases if len(cases) <= MOST_CASES else cases[:1]
    names = _names_to_draw(rates, drawn)
    caption = "With 95% intervals, and ranked by what the edge's interval supports."
    if len(names) < (count := rates[rates["case"].isin([case.number for case in drawn])]["name"].nunique()):
        caption += f" These are the {len(names)} of {count} with the surest edges, up and down."
    where = within(study, cases[0])
    parts: list[Part] = [
        Paragraph(explanation),
        Picture(
            "cards",
            f"Use and win rate of {noun}s{where if len(drawn) == 1 else ''}",
            caption,
            lambda: draw_cards(rates, names, drawn),
        ),
        _table(f"{title}{where}", noun, of_case(rates, cases[0])),
    ]
    for case in cases:
        rows = of_case(rates, case)
        if case is not cases[0] or len(rows) > MOST_CARDS or idle[case]:
            parts.append(
                Listing(f"Every {noun}{within(study, case)}", _listing(rows, idle[case]), folded=True)
            )
    yield Section(title, parts)


def _findings(
    study: Study, case: Case, noun: str, rates: pd.DataFrame, idle: Sequence[str]
) -> Iterator[Finding]:
    where = within(study, case)
    clear = rates[rates["clear"]].sort_values("sure", ascending=False, kind="stable")
    sentences: list[str] = []
    for side, rows in (("winning", clear[clear["edge"] > 0]), ("losing", clear[clear["edge"] < 0])):
        if len(rows):
            first, *others = rows.to_dict("records")
            also = f" Next: {_quoted([row['name'] for row in others], 4)}." if others else ""
            sentences.append(
                f"The {noun} most clearly associated with {side}{'' if sentences else where} is "
                f"“{first['name']}”: the {first['rows']:,.0f} seats that used it won {rate_text(first)}, "
                f"and the same bots' other seats {RATE.show(first['others'])}.{also}"
            )
    if len(rates):
        yield Finding(
            " ".join(sentences) or f"No {noun} is clearly associated with winning or losing{where}."
        )
    if idle:
        games = counted(len(games_in(study, case)), "game")
        yield Finding(f"In {games}{where.replace(' in ', ' of ', 1)}, nobody used {_quoted(idle, 6)}.")


def _quoted(names: Sequence[str], most: int) -> str:
    return listed((f"“{name}”" for name in names), most)


def _names_to_draw(rates: pd.DataFrame, cases: Sequence[Case]) -> list[str]:
    """In the first case's order, and then some that only a later case has, such as a user's new cards."""
    rows = pd.concat([of_case(rates, case) for case in cases]).drop_duplicates("name")
    new = extremes(rows[rows["case"] != cases[0].number], MOST_CARDS // 3)
    return [*extremes(of_case(rows, cases[0]), MOST_CARDS - len(new))["name"], *new["name"]]


@styled
def draw_cards(rates: pd.DataFrame, names: Sequence[str], cases: Sequence[Case]) -> Figure:
    figure = sheet(0.8 + len(names) * (0.13 + 0.05 * len(cases)))
    use, wins, edge = figure.subplots(1, 3, sharey=True)
    for place, case in enumerate(cases):
        rows = of_case(rates, case).drop_duplicates("name").set_index("name").reindex(names)
        shift = 0.25 * (place - (len(cases) - 1) / 2)
        height = 0.6 if len(cases) == 1 else 0.25
        use.barh(np.arange(len(names)) + shift, 100 * rows["use"], height, color=case.colour)
        draw_dots(wins, names, rows, case.colour, factor=100, shift=shift)
        edges = rows.assign(low=rows["edge_low"], high=rows["edge_high"])
        draw_dots(edge, names, edges, case.colour, value="edge", factor=100, reference=0, shift=shift)
    name_rows(use, names, 44)
    for ax, row in product((use, wins, edge), range(0, len(names), 2)):
        ax.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", linewidth=0, zorder=0)
    use.set_xlabel("Seats that used it (%)")
    use.grid(axis="x")
    wins.set_xlabel("Their win rate (%)")
    edge.set_xlabel("Edge (percentage points)")
    if len(cases) > 1:
        keys = [Line2D([], [], color=case.colour, marker="o") for case in cases]
        legend(figure, keys, [case.label for case in cases])
    return figure


def _table(title: str, noun: str, rates: pd.DataFrame) -> Table:
    rows = [
        [
            row["name"],
            RATE.show(row["use"]),
            number(row["per_game"]),
            rate_cell(row | {"clear": False}),
            edge_cell(row),
        ]
        for row in extremes(rates).to_dict("records")
    ]
    caption = f"Bold edges are too large for chance, even among {len(rates)}. pp: percentage points."
    return Table(
        title, [noun.capitalize(), "Seats that used it", "Uses a game", "Win rate", "Edge"], rows, caption
    )


def _listing(rates: pd.DataFrame, idle: Sequence[str]) -> str:
    width = max(map(len, rates["name"]))
    lines = [f"{'':<{width}}  Seats  Uses a game  Win rate (95% interval)     Edge"]
    for row in rates.to_dict("records"):
        wins = f"{row['mean']:.1%} ({100 * row['low']:.1f} to {100 * row['high']:.1f})"
        lines.append(
            f"{row['name']:<{width}} {row['use']:>6.1%} {row['per_game']:>12.2f} {wins:>24} "
            f"{RATE.show(row['edge'], True):>9}{' (clear)' * row['clear']}"
        )
    return "\n".join([*lines, *(f"{name:<{width}}  never used" for name in idle)])
