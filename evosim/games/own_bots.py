"""Users' own bots as settings: each has a name, and a digest of its code and parameters."""

from __future__ import annotations

import copy
import functools
import inspect
import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evosim.config.errors import ConfigError, unknown
from evosim.config.fingerprints import digest_of
from evosim.config.kinds import Text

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
