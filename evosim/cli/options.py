"""The arguments that describe an experiment, shared by the commands that run or preview one."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import click

from evosim.config.errors import ConfigError

if TYPE_CHECKING:
    from evosim.experiment.plan import Plan

F = TypeVar("F", bound=Callable[..., Any])

_MOST_VALUES_ECHOED = 12


def with_options(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def config_options(arguments: str) -> Callable[[F], F]:
    """Adds `arguments`, `assignments` and `seed`."""
    return with_options(
        click.argument("arguments", nargs=-1, metavar=arguments),
        click.option(
            "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Change a setting; repeatable."
        ),
        click.option("--seed", metavar="N", help="Replace the config's seed."),
    )


def experiment_options(arguments: str = "[CONFIG] [KEY=VALUES]...") -> Callable[[F], F]:
    """Adds those and `replicates`, which `read_plan` takes."""
    replicates = click.option("--replicates", metavar="N", help="Runs of each scenario at each sweep point.")
    return with_options(config_options(arguments), replicates)


def split_arguments(arguments: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """The config, if the first argument is one, and the axes."""
    if arguments and ("=" not in arguments[0] or os.path.isfile(arguments[0])):  # noqa: PTH113 - never raises
        return arguments[0], arguments[1:]
    return None, arguments


def read_plan(
    arguments: Sequence[str], assignments: Sequence[str], seed: str | None, replicates: str | None
) -> Plan:
    """Check the whole experiment, and print its warnings."""
    from evosim.experiment.definition import define
    from evosim.experiment.plan import Plan

    config, axes = split_arguments(arguments)
    flags = {"seed": seed, "replicates": replicates}
    plan = Plan(define(config, assignments=assignments, axes=axes, flags=flags, flag_prefix="--"))
    for caution in plan.cautions:
        click.echo(f"Warning: {caution}", err=True)
    return plan


def refuse_axes(arguments: Sequence[str]) -> None:
    if extra := split_arguments(arguments)[1]:
        raise ConfigError(
            f"`run` takes one config, not {extra[0]!r}. Use --set for a setting, or `sweep` for axes"
        )


def echo_plan(plan: Plan) -> None:
    from evosim.experiment.axes import GridAxis, as_text

    click.echo(f"{plan.definition.name}: {plan.describe()}")
    for axis in plan.sweep.axes:
        if not isinstance(axis, GridAxis):
            span = axis.written()
            click.echo(
                f"  {axis.key}: {span['from']} to {span['to']}{', logarithmic' if span['log'] else ''}"
            )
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
        if not equals or name in found:
            raise ConfigError(
                f"{option}: " + (f"{name} is given twice" if equals else f"{text!r} has no `=`")
            )
        found[name] = value
    return found
