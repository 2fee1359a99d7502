"""The options that commands share, and what they print of them."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from evosim.config.errors import ConfigError, unknown

if TYPE_CHECKING:
    from evosim.config.layers import Layer
    from evosim.experiment.definition import Definition
    from evosim.experiment.plan import Plan

F = TypeVar("F", bound=Callable[..., Any])

_MOST_VALUES_ECHOED = 12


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


def read_definition(config: str | None, given: Mapping[str, Any], **more: Any) -> Definition:
    """With the command's --set, --seed and --replicates, which are among the options `given`."""
    from evosim.experiment.definition import define

    flags = {name: given.get(name) for name in ("seed", "replicates")}
    return define(config, assignments=given["assignments"], flags=flags, flag_prefix="--", **more)


def read_plan(**given: Any) -> Plan:
    """Check the whole experiment, and print its warnings."""
    from evosim.experiment.plan import Plan

    config, axes = split_arguments(given["arguments"])
    plan = Plan(read_definition(config, given, axes=axes))
    warn(*plan.warnings)
    return plan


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


def write_with_warnings(*arguments: Any, workers: int | None) -> str:
    """Write a report, with its warnings as plain lines, and return where it is."""
    from evosim.api.results import write_report

    with warnings.catch_warnings(record=True) as caught:
        page = write_report(*arguments, workers=workers)
    warn(*(warning.message for warning in caught))
    return str(page)


def echo_plan(plan: Plan) -> None:
    from evosim.experiment.axes import Span, as_text

    click.echo(f"{plan.definition.name}: {plan.describe()}")
    for axis in plan.sweep.axes:
        if isinstance(axis, Span):
            click.echo(f"  {axis.key}: {axis.low} to {axis.high}{', logarithmic' if axis.log else ''}")
            continue
        shown = [as_text(axis.value(i)) for i in range(min(axis.size, _MOST_VALUES_ECHOED))]
        if axis.size > len(shown):
            shown[-2:] = ["…", f"{as_text(axis.value(axis.size - 1))} ({axis.size:,} values)"]
        click.echo(f"  {axis.key}: {', '.join(shown)}")
    for reading in list(plan.readings)[:_MOST_VALUES_ECHOED]:
        click.echo(f"Read {reading}")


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
