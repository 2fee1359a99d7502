"""The arena as a model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from evosim.games.arena import display, records
from evosim.games.arena.bots import Careless, Heuristic
from evosim.games.arena.pieces import VERDICTS
from evosim.games.arena.settings import ArenaSettings
from evosim.games.arena.state import ArenaState
from evosim.games.arena.view import ArenaView
from evosim.games.game import Game
from evosim.games.interface import Bot, Setup
from evosim.games.settings import Player
from evosim.model_base import Columns


class Arena(Game[ArenaSettings]):
    name = "arena"
    title = "UnNatural Selection"
    version = 1
    settings = ArenaSettings
    turn_name = "round"
    headline = ("length", "deck_wins", "margin", "first_seat_share", "capped")
    bots: ClassVar[Mapping[str, Bot]] = {"heuristic": Heuristic()}
    seat_seconds = 0.004
    search_seconds = 1.0

    def start(self, settings: ArenaSettings, setup: Setup) -> ArenaState:
        state = ArenaState(settings, setup)
        state.set_up()
        return state

    def bot(self, player: Player, settings: ArenaSettings) -> Bot:
        return Careless() if player == "random" else super().bot(player, settings)

    def card_names(self, settings: ArenaSettings) -> list[str]:
        cards = settings.deck.cards
        return sorted({card.creature.name for card in cards} | {card.feature_label for card in cards})

    def reference(self, settings: ArenaSettings) -> str:
        return display.reference(settings)

    def extra_columns(self, settings: ArenaSettings) -> Mapping[str, Columns]:
        return records.COLUMNS

    def searches(self, view: ArenaView) -> bool:
        # A judge goes by opinion alone, not by who might score.
        return view.phase not in VERDICTS


MODEL = Arena()
