"""`evosim find` and `evosim fit`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from evosim.cli.options import config_options, pairs, split_arguments
from evosim.cli.run import carry_out, folder_options


@click.command()
@config_options("[CONFIG] KEY=FROM:TO")
@click.option(
    "--where", required=True, metavar="MEASURE=LEVEL", help="The level that the measure's mean crosses."
)
@click.option(
    "--within", metavar="N", help="Stop when it is known to within ± N.  [default: 1% of the range]"
)
@click.option("--max-runs", metavar="N", help="The budget.  [default: 2,000 for each scenario]")
@folder_options
def find(
    arguments: Sequence[str],
    assignments: Sequence[str],
    seed: str | None,
    where: str,
    within: str | None,
    max_runs: str | None,
    **job: Any,
) -> None:
    """Find the value of a setting at which a measure crosses a level.

    \b
    evosim find study.yaml climate.mean=0:2 --where collapsed=0.5

    FROM:TO:log searches on a logarithmic scale. The exit status is 1 if there is no answer.
    """
    from evosim.inference.find import Find

    _ask(Find(_read(arguments, assignments, seed), None, pairs([where], "--where"), within, max_runs), job)


@click.command()
@config_options("[CONFIG] KEY=FROM:TO...")
@click.option(
    "--to", required=True, metavar="FILE", help="A table with `round` and some columns of `rounds`."
)
@click.option("--scenario", metavar="NAME", help="The one to fit, if the config has several.")
@click.option("--max-runs", metavar="N", help="The runs to make.  [default: 3,000]")
@folder_options
def fit(
    arguments: Sequence[str],
    assignments: Sequence[str],
    seed: str | None,
    to: str,
    scenario: str | None,
    max_runs: str | None,
    **job: Any,
) -> None:
    """Find the settings that make runs like your data.

    \b
    evosim fit study.yaml watering_hole.size=2000:40000 exposure.severity=0:10 --to counts.csv

    A prior is even over its range, or with FROM:TO:log over its logarithm.
    The exit status is 1 if nothing fits.
    """
    from evosim.inference.fit import Fit
    from evosim.inference.observed import from_table

    question = Fit(_read(arguments, assignments, seed, scenario), None, partial(from_table, to), max_runs)
    _ask(question, job | {"echo": _echo_statistics})


def _echo_statistics(results: Any) -> None:
    from evosim.cli.overview import echo_table
    from evosim.report.words import number

    rows = [
        [name, *(number(value, digits=4) for value in (observed, low, high)), "fails" * fails]
        for name, observed, _, low, high, fails in results.statistics.to_numpy()
    ]
    if rows:
        echo_table([["Statistic", "Data", "95% of fitted runs from", "to", ""], *rows])
        click.echo()


def _read(
    arguments: Sequence[str], assignments: Sequence[str], seed: str | None, scenario: str | None = None
) -> Any:
    from evosim.api.questions import only_scenario
    from evosim.config.errors import Place
    from evosim.experiment.chosen import with_ranges
    from evosim.experiment.definition import define

    config, ranges = split_arguments(arguments)
    definition = define(config, assignments=assignments, flags={"seed": seed}, flag_prefix="--")
    return with_ranges(only_scenario(definition, scenario), pairs(ranges, "a range"), Place("command line"))


def _ask(question: Any, job: dict[str, Any]) -> None:
    for caution in question.plan.cautions:
        click.echo(f"Warning: {caution}", err=True)
    carry_out(question.plan, question, **job)
