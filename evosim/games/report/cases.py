"""A study's cases as games: their measures, their rules, and the totals of their tables."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError
from evosim.games.game import Game
from evosim.models import find_model
from evosim.report.study import Case, Study
from evosim.report.words import Measure

FIRST_SEAT = Measure("first_seat_share", "First seat wins", percent=True, binary=True)
TOP_SCORE = Measure("top_score", "Top score")
MARGIN = Measure("margin", "Lead over second", limits=(0, np.inf))
CAPPED = Measure("capped", "Stopped by the cap", percent=True, binary=True)


def turn_name(study: Study) -> str:
    return getattr(find_model(study.model), "turn_name", "turn")


def length_of(study: Study) -> Measure:
    return Measure("length", "Length", f"{turn_name(study)}s", limits=(0, np.inf))


def settings_of(study: Study, case: Case) -> Any:
    """A case's rules and cards, or None if they are of another version of the game or a card file is lost."""
    game, manifest = find_model(study.model), getattr(study.origins[case.scenario][0], "manifest", None)
    with suppress(ConfigError):
        if isinstance(game, Game) and (manifest is None or manifest.model_version == game.version):
            game.card_names(case.settings)
            return case.settings
    return None


def of_case(frame: pd.DataFrame, *cases: Case) -> pd.DataFrame:
    return frame[frame["case"].isin([case.number for case in cases])]


def games_in(study: Study, *cases: Case) -> pd.DataFrame:
    """Their rows of the summary."""
    return of_case(study.summary, *cases)


def seat_count(study: Study, case: Case) -> int:
    return int(games_in(study, case)["seat_count"].iloc[0])


def main_case(study: Study) -> Case:
    """The baseline, which the findings describe in full."""
    for case in study.cases:
        values = {"scenario": case.scenario, **case.point}
        if all(values[key] == wanted for key, wanted in study.baseline.items()):
            return case
    return study.cases[0]


def totals(
    study: Study,
    table: str,
    by: Sequence[str],
    sums: Sequence[str] = (),
    *,
    derive: Callable[[pd.DataFrame], pd.DataFrame] | None = None,
    reads: Sequence[str] | None = None,
) -> pd.DataFrame:
    """`case`, `by`, the number of `rows` and the `sums`, over the shown cases, read a piece at a time.

    `derive` may filter each piece or add columns to it; `reads` then names the stored columns that it needs.
    """
    keys, runs = ["case", *by], np.concatenate([case.runs for case in study.cases])
    total = None
    for piece in study.pieces(table, ["case", *([*by, *sums] if reads is None else reads)], runs):
        rows = (derive(piece) if derive else piece).assign(rows=1)
        part = rows.groupby(keys, dropna=False, observed=True)[["rows", *sums]].sum().reset_index()
        total = pd.concat([total, part]).groupby(keys, dropna=False, observed=True).sum().reset_index()
    return pd.DataFrame(columns=[*keys, "rows", *sums], dtype=float) if total is None else total
