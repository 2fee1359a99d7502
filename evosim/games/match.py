"""One game from start to finish, and the words for its result."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from typing import Any, TypeVar

from evosim.config.errors import ConfigError
from evosim.games.bots import decide
from evosim.games.interface import TURN_CAP, Bot, IllegalAction, State
from evosim.games.rng import Rng
from evosim.model_base import RunError

T = TypeVar("T")


def seating(players: Sequence[T], replicate: int) -> list[T]:
    """Who sits where. Everyone moves one seat on with each replicate."""
    return [players[(seat - replicate) % len(players)] for seat in range(len(players))]


def play_match(
    state: State[Any],
    bots: Sequence[Bot],
    key: tuple[int, int],
    on_step: Callable[[], None] = lambda: None,
    people: Container[int] = (),
    replayed: Sequence[int] = (),
) -> int:
    """Play to the end, and return the number of actions. `key` is the seed and the replicate.

    `replayed` is a `State.choices` to follow first. The bots think it through again, which keeps their
    dice in step.
    """
    streams = [Rng(*key, "seat", seat) for seat in range(state.seats)]
    while state.result is None:
        on_step()
        seat, step = state.seat, len(state.choices)
        if step >= len(replayed) or seat not in people:
            action = decide(bots[seat], state, streams[seat])
        if step < len(replayed):
            if replayed[step] >= len(state.legal_actions()):
                raise ConfigError(f"the saved game has been changed: its move {step + 1} is not possible")
            action = state.legal_actions()[replayed[step]]
        explains = state.narrated and seat not in people and action in state.legal_actions()
        if explains and (reason := state.view(seat).explain(action)):
            state.say(f"{state.names[seat]}: {reason}")
        try:
            state.apply(action)
        except IllegalAction as error:
            raise RunError(f"the bot in seat {seat + 1} must return one of its actions. {error}") from error
    return len(state.choices)


def verdict(state: State[Any], turn_name: str) -> list[str]:
    """The closing lines of a narrated game."""
    assert state.result is not None
    winners = [state.names[seat] for seat in state.result.winners]
    if state.result.ending == TURN_CAP:
        outcome = "Stopped by the turn cap, with no winner."
    elif len(winners) > 1:
        outcome = f"{', '.join(winners[:-1])} and {winners[-1]} share the win ({state.result.ending})."
    else:
        outcome = f"{winners[0] if winners else 'Nobody'} wins ({state.result.ending})."
    scores = ", ".join(
        f"{name} {score:,.15g}" for name, score in zip(state.names, state.scores(), strict=True)
    )
    return ["", f"**Game over in {turn_name} {state.turn}**", f"Scores: {scores}", outcome]
