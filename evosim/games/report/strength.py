"""What each card does: the change in a seat's wins when, on the same deals, it must do without the card."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evosim.analysis.intervals import LEVEL, critical, margin
from evosim.config.wording import counted
from evosim.games.report.rates import RATE, by_support, clear_edges, edge_cell, extremes
from evosim.models import get_model
from evosim.report.charts import By, Chart, rows_height
from evosim.report.parts import Cell, Finding, Part, Picture, Section, Table
from evosim.report.study import Study
from evosim.report.style import styled
from evosim.report.words import Measure, listed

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
    """For each `scenario` and `card`: its `edge` and `margin`, the `deals`, and the share that `changed`."""
    games = pd.concat(_first_players(study)).rename(columns={"denied": "card"})
    usual = games.loc[games["card"].isna(), ["scenario", "replicate", "win_share", "lead"]]
    pairs = games.dropna(subset="card").merge(usual, on=["scenario", "replicate"], suffixes=("", "_with"))
    gain = pairs["win_share_with"] - pairs["win_share"]
    lead = pairs["lead_with"] - pairs["lead"]
    pairs = pairs.assign(gain=gain, square=gain**2, changed=gain != 0, lead=lead)
    rows = pairs.groupby(["scenario", "card"], as_index=False, observed=True).agg(
        edge=("gain", "mean"),
        square=("square", "sum"),
        deals=("gain", "size"),
        changed=("changed", "mean"),
        margin=("lead", "mean"),
        spread=("lead", "std"),
    )
    reach = margin(rows["spread"], rows["deals"])
    rows = rows.assign(margin_low=rows["margin"] - reach, margin_high=rows["margin"] + reach)
    # One made-up deal that went each way (Bonett and Price, 2012) keeps few changes from looking certain.
    padded = rows["deals"] + 2
    centre = rows["edge"] * rows["deals"] / padded
    error = np.sqrt(((rows["square"] + 2) / padded - centre**2) / padded)
    among = rows.groupby("scenario", observed=True)["card"].transform("size")
    z, strict = critical(np.inf), critical(np.inf, 1 - (1 - LEVEL) / among)
    rows = rows.assign(edge_low=(centre - z * error).clip(-1), edge_high=(centre + z * error).clip(None, 1))
    return by_support(rows.assign(clear=centre.abs() > strict * error), "scenario")


def sections(study: Study) -> Iterator[Section]:
    findings, parts = [], list[Part]()
    scenarios = strengths(study).groupby("scenario", sort=False, observed=True)
    for place, (scenario, rows) in enumerate(scenarios, 1):
        where = f" in “{scenario}”" * (study.summary["scenario"].nunique() > 1)
        findings.append(Finding(verdict(rows, where)))
        shown = extremes(rows)
        caption = _METHOD + f" These are the surest {len(shown)} of {len(rows)}." * (len(shown) < len(rows))
        title = f"What each card is worth{where}"
        parts += [Picture(f"strength-{place}", title, caption, partial(draw, shown)), _table(rows, where)]
    findings = findings or [Finding("No deal has been played both with a card and without it.")]
    warnings = [Finding(text, warning=True) for text in get_model(study.model).warnings(study)]
    yield Section("Findings", [*warnings, *findings])
    yield Section("Card strength", parts)


def _table(cards: pd.DataFrame, where: str) -> Table:
    header = ["Card", "Strength", "Score margin", "Deals that ended otherwise"]
    rows = cards.to_dict("records")
    cells = [[row["card"], edge_cell(row), margin_cell(row), RATE.show(row["changed"])] for row in rows]
    caption = f"Bold strengths are too large for chance, even among {counted(len(rows), 'card')}."
    return Table(f"Every card{where}", header, cells, caption)


def margin_cell(row: Mapping[str, Any]) -> Cell:
    cell = Measure("margin", "Score margin").cell(row["margin"], row["margin_low"], row["margin_high"], True)
    return Cell(cell.text, cell.detail)


def verdict(rows: pd.DataFrame, where: str = "") -> str:
    sides = zip(("wins more with", "does better without"), clear_edges(rows), strict=True)
    found = [f"a seat {side} {listed(map(_with_strength, cards), 4)}" for side, cards in sides if cards]
    outcome = "; ".join(found) or "no card clearly changes a seat's wins"
    return f"On {counted(rows['deals'].min(), 'deal')} for each card{where}, as these bots play: {outcome}."


def _with_strength(row: dict) -> str:
    cell = edge_cell(row)
    return f"“{row['card']}” ({cell.text}, {cell.detail})"


@styled
def draw(rows: pd.DataFrame) -> Axes:
    cards = rows[["scenario", "card", "deals"]]
    frame = pd.concat(
        cards.assign(measure=measure, difference=value, low=low, high=high)
        for measure, (value, low, high) in (
            ("strength", 100 * rows[["edge", "edge_low", "edge_high"]].to_numpy().T),
            ("score_margin", rows[["margin", "margin_low", "margin_high"]].to_numpy().T),
        )
    )
    panels = By("measure", {"strength": "Share of the wins (pp)", "score_margin": "Score margin"})
    label = "With the card, less without it"
    chart = Chart(frame, panels=panels, x=label, share="y", height=0.3 + rows_height(len(rows)))
    chart.intervals("difference", "card")
    chart.guide(x=0)
    return chart.finish()
