"""Changes during a run, and the settings that they leave in force in each round."""

import sys
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any, ClassVar, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import create_model

from evosim.config.kinds import Whole
from evosim.config.layers import KeyPath, dotted
from evosim.config.schema import (
    REQUIRED,
    Conflict,
    Partial,
    Settings,
    memoised,
    setting,
    value_at,
    with_values,
)

MOST_ROUNDS = 10**7


class Changeable(Partial):
    refusal: ClassVar[str] = "{!r} can't be changed during a run"


def changeable(section: type[Settings], keys: Iterable[str] = (), **others: Any) -> Any:
    """What a change may set: these of the section's settings, or all, and `others` by their types."""
    kinds = {key: section.model_fields[key].rebuild_annotation() for key in keys or section.model_fields}
    fields: dict[str, Any] = {key: (kind, setting(None, "")) for key, kind in (kinds | others).items()}
    # Pickle finds a class by its name in the module that made it.
    module, name = sys._getframe(1).f_globals, f"New{section.__name__}"
    module[name] = create_model(name, __base__=Changeable, __module__=module["__name__"], **fields)
    return module[name]


class Change(Settings):
    """A model says what can be `set`, and how to choose the species to `remove`."""

    round: Annotated[int, Whole(1, 10**7)] = setting(REQUIRED, "It happens at the start of this round")
    set: Any
    over: Annotated[int, Whole(1, 10**7)] = setting(1, "The rounds over which numbers move, in equal steps")
    remove: Any

    @property
    @memoised
    def values(self) -> dict[KeyPath, Any]:
        return self.set.written()

    def conflicts(self) -> Iterator[Conflict]:
        if not self.values and self.remove is None:
            message = "is missing. A change needs `set` or `remove`; `remove: {share: 1}` takes every species"
            yield Conflict(("set", "remove"), message)
        elif self.over > 1 and not self.values:
            yield Conflict(("over", "set"), "ramps what `set` gives, and a removal happens at once")
        for path, value in self.values.items():
            if self.over > 1 and not isinstance(value, int | float):
                message = "is not a number, so it can't be ramped. Give it a change without `over`"
                yield Conflict((f"set.{dotted(path)}", "over"), message)


S = TypeVar("S", bound=Settings)
Rounds = NDArray[np.int64]


@dataclass(frozen=True)
class Move:
    """What one change does to one setting."""

    #: The change's place in the list.
    change: int
    round: int
    over: int
    old: Any
    new: Any

    @property
    def last_round(self) -> int:
        return self.round + self.over - 1

    def at(self, rounds: Any) -> Any:
        """The value in one round from its first on, or in an array of them."""
        if self.over == 1 or self.old is None or not isinstance(self.new, int | float):
            return self.new
        steps = rounds - self.round + 1
        if not isinstance(rounds, np.ndarray):
            return self.new if steps >= self.over else _on_ramp(self.old, self.new, steps, self.over)
        return np.where(steps < self.over, _on_ramp(self.old, self.new, steps, self.over), self.new)


def _on_ramp(old: Any, new: Any, steps: Any, over: Any) -> Any:
    if np.asarray(new).dtype.kind == "i":
        # In whole numbers, so that a half is exactly a half.
        return old + (2 * (new - old) * steps + over) // (2 * over)
    return old + (new - old) * steps / over


#: For each setting that changes, in order of time.
Moves = Mapping[KeyPath, Sequence[Move]]


