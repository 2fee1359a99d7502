"""The arena's bots and speed."""

from collections.abc import Iterator

from benchmarks.games import random_play, speed, win_rate
from benchmarks.row import Row
from tests.games.arena import hooks

SEARCH_GAMES = 200


def measure() -> Iterator[Row]:
    yield win_rate("arena", ["heuristic", "random"], 1000, at_least=0.75)
    yield win_rate("arena", ["heuristic", "random", "random", "random"], 1000, at_least=0.75)
    yield win_rate("arena", ["search", "heuristic", "heuristic"], SEARCH_GAMES)
    for seats in (4, 10):
        yield speed("arena", ["heuristic"] * seats, 1000, seconds=60)
    yield from random_play("arena", hooks, 300)
