"""The bots of the game of gods, the rules that they reach, and their speed."""

from collections.abc import Iterator

from benchmarks.games import random_play, run_games, speed, win_rate
from benchmarks.row import Row
from evosim.games.civilisations.ledger import RULES
from evosim.games.civilisations.model import MODEL
from tests.games.civilisations import hooks

NAME = MODEL.name
SEARCH_GAMES = 100
COUNTED_GAMES = 300


def reached(players: list[str]) -> tuple[set[str], set[str]]:
    """The rules that came into play, and the catalogue's entries that were used."""
    results = run_games(NAME, players, COUNTED_GAMES)
    return set(results.table("rules").query("times > 0")["rule"]), set(results.table("cards")["card"])


def coverage() -> Iterator[Row]:
    careful, careless = reached(["heuristic", "warlord", "missionary"]), reached(["random"] * 3)
    totals = (len(RULES), len(MODEL.card_names(MODEL.settings())))
    for what, total, styled, random in zip(("rules", "entries"), totals, careful, careless, strict=True):
        count = len(styled | random)
        yield Row(
            f"{NAME}: {what} reached in {COUNTED_GAMES} heuristic and {COUNTED_GAMES} random games",
            f"{count} ({len(styled)} by the heuristic styles)",
            f"all {total}",
            count == total,
        )


def measure() -> Iterator[Row]:
    yield win_rate(NAME, ["heuristic", "random"], 1000, at_least=0.9)
    yield win_rate(NAME, ["heuristic", "random", "random", "random"], 400, at_least=0.9)
    yield win_rate(NAME, ["search", "heuristic"], SEARCH_GAMES)
    for seats in (3, 4):
        yield speed(NAME, ["heuristic"] * seats, 1000, seconds=60)
    yield from coverage()
    yield from random_play(NAME, hooks, 200)
