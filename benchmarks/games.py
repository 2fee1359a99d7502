"""The board game's bots and speed, and the measures that the other games' benchmarks share."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from scipy.stats import binomtest

import evosim
from benchmarks.row import Row
from evosim.config.resolve import read_settings
from evosim.models import get_model
from tests.games.random_play import play_checked
from tests.games.tabletop import hooks as tabletop_hooks
from tests.games.tabletop.reach import rules_reached

CORES = 2


def run_games(model: str, players: Sequence[str], games: int) -> Any:
    """The results of seeded games, run and stored as any experiment is."""
    config = {"model": model, "seed": 1, "replicates": games, "players": list(players)}
    return evosim.run_experiment(config, out=False, workers=CORES, quiet=True)


def share_with_interval(count: int, games: int) -> tuple[str, float]:
    """The share as text with its 95% Wilson interval, and the interval's lower end."""
    low, high = binomtest(count, games).proportion_ci(method="wilson")
    return f"{count / games:.1%} ({low:.1%} to {high:.1%}) of {games:,} games", float(low)


def win_rate(model: str, players: Sequence[str], games: int, at_least: float | None = None) -> Row:
    """How often the first of `players` wins alone. The whole interval must reach any target."""
    bot, *rivals = players
    wins = int((run_games(model, players, games).summary["winner"] == bot).sum())
    result, low = share_with_interval(wins, games)
    what = f"{model}: {bot} against {', '.join(rivals)}"
    if at_least is None:
        return Row(what, result)
    return Row(what, result, f"at least {at_least:.0%}", low >= at_least)


def speed(model: str, players: Sequence[str], games: int, seconds: float) -> Row:
    """Wall time from the config to the stored results, the start of the workers included."""
    start = time.perf_counter()
    finished = len(run_games(model, players, games).summary)
    elapsed = time.perf_counter() - start
    what = f"{model}: {games:,} games of {len(players)} {players[0]} bots on {CORES} cores"
    return Row(what, f"{elapsed:.1f} s", f"at most {seconds:g} s", finished == games and elapsed <= seconds)


def random_play(model: str, hooks: Any, games: int) -> Iterator[Row]:
    """The shared random-play test at full size, for each config of a game's test `hooks`."""
    game = get_model(model)
    for config in hooks.CONFIGS:
        settings = read_settings(game.settings, config)
        faulty = []
        for seed in range(games):
            try:
                play_checked(game, hooks, settings, seed)
            except AssertionError:
                faulty.append(seed)
        rules = ", house rules" if len(config) > 1 else ""
        what = f"{model}: faults in {games:,} random games of {len(settings.players)} players{rules}"
        yield Row(what, f"{len(faulty)}, first with seed {faulty[0]}" if faulty else "0", "0", not faulty)


def rules_in_play(games: int) -> Row:
    counts = rules_reached(games)
    rarest = min(counts, key=counts.__getitem__)
    reached = sum(count > 0 for count in counts.values())
    result = f"{reached} of {len(counts)}; rarest: {rarest} ({counts[rarest]})"
    return Row(f"tabletop: rules reached in {games:,} heuristic games", result, "all", reached == len(counts))


def measure() -> Iterator[Row]:
    yield win_rate("tabletop", ["heuristic", "random"], 1000, at_least=0.9)
    yield win_rate("tabletop", ["search", "heuristic"], 60, at_least=0.6)
    yield speed("tabletop", ["heuristic"] * 4, 5000, seconds=60)
    yield rules_in_play(1000)
    yield from random_play("tabletop", tabletop_hooks, 2000)
