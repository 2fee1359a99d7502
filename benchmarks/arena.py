"""The arena's bots and speed."""

from collections.abc import Iterator

from benchmarks.games import random_play, run_games, share_with_interval, speed, win_rate
from benchmarks.row import Row
from tests.games.arena import hooks

SEARCH_GAMES = 200


def measure() -> Iterator[Row]:
    yield win_rate("arena", ["heuristic", "random"], 1000, at_least=0.75)
    yield win_rate("arena", ["heuristic", "random", "random", "random"], 1000, at_least=0.75)
    winners = run_games("arena", ["search", "heuristic", "heuristic"], SEARCH_GAMES).summary["winner"]
    result, _ = share_with_interval(int((winners == "search").sum()), SEARCH_GAMES)
    yield Row("arena: search against heuristic, heuristic", result)
    for seats in (4, 10):
        yield speed("arena", ["heuristic"] * seats, 1000, seconds=60)
    yield from random_play("arena", hooks, 300)
