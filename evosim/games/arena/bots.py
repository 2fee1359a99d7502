"""The arena's own bots. All judge by taste, however they play their cards."""

from collections.abc import Sequence

from evosim.games.arena.pieces import BEST, CREATURE, VERDICTS, Move
from evosim.games.arena.view import ArenaView, chances, merit
from evosim.games.bots import RatingBot
from evosim.games.rng import Rng

#: The lead in merit that makes a creature e times as likely to win, given all that is still face down.
TELLING_MERIT = 1.5
#: The share of a creature's own merit that lasts: the front runner draws everyone's bad features.
LASTING_MERIT = 0.6


def opinions(view: ArenaView, actions: Sequence[Move], rng: Rng) -> list[float]:
    """How well each creature fits the title on offer, best or worst, in a bot judge's eyes."""
    weights, noise = view.weights, view.settings.judging.noise
    sign = 1 if view.phase == BEST else -1
    return [sign * merit(view.arena[move.target].profile, weights) + noise * rng.normal() for move in actions]


class Careless(RatingBot):
    """`random`. If it judged at random too, no play of its opponents would be better than another."""

    def rate(self, view: ArenaView, actions: Sequence[Move], rng: Rng) -> Sequence[float]:
        return opinions(view, actions, rng) if view.phase in VERDICTS else [0.0] * len(actions)


class Heuristic(RatingBot):
    """Plays to the judge's known taste: helps its own creature, and hinders the likeliest rival."""

    def rate(self, view: ArenaView, actions: Sequence[Move], rng: Rng) -> Sequence[float]:
        if view.phase in VERDICTS:
            return opinions(view, actions, rng)
        return _as_creatures(view, actions) if view.phase == CREATURE else _as_placings(view, actions)


def _as_creatures(view: ArenaView, actions: Sequence[Move]) -> list[float]:
    """A card's worth as a creature, less the worth of the feature that is given up with it."""
    weights = view.weights
    rivals = len(view.wins) - 2 + view.settings.deck.entries
    ratings = []
    for move in actions:
        assert move.card is not None
        change = merit(move.card.feature.profile, weights)
        # A good feature gains on every rival, but a bad one holds back only one of them.
        given_up = change if change > 0 else -change / rivals
        ratings.append(LASTING_MERIT * merit(move.card.creature.profile, weights) - given_up)
    return ratings


def _as_placings(view: ArenaView, actions: Sequence[Move]) -> list[float]:
    """The chance that this seat's creature wins, with the feature under each creature."""
    weights = view.weights
    change = merit(view.hand[0].feature.profile, weights)
    own = next(position for position, entry in enumerate(view.arena) if entry.seat == view.seat)
    merits = [merit(entry.profile, weights) for entry in view.arena]
    ratings = []
    for move in actions:
        after = merits.copy()
        after[move.target] += change
        ratings.append(chances(after, TELLING_MERIT)[own])
    return ratings
