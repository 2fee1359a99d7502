"""The bots that play any game, and a match between them from start to finish."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import Any

from evosim.config.errors import ConfigError
from evosim.games.interface import TURN_CAP, Action, Bot, IllegalAction, State, T, View
from evosim.games.rng import Rng
from evosim.games.settings import SearchSettings
from evosim.model_base import RunError


class RandomBot:
    def choose(self, view: View, actions: Sequence[Action], rng: Rng) -> Action:
        return rng.choice(actions)


class RatingBot(ABC):
    """A base for heuristic bots. Its ratings also tell `search` which actions deserve play-outs."""

    @abstractmethod
    def rate(self, view: Any, actions: Sequence[Action], rng: Rng) -> Sequence[float]:
        """A number for each action; the highest is played."""

    def choose(self, view: View, actions: Sequence[Action], rng: Rng) -> Action:
        ratings = self.rate(view, actions, rng)
        best = max(ratings)
        return rng.choice([action for action, rating in zip(actions, ratings, strict=True) if rating == best])


@dataclass(frozen=True)
class SearchBot:
    """Monte Carlo play-outs over guesses at the hidden cards, with `guide` playing every seat.

    All candidates meet the same guesses and dice, so few play-outs tell them apart. The worse half is
    dropped after each stage (successive halving), and a tie goes to the guide's preference.
    """

    guide: Bot
    settings: SearchSettings
    #: The guide makes the decisions for which this is false.
    searches: Callable[[Any], bool]

    def choose(self, view: View, actions: Sequence[Action], rng: Rng) -> Action:
        if not self.searches(view):
            return self.guide.choose(view, actions, rng)
        candidates = self._shortlist(view, actions, rng)[: self.settings.candidates]
        totals = [0.0] * len(candidates)
        running = list(range(len(candidates)))
        stages = math.ceil(math.log2(len(candidates)))
        while len(running) > 1:
            for _ in range(max(1, self.settings.playouts // (stages * len(running)))):
                key = rng.key()
                for index in running:
                    totals[index] += self._play_out(view, candidates[index], Rng(key))
            running.sort(key=lambda index: (-totals[index], index))
            del running[(len(running) + 1) // 2 :]
        return candidates[running[0]]

    def _shortlist(self, view: View, actions: Sequence[Action], rng: Rng) -> list[Action]:
        """The actions, the most promising first."""
        if isinstance(self.guide, RatingBot):
            rated = rng.shuffled(zip(self.guide.rate(view, actions, rng), actions, strict=True))
            return [action for _, action in sorted(rated, key=lambda pair: -pair[0])]
        favourite = self.guide.choose(view, actions, rng)
        return [favourite, *rng.shuffled(action for action in actions if action != favourite)]

    def _play_out(self, view: View, action: Action, rng: Rng) -> float:
        # The guide has a stream of its own, so that its draws don't shift the dice between candidates.
        whims = Rng(rng.key())
        state = view.guess(rng)
        last_turn = state.turn + self.settings.horizon - 1
        state.apply(action)
        while state.result is None and state.turn <= last_turn:
            state.apply(decide(self.guide, state, whims))
        return state.value(view.seat)


def decide(bot: Bot, state: Any, rng: Rng) -> Action:
    """The bot's next action. It is shown its seat's view and nothing else."""
    actions = state.legal_actions()
    return actions[0] if len(actions) == 1 else bot.choose(state.view(state.seat), actions, rng)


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
    points = zip(state.names, state.scores(), strict=True)
    scores = ", ".join(f"{name} {score:,.15g}" for name, score in points)
    return ["", f"**Game over in {turn_name} {state.turn}**", f"Scores: {scores}", outcome]
