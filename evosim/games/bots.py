"""The bots that play any game."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from evosim.games.interface import Action, Bot, View
from evosim.games.rng import Rng
from evosim.games.settings import SearchSettings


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
