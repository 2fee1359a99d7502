"""The board game as a model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import ClassVar

from evosim.games.game import Game
from evosim.games.interface import Setup
from evosim.games.tabletop import display
from evosim.games.tabletop.heuristic import STYLES
from evosim.games.tabletop.settings import Points, TabletopSettings, TraitNumbers
from evosim.games.tabletop.state import ROUND_COLUMNS, SEAT_COLUMNS, TOTALS, TabletopState
from evosim.games.tabletop.view import TabletopView
from evosim.model_base import Columns


class Tabletop(Game[TabletopSettings]):
    name = "tabletop"
    title = "Evolution"
    version = 1
    settings = TabletopSettings
    turn_name = "round"
    bots = STYLES
    seat_seconds = 0.006
    search_seconds = 3.0
    # Every style knows whom a shell keeps out, and `search` sees each number at work in its play-outs.
    unread: ClassVar[Mapping[str, str | None]] = {
        **{f"traits.{name}": "reader" for name in TraitNumbers.model_fields if name != "hard_shell"},
        **{f"points.{name}": "search" for name in Points.model_fields},
        "species.lost_per_attack": "search",
    }

    def start(self, settings: TabletopSettings, setup: Setup) -> TabletopState:
        state = TabletopState(settings, setup)
        state.set_up()
        return state

    def card_names(self, settings: TabletopSettings) -> list[str]:
        return sorted({card.trait for card in settings.deck.cards})

    def reference(self, settings: TabletopSettings) -> str:
        return display.reference(settings)

    def extra_columns(self, settings: TabletopSettings) -> Mapping[str, Columns]:
        tables = {"summary": TOTALS, "seats": SEAT_COLUMNS, "rounds": ROUND_COLUMNS}
        return {table: dict.fromkeys(columns, "int") for table, columns in tables.items()}

    def searches(self, view: TabletopView) -> bool:
        # A short play-out can't see the worth of the cards that stay in the hand.
        return view.pending is None


MODEL = Tabletop()
