"""`evosim play`: people and bots at one table. The games are imported only when it runs."""

from __future__ import annotations

import secrets
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evosim.cli.options import game_layers, scenario_option, set_option
from evosim.config.errors import ConfigError, Place

if TYPE_CHECKING:
    from evosim.config.layers import Layer
    from evosim.games.game import Game


@click.command()
@click.argument("model")
@click.option("--name", "names", multiple=True, metavar="NAME", help="A person who plays. Repeat for more.")
@click.option(
    "--bot", "bots", multiple=True, metavar="BOT", help="A bot's name, or FILE.py:NAME. Repeat for more."
)
@click.option("--seats", type=click.IntRange(1, 100), metavar="N", help="How many play; bots fill the table.")
@click.option("--seat", type=int, metavar="N", help="The first person's seat, from 1. Random if not given.")
@click.option("--watch", is_flag=True, help="Seat nobody, and watch the bots with all cards shown.")
@click.option("--seed", metavar="N", help="Repeats a deal. Random if not given.")
@click.option("--config", metavar="CONFIG", help="A config file or preset with house rules or cards.")
@scenario_option
@set_option
@click.option("--save", metavar="FILE", help="Where the key s saves the game.  [default: GAME-SEED.json]")
@click.option("--resume", metavar="FILE", help="Go on with a saved game.")
def play(
    model: str,
    names: Sequence[str],
    bots: Sequence[str],
    seats: int | None,
    seat: int | None,
    watch: bool,
    seed: str | None,
    config: str | None,
    scenario: str | None,
    assignments: Sequence[str],
    save: str | None,
    resume: str | None,
) -> None:
    """Play a game in the terminal, with bots in the other seats.

    \b
    evosim play tabletop
    evosim play tabletop --name Ada --name Ben --bot hunter,search
    """
    from evosim.config.kinds import SEED, Text
    from evosim.config.layers import Layer
    from evosim.config.nodes import from_python
    from evosim.config.resolve import resolve
    from evosim.games.rng import Rng
    from evosim.games.saved_games import SavedGame
    from evosim.games.settings import from_file
    from evosim.games.terminal import Terminal

    named = filter(None, map(str.strip, ",".join(bots).split(",")))
    chosen = [from_file(bot) if ":" in bot else bot for bot in named]
    if resume:
        own = {bot.name: bot for bot in chosen if not isinstance(bot, str)}
        rules_given = names or seats or seat or watch or seed or config or scenario or assignments
        if rules_given or set(chosen) - {*own.values()}:
            raise ConfigError(
                "--resume takes the players and rules from the file; give only --save or your own --bot"
            )
        game, saved = _rules(model, None, None, ())[0], SavedGame.read(Path(resume))
        settings = saved.rules(game, own, Path(resume))
        Terminal(game, settings, saved.people, saved.seed, Path(save or resume)).play(saved.history)
        return
    if watch and (names or seat is not None):
        raise ConfigError("--watch seats nobody, so it can't go with --name or --seat")
    people = [] if watch else [Text(30).argument("--name", name) for name in names or ["Player"]]
    if len(set(people)) < len(people):
        raise ConfigError("--name: two people have the same name")
    number = secrets.randbelow(10**6) if seed is None else SEED.argument("--seed", seed)
    game, layers = _rules(model, config, scenario, assignments)

    usual = resolve(game.settings, layers).players
    if seats is None:
        seats = len(people) + len(chosen) if chosen else max(len(usual), len(people))
    if seats < len(people) + len(chosen):
        raise ConfigError(f"--seats: {seats} is too few for the {len(people) + len(chosen)} players named")
    if seat is not None and not 1 <= seat <= seats:
        raise ConfigError(f"--seat: there is no seat {seat}. Allowed: 1 to {seats}")
    # People take the places of the config's last bots, and then everyone moves round to their seats.
    players = [*["heuristic"] * len(people), *islice(cycle(chosen or usual), seats - len(people))]
    shift = Rng(number, "seating").below(seats) if seat is None else seat - 1
    seated = {"players": [players[(index - shift) % seats] for index in range(seats)]}
    layers.append(Layer.read(game.settings, from_python(seated, Place("--bot, --name or --seats"))))
    by_seat = {(index + shift) % seats: name for index, name in enumerate(people)}
    Terminal(game, resolve(game.settings, layers), by_seat, number, Path(save) if save else None).play()


def _rules(
    model: str, config: str | None, scenario: str | None, assignments: Sequence[str]
) -> tuple[Game[Any], list[Layer]]:
    """The game, and the layers of its settings. A config's seed, replicates and sweep are not used."""
    from evosim.config.kinds import Choice, fold
    from evosim.config.sources import read_config
    from evosim.experiment.definition import define
    from evosim.games.game import Game, game_names

    model = Choice(game_names(), "game").argument("MODEL", model)
    for key, node in read_config(config)[0].entries or ():
        if key == "model" and fold(str(node.value)) != model:
            raise ConfigError(f"{node.place}: this config is for {node.value}, not {model}")
    definition = define(config, assignments=assignments, flags={"model": model})
    assert isinstance(definition.model, Game)
    return definition.model, game_layers(definition, scenario)[1]
