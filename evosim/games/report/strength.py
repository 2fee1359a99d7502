"""What each card does: the change in a seat's wins when, on the same deals, it must do without the card."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import LEVEL, margin
from evosim.config.wording import counted
from evosim.games.report.ranking import by_support, edge_cell, extremes
from evosim.games.report.rates import RATE
from evosim.models import get_model
from evosim.report.estimates import draw_dots
from evosim.report.parts import Cell, Finding, Part, Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import one_panel, styled
from evosim.report.words import Measure, listed

_MARGIN = Measure("margin", "Score margin")
_METHOD = (
    "A card's strength is the first player's share of the wins with it, less that without it on the same "
    "deals, in percentage points (pp). Its margin is the same difference in that player's score less the "
    "best rival's. Both have 95% intervals. Cards are ranked by what their strengths' intervals support."
)


def _first_players(study: Study) -> Iterator[pd.DataFrame]:
    """For each game, the `win_share` of the player who may be denied a card, and its `lead` in score."""
    games = study.summary[["run", "scenario", "denied", "replicate", "seat_count"]]
    for piece in study.pieces("seats", ["seat", "win_share", "score"]):
        seats = piece.merge(games, on="run")
        first = seats["seat"] - 1 == seats["replicate"] % seats["seat_count"]
        best_rival = seats[~first].groupby("run")["score"].max()
        yield seats.assign(lead=seats["score"] - seats["run"].map(best_rival))[first]


def strengths(study: Study) -> pd.DataFrame:
    """For each `scenario` and `card`: its `edge` and `margin` with intervals, the `deals`, and the share
    of them that `changed`.
    """
    games = pd.concat(_first_players(study)).rename(columns={"denied": "card"})
    usual = games.loc[games["card"].isna(), ["scenario", "replicate", "win_share", "lead"]]
    pairs = games.dropna(subset="card").merge(usual, on=["scenario", "replicate"], suffixes=("", "_with"))
    gain = pairs["win_share_with"] - pairs["win_share"]
    rows = (
        pairs.assign(gain=gain, square=gain**2, changed=gain != 0, lead=pairs["lead_with"] - pairs["lead"])
        .groupby(["scenario", "card"], as_index=False, observed=True)
        .agg(
            edge=("gain", "mean"),
            square=("square", "sum"),
            deals=("gain", "size"),
            changed=("changed", "mean"),
            margin=("lead", "mean"),
            spread=("lead", "std"),
        )
    )
    reach = margin(rows["spread"], rows["deals"])
    rows = rows.assign(margin_low=rows["margin"] - reach, margin_high=rows["margin"] + reach)
    # One made-up deal that went each way (Bonett and Price, 2012) keeps few changes from looking certain.
    padded = rows["deals"] + 2
    centre = rows["edge"] * rows["deals"] / padded
    error = np.sqrt(((rows["square"] + 2) / padded - centre**2) / padded)
    among = rows.groupby("scenario", observed=True)["card"].transform("size")
    z, strict = _z(1), among.map(_z)
    rows = rows.assign(edge_low=(centre - z * error).clip(-1), edge_high=(centre + z * error).clip(None, 1))
    return by_support(rows.assign(clear=centre.abs() > strict * error), "scenario")


def _z(among: int) -> float:
    return NormalDist().inv_cdf(1 - (1 - LEVEL) / 2 / among)


def sections(study: Study) -> Iterator[Section]:
    findings: list[Part] = [Finding(text, warning=True) for text in get_model(study.model).warnings(study)]
    parts: list[Part] = []
    for place, (scenario, rows) in enumerate(
        strengths(study).groupby("scenario", sort=False, observed=True), 1
    ):
        where = f" in “{scenario}”" * (study.summary["scenario"].nunique() > 1)
        findings.append(Finding(verdict(rows, where)))
        shown = extremes(rows)
        caption = _METHOD + f" These are the surest {len(shown)} of {len(rows)}." * (len(shown) < len(rows))
        parts.append(
            Picture(f"strength-{place}", f"What each card is worth{where}", caption, partial(draw, shown))
        )
        cells = [
            [row["card"], edge_cell(row), margin_cell(row), RATE.show(row["changed"])]
            for row in rows.to_dict("records")
        ]
        caption = f"Bold strengths are too large for chance, even among {counted(len(rows), 'card')}."
        parts.append(
            Table(
                f"Every card{where}",
                ["Card", "Strength", "Score margin", "Deals that ended otherwise"],
                cells,
                caption,
            )
        )
    yield Section(
        "Findings", findings or [Finding("No deal has been played both with a card and without it.")]
    )
    yield Section("Card strength", parts)


def margin_cell(row: Mapping[str, Any]) -> Cell:
    return Cell(
        _MARGIN.show(row["margin"], True), _MARGIN.interval(row["margin_low"], row["margin_high"], True)
    )


def verdict(rows: pd.DataFrame, where: str = "") -> str:
    clear = rows[rows["clear"]].sort_values("sure", ascending=False, kind="stable")
    sentences = [f"On {counted(rows['deals'].min(), 'deal')} for each card{where}, as these bots play:"]
    for side, cards in (
        ("wins more with", clear[clear["edge"] > 0]),
        ("does better without", clear[clear["edge"] < 0]),
    ):
        named = [
            f"“{row['card']}” ({RATE.show(row['edge'], True)}, "
            f"{RATE.interval(row['edge_low'], row['edge_high'], True)})"
            for row in cards.to_dict("records")
        ]
        sentences += (
            [f"{'A' if len(sentences) > 1 else 'a'} seat {side} {listed(named, 4)}."] if named else []
        )
    return " ".join(sentences) + " no card clearly changes a seat's wins." * (len(sentences) == 1)


@styled
def draw(rows: pd.DataFrame) -> Axes:
    ax = one_panel(None, 0.7 + 0.17 * len(rows))
    rows = rows.assign(low=rows["edge_low"], high=rows["edge_high"])
    draw_dots(ax, list(rows["card"]), rows, "C0", value="edge", factor=100, reference=0)
    ax.set_xlabel("Wins with the card, less wins without it (percentage points)")
    return ax
