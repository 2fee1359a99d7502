"""The microbe game's bots, speed and balance, and that bots reach all of its rules."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from scipy.stats import binomtest

from benchmarks.games import random_play, run_games, share_with_interval, speed, win_rate
from benchmarks.row import Row
from evosim.games.microbes.rules import ENDINGS, Rule
from tests.games.microbes import hooks

MOST_LOPSIDED = 0.65
SEARCH_GAMES = 48


def balance(results: Any) -> Iterator[Row]:
    """The whole interval must lie within the target."""
    seats = results.table("seats")
    for deck, rival in combinations(sorted(set(seats["deck"])), 2):
        won = seats.loc[(seats["deck"] == deck) & (seats["opposing_deck"] == rival), "won"]
        low, high = binomtest(int(won.sum()), len(won)).proportion_ci(method="wilson")
        yield Row(
            f"microbes: the deck {deck} against {rival}",
            share_with_interval(int(won.sum()), len(won))[0],
            f"{1 - MOST_LOPSIDED:.0%} to {MOST_LOPSIDED:.0%}",
            bool(max(1 - low, high) <= MOST_LOPSIDED),
        )
    for ending in ENDINGS:
        count = int((results.summary["ending"] == ending).sum())
        result, _ = share_with_interval(count, len(results.summary))
        yield Row(f"microbes: heuristic games that end with {ending}", result, "some", count > 0)


def reach(*studies: Any) -> Row:
    reached = {rule for results in studies for rule in results.table("rules")["rule"]}
    return Row(
        "microbes: counted rules that heuristic and random bots reach",
        f"{len(reached)} of {len(Rule)}",
        "all",
        reached == set(Rule),
    )


def measure() -> Iterator[Row]:
    yield win_rate("microbes", ["heuristic", "random"], 1200, at_least=0.9)
    yield win_rate("microbes", ["search", "heuristic"], SEARCH_GAMES)
    yield speed("microbes", ["heuristic"] * 2, 1000, seconds=60)
    results = run_games("microbes", ["heuristic"] * 2, 3000)
    yield from balance(results)
    yield reach(results, run_games("microbes", ["random"] * 2, 600))
    yield from random_play("microbes", hooks, 600)