class Schedule(Generic[S]):
    def __init__(self, settings: S, changes: Sequence[Change] = (), earlier: Moves | None = None) -> None:
        """`earlier` may hold the moves of all the changes but the last, which are then not made again."""
        self.settings, known = settings, 0
        self.moves: dict[KeyPath, list[Move]] = {}
        if earlier and all(moves[-1].round <= changes[-1].round for moves in earlier.values()):
            self.moves, known = {path: list(moves) for path, moves in earlier.items()}, len(changes) - 1
        for index, change in sorted(enumerate(changes[known:], known), key=lambda entry: entry[1].round):
            for path, new in change.values.items():
                moves = self.moves.setdefault(path, [])
                old = (
                    moves[-1].at(max(change.round - 1, moves[-1].round))
                    if moves
                    else value_at(settings, path)
                )
                moves.append(Move(index, change.round, change.over, old, new))

    def conflicts(self) -> Iterator[Conflict]:
        for path, (first, *_) in self.moves.items():
            if first.old is None and first.over > 1:
                message = "isn't set before this change, so it has no value to be ramped from"
                yield Conflict((f"changes.{first.change}.set.{dotted(path)}", dotted(path)), message)

    def in_force(self, now: int) -> dict[KeyPath, Move]:
        """The latest move of each setting that has had one."""
        begun = {path: bisect_right(moves, now, key=lambda m: m.round) for path, moves in self.moves.items()}
        return {path: self.moves[path][count - 1] for path, count in begun.items() if count}

    def at(self, now: int) -> S:
        return with_values(self.settings, {path: move.at(now) for path, move in self.in_force(now).items()})

    def stretches(self, first: int, end: int) -> Iterator[tuple[Rounds, int, S]]:
        """The rounds from `first` up to `end`, cut where a change starts.

        Each stretch comes with how many of its opening rounds have new settings, as round 0 does, and with
        those settings. If that is several rounds, a number being ramped is an array with a value for each.
        """
        starts = {move.round for moves in self.moves.values() for move in moves if first < move.round < end}
        for start, stop in pairwise([first, *sorted(starts), end]):
            moves = self.in_force(start)
            settled = max((move.last_round for move in moves.values()), default=0) + 1
            rounds, new = np.arange(start, stop), max(0, min(stop, settled) - start)
            when = rounds[:new] if new > 1 else start
            yield (
                rounds,
                new,
                with_values(self.settings, {path: move.at(when) for path, move in moves.items()}),
            )

    def numbers(self, key: str, rounds: Rounds) -> NDArray[np.float64]:
        """A number's value in each of these rounds; NaN while it is unset."""
        path = tuple(key.split("."))
        if not (moves := self.moves.get(path)):
            return np.full(len(rounds), value_at(self.settings, path), float)
        past = bisect_right(moves, rounds.min(initial=MOST_ROUNDS), key=lambda move: move.round)
        moves = moves[max(0, past - 1) :]
        first, over, old, new = map(
            np.array, zip(*((m.round, m.over, m.old, m.new) for m in moves), strict=True)
        )
        latest = np.searchsorted(first, rounds, "right") - 1
        values = np.where(latest < 0, old[:1].astype(float), new[latest])
        ramping = (latest >= 0) & (rounds < (first + over - 1)[latest])
        at = latest[ramping]
        values[ramping] = _on_ramp(old[at], new[at], rounds[ramping] - first[at] + 1, over[at])
        return values

    def turning_points(self, last: int) -> list[int]:
        """Every number moves in a straight line between these rounds, so its extremes are among them."""
        moves = [move for moves in self.moves.values() for move in moves]
        ends = {end - step for move in moves for end in (move.round, move.last_round) for step in (0, 1)}
        return sorted({min(now, last) for now in ends} - {0})

    def extremes(self, last: int) -> list[int]:
        """A few rounds up to `last`, among which each number has its least and its greatest value."""
        rounds = {last}
        for moves in self.moves.values():
            # A number turns only where a move begins. The first move of a round knows the value before it.
            before = {move.round - 1: move.old for move in reversed(moves) if move.round <= last}
            numbers = [now for now, value in before.items() if isinstance(value, int | float)]
            numbers.sort(key=before.__getitem__)
            rounds.update(numbers[:1], numbers[-1:], sorted(before)[:1])
            # A ramp that follows another move in its round starts with a jump.
            rounds.update(b.round for a, b in pairwise(moves) if a.round == b.round <= last and b.over > 1)
        return sorted(rounds - {0})
