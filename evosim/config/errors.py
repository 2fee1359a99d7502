"""Mistakes in users' input, with where they stand."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

MOST_PROBLEMS_SHOWN = 50


@dataclass(frozen=True)
class Place:
    """Where a value was written. Relative paths in it start from `folder`."""

    source: str
    line: int | None = None
    folder: Path = Path()
    #: False for what must hold data only, such as a saved run.
    opens_files: bool = True

    def __str__(self) -> str:
        return self.source if self.line is None else f"{self.source}, line {self.line}"


@dataclass(frozen=True)
class Problem:
    message: str
    key: str = ""
    place: Place | None = None

    def __str__(self) -> str:
        return ": ".join(str(part) for part in (self.place, self.key, self.message) if part)


class ConfigError(ValueError):
    """Bad input. `problems` holds every mistake that was found."""

    def __init__(self, *problems: Problem | str) -> None:
        self.problems = tuple(dict.fromkeys(Problem(p) if isinstance(p, str) else p for p in problems))
        super().__init__(*self.problems)

    def __str__(self) -> str:
        if len(self.problems) == 1:
            return str(self.problems[0])
        lines = [f"  - {problem}" for problem in self.problems[:MOST_PROBLEMS_SHOWN]]
        if len(self.problems) > MOST_PROBLEMS_SHOWN:
            lines.append(f"  and {len(self.problems) - MOST_PROBLEMS_SHOWN} more")
        return "\n".join([f"{len(self.problems)} mistakes:", *lines])


class DamagedFile(ConfigError):
    """A file that evosim wrote is there, but isn't whole."""


class EvosimWarning(UserWarning):
    """Something that works, but probably not as its author expects."""


@contextmanager
def collecting(problems: list[Problem]) -> Iterator[None]:
    """Add a block's mistakes to `problems` and carry on, so that all are reported together."""
    try:
        yield
    except ConfigError as error:
        problems.extend(error.problems)


def nearest(word: str, names: Iterable[str]) -> str | None:
    by_folded = {name.casefold(): name for name in names}
    matches = difflib.get_close_matches(word.casefold()[:200], by_folded, n=1, cutoff=0.6)
    return by_folded[matches[0]] if matches else None


def suggestion(word: str, names: Iterable[str]) -> str:
    """A sentence with the near name, after a space; nothing if none is near."""
    near = nearest(word, names)
    return f" Did you mean {near!r}?" if near else ""


def unknown(what: str, word: str, names: Iterable[str]) -> str:
    """The message for a name that isn't one of `names`, with the near one if it looks like a typo."""
    choices = list(names)
    return f"unknown {what} {word!r}.{suggestion(word, choices)} Allowed: {', '.join(choices) or 'none'}"
