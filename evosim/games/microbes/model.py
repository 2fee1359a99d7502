"""The microbe card game as a model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from evosim.games.game import Game
from evosim.games.interface import Bot, Setup
from evosim.games.microbes.heuristic import Heuristic
from evosim.games.microbes.reference import reference
from evosim.games.microbes.settings import MicrobesSettings
from evosim.games.microbes.state import COLUMNS, MicrobesState
from evosim.games.microbes.view import MicrobesView
from evosim.model_base import Columns


class Microbes(Game[MicrobesSettings]):
    name = "microbes"
    title = "Evolve"
    version = 1
    settings = MicrobesSettings
    # A toss decides who starts, so the first seat is not the first player.
    headline = ("length", "first_player_share", "capped")
    bots: ClassVar[Mapping[str, Bot]] = {"heuristic": Heuristic()}
    seat_seconds = 0.012
    search_seconds = 8.0

    def start(self, settings: MicrobesSettings, setup: Setup) -> MicrobesState:
        state = MicrobesState(settings, setup, settings.pairing(setup.replicate))
        state.set_up()
        return state

    def card_names(self, settings: MicrobesSettings) -> list[str]:
        return sorted({card.name for deck in settings.decks_in_use for card in deck.cards})

    def reference(self, settings: MicrobesSettings) -> str:
        return reference(settings)

    def extra_columns(self, settings: MicrobesSettings) -> Mapping[str, Columns]:
        return COLUMNS

    def searches(self, view: MicrobesView) -> bool:
        # A short play-out can't judge the opening or a discard, and an idle chance to mutate comes again.
        idle = view.current != view.seat and not view.stack
        return view.turn > 0 and view.decision != "discard" and not idle


MODEL = Microbes()
