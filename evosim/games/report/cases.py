"""A study's cases as games: their measures, their rules, and how to speak of them."""

from __future__ import annotations

from typing import Any

from evosim.games.game import Game
from evosim.models import find_model
from evosim.report.study import Case, Study
from evosim.report.words import Measure

FIRST_SEAT = Measure("first_seat_share", "First seat wins", percent=True, binary=True)
TOP_SCORE = Measure("top_score", "Top score")
MARGIN = Measure("margin", "Lead over second")
CAPPED = Measure("capped", "Stopped by the cap", percent=True, binary=True)


def turn_name(study: Study) -> str:
    return getattr(find_model(study.model), "turn_name", "turn")


def length_of(study: Study) -> Measure:
    return Measure("length", "Length", f"{turn_name(study)}s")


def settings_of(study: Study, case: Case) -> Any:
    """See `Game.settings_of`."""
    game = find_model(study.model)
    return game.settings_of(study, case.number) if isinstance(game, Game) else None


def games_in(study: Study, case: Case) -> Any:
    """The case's rows of the summary."""
    return study.summary[study.summary["case"] == case.number]


def seat_count(study: Study, case: Case) -> int:
    return int(games_in(study, case)["seat_count"].iloc[0])


def main_case(study: Study) -> Case:
    """The baseline, which the findings describe in full."""
    for case in study.cases:
        values = {"scenario": case.scenario, **case.point}
        if all(values[key] == wanted for key, wanted in study.baseline.items()):
            return case
    return study.cases[0]
