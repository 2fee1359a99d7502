"""The board game as a model."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from evosim.experiment.stored_settings import at_point, flattened
from evosim.games.game import Game
from evosim.games.interface import Setup
from evosim.games.tabletop import display
from evosim.games.tabletop.heuristic import STYLES
from evosim.games.tabletop.settings import TabletopSettings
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

    def warnings(self, study: Any) -> Iterator[str]:
        cases = []
        for row in study.summary.drop_duplicates("case").to_dict("records"):
            source, scenario = study.homes[row["scenario"]]
            cases.append(flattened(at_point(source.manifest, row | {"scenario": scenario})))
        # Every style knows whom a shell keeps out, and `search` sees each number at work in its play-outs.
        numbers = [
            key for key in cases[0] if key.startswith(("traits.", "points.")) and key != "traits.hard_shell"
        ]
        varied = [key for key in numbers if len({case[key] for case in cases}) > 1]
        styles = {bot for case in cases for bot in case["players"] if bot in STYLES}
        for section, blind, cure in (
            ("traits.", styles - {"reader"}, "reader"),
            ("points.", styles, "search"),
        ):
            if blind and (keys := [key for key in varied if key.startswith(section)]):
                yield (
                    f"This study varies {', '.join(keys)}, which "
                    f"{' and '.join(sorted(blind))} can't read: the cards "
                    f"are played as if nothing had changed. For players who adapt, use the bot `{cure}`."
                )

    def searches(self, view: TabletopView) -> bool:
        # A short play-out can't see the worth of the cards that stay in the hand.
        return view.pending is None


MODEL = Tabletop()
