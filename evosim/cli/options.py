"""The options that commands share."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from evosim.config.errors import ConfigError, unknown

if TYPE_CHECKING:
    from evosim.config.layers import Layer
    from evosim.experiment.definition import Definition

F = TypeVar("F", bound=Callable[..., Any])


def with_options(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


set_option = click.option(
    "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting; repeatable."
)
seed_option = click.option("--seed", metavar="N", help="Replace the config's seed.")
scenario_option = click.option(
    "--scenario", metavar="NAME", help="Which of the config's scenarios; the first if not given."
)


def config_options(arguments: str) -> Callable[[F], F]:
    return with_options(click.argument("arguments", nargs=-1, metavar=arguments), set_option, seed_option)


def experiment_options(arguments: str = "[CONFIG] [KEY=VALUES]...") -> Callable[[F], F]:
    """Those that `read_plan` takes."""
    replicates = click.option("--replicates", metavar="N", help="Runs of each scenario at each sweep point.")
    return with_options(config_options(arguments), replicates)


def split_arguments(arguments: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """The config, if the first argument is one, and the axes."""
    if arguments and ("=" not in arguments[0] or os.path.isfile(arguments[0])):  # noqa: PTH113 - never raises
        return arguments[0], arguments[1:]
    return None, arguments


def game_layers(definition: Definition, scenario: str | None) -> tuple[str, list[Layer]]:
    """The scenario that --scenario chooses, and the layers of its settings, with --set on top."""
    if definition.problems:
        raise ConfigError(*definition.problems)
    scenario = scenario or next(iter(definition.scenarios))
    if scenario not in definition.scenarios:
        raise ConfigError(f"--scenario: {unknown('scenario', scenario, definition.scenarios)}")
    from_file, *changes = definition.base
    return scenario, [from_file, definition.scenarios[scenario], *changes]


def warn(*messages: object) -> None:
    for message in messages:
        click.echo(f"Warning: {message}", err=True)


def pairs(texts: Sequence[str], option: str) -> dict[str, str]:
    """Each is NAME=VALUE."""
    found: dict[str, str] = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.rpartition("="))
        if not equals:
            raise ConfigError(f"{option}: {text!r} has no `=`")
        if name in found:
            raise ConfigError(f"{option}: {name} is given twice")
        found[name] = value
    return found
