"""The game of gods and peoples as a model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from evosim.games.civilisations import ledger
from evosim.games.civilisations.entries import COLUMNS
from evosim.games.civilisations.heuristic import STYLES
from evosim.games.civilisations.reference import reference
from evosim.games.civilisations.settings import CivilisationsSettings
from evosim.games.civilisations.state import CivilisationsState
from evosim.games.civilisations.view import CivilisationsView
from evosim.games.game import Game
from evosim.games.interface import Setup
from evosim.model_base import Columns


class Civilisations(Game[CivilisationsSettings]):
    name = "civilisations"
    title = "Evolution (1996)"
    version = 1
    settings = CivilisationsSettings
    headline = ("length", "wars", "first_seat_share", "capped")
    turn_name = "generation"
    has_secrets = False
    bots = STYLES
    seat_seconds = 0.009
    search_seconds = 1.5
    unread: ClassVar[Mapping[str, str | None]] = dict.fromkeys(("eden.hardship", "eden.disaster_dice"))

    def start(self, settings: CivilisationsSettings, setup: Setup) -> CivilisationsState:
        state = CivilisationsState(settings, setup)
        state.advance()
        return state

    def card_names(self, settings: CivilisationsSettings) -> list[str]:
        return [item.entry.name for item in settings.catalogue.all]

    def reference(self, settings: CivilisationsSettings) -> str:
        return reference(settings)

    def extra_columns(self, settings: CivilisationsSettings) -> Mapping[str, Columns]:
        return ledger.COLUMNS

    def searches(self, view: CivilisationsView) -> bool:
        # Most developments pay off long after a play-out ends. Dealings with other peoples pay at once.
        step = view.step
        if step.kind in ("column", "extra"):
            return COLUMNS[step.what] == "action" and any(view.people.met)
        return step.kind in ("missionaries", "ask_years", "answer_years")


MODEL = Civilisations()
