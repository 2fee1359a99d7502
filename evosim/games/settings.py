"""The settings that all games share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar

from evosim.config.kinds import Choice, Kind, Text, Whole
from evosim.config.schema import Conflict, Settings, setting
from evosim.games.own_bots import OwnBot

COMMON_BOTS = ("random", "heuristic", "search")

#: A built-in bot's name, or a user's own bot. `str()` gives the name of either.
Player = str | OwnBot


class Bots(Kind):
    """A common bot, one of a game's own `styles`, or a bot from Python."""

    splits = True

    def __init__(self, *styles: str) -> None:
        self.names = (*COMMON_BOTS, *styles)

    @property
    def allowed(self) -> str:
        return " or ".join(self.names)

    def parse(self, value: Any) -> Player:
        if isinstance(value, OwnBot):
            return value
        if not isinstance(value, str | int | float):
            bot = OwnBot(value)
            if bot.name in self.names:
                raise ValueError(f"{bot.name!r} is a built-in bot; give yours another `name`")
            return bot
        if str(value).strip().isdigit():
            raise ValueError(f"name a bot for each seat, as in [heuristic, random]. Allowed: {self.allowed}")
        return Choice(self.names, "bot").parse(value)


class SearchSettings(Settings):
    playouts: Annotated[int, Whole(2, 100_000)] = setting(
        48, "Play-outs that the search bot spends on one decision."
    )
    candidates: Annotated[int, Whole(2, 1000)] = setting(
        6, "The most actions that it compares; the heuristic bot picks them."
    )
    horizon: Annotated[int, Whole(1, 100_000)] = setting(
        2, "Turns that a play-out lasts, the current one included, before the position is judged."
    )


class GameSettings(Settings):
    """A game declares a field again to change its default, or to add its own styles to `Bots`."""

    #: The fewest and the most players.
    seat_range: ClassVar[tuple[int, int]] = (2, 10)

    players: tuple[Annotated[Player, Bots()], ...] = setting(
        ("heuristic", "heuristic"), "One bot for each seat. They move one seat on with each replicate."
    )
    turn_cap: Annotated[int, Whole(1, 1_000_000)] = setting(
        200, "Turns after which a game is stopped, with no winner."
    )
    search: SearchSettings = setting(SearchSettings(), "How hard the search bot thinks.")
    denied: Annotated[str, Text()] | None = setting(
        None, "A card that the first of the players must do without. `evosim cards` tries each in turn."
    )

    def conflicts(self) -> Iterator[Conflict]:
        fewest, most = self.seat_range
        if not fewest <= len(self.players) <= most:
            allowed = str(most) if fewest == most else f"{fewest} to {most}"
            yield Conflict(("players",), f"this game is for {allowed} players, not {len(self.players)}")
        own = {player for player in self.players if isinstance(player, OwnBot)}
        if len({bot.name for bot in own}) < len(own):
            yield Conflict(("players",), "two different bots have one name; give each its own `name`")
