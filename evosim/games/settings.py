"""The settings that all games share. A user's own bot is one too, with a name and a digest of its code."""

from __future__ import annotations

import copy
import functools
import inspect
import runpy
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar

from evosim.config.errors import ConfigError, unknown
from evosim.config.files import InputFile
from evosim.config.fingerprints import digest_of
from evosim.config.kinds import Choice, File, Flag, Kind, Text, Whole
from evosim.config.schema import Conflict, Settings, setting

_HOW = "a bot is a function (view, actions, rng), or an object with such a method called `choose`"


class OwnBot:
    """A snapshot of a user's function, class or object. Every game gets a fresh copy of it."""

    def __init__(self, bot: Any) -> None:
        try:
            self._bot = bot() if isinstance(bot, type) else copy.deepcopy(bot)
            inspect.signature(getattr(self._bot, "choose", self._bot)).bind("view", "actions", "rng")
        except TypeError as error:
            raise ValueError(f"{_name_of(bot)} can't play ({error}); {_HOW}") from None
        self.name = Text(60).parse(_name_of(self._bot))
        self.digest = digest_of(self.name, self._bot)

    def fresh(self) -> Callable[..., Any]:
        """Its `choose`, with no memory of other games: those differ from worker to worker."""
        bot = copy.deepcopy(self._bot)
        return getattr(bot, "choose", bot)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"OwnBot({self.name!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, OwnBot) and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __deepcopy__(self, memo: Any) -> OwnBot:
        return self


def from_file(written: str) -> OwnBot:
    """`file.py:name`, as on the command line."""
    path, _, name = written.rpartition(":")
    try:
        defined = runpy.run_path(str(Path(path).expanduser()))
        if name not in defined:
            raise ValueError(unknown("bot", name, [key for key, held in defined.items() if callable(held)]))
        return OwnBot(defined[name])
    except Exception as error:
        raise ConfigError(f"--bot {written}: {type(error).__name__}: {error}") from error


def _name_of(bot: Any) -> str:
    if isinstance(getattr(bot, "name", None), str):
        return bot.name
    if isinstance(bot, functools.partial):
        return _name_of(bot.func)
    return getattr(bot, "__name__", type(bot).__name__).strip("<>")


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


Switch = Annotated[bool, Flag()]
CardFile = Annotated[InputFile, File()] | None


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


def usual_search(**defaults: int) -> Any:
    """The field `search`, with a game's own defaults."""
    return setting(SearchSettings(**defaults), "How hard the search bot thinks.")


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
    search: SearchSettings = usual_search()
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
