"""The commands that do runs and store them: `run`, `sweep`, `cards`, `find`, `fit` and `patterns`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import click

from evosim.cli import options
from evosim.cli.options import pairs, split_arguments
from evosim.config.errors import ConfigError, Place, unknown

folder_options = options.with_options(
    click.option("--out", metavar="DIR", help="The results folder.  [default: results/NAME-DIGEST]"),
    click.option("--workers", type=int, metavar="N", help="Runs at a time.  [default: the usable CPUs]"),
    click.option("--no-report", is_flag=True, help="Store the results without writing the report."),
    click.option("--overwrite", is_flag=True, help="Replace the results that the folder holds."),
    click.option("--quiet", is_flag=True, help="Print only warnings and errors."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler's workers."),
)
_job_options = options.with_options(
    folder_options,
    click.option("--grow", is_flag=True, help="Add the config's last scenarios to those that --out holds."),
    click.option("--shard", metavar="I/N", help="Do only the Ith of N shares of the runs, counted from 1."),
    click.option(
        "--until", multiple=True, metavar="MEASURE=N", help="Add replicates until it is known to within ± N."
    ),
    click.option("--max-runs", metavar="N", help="The budget of --until.  [default: 10,000]"),
)


@click.command()
@options.experiment_options("[CONFIG]")
@_job_options
def run(**given: Any) -> None:
    """Run all that a config describes, and write its report.

    Without CONFIG, runs the defaults. The same command resumes an unfinished folder.
    """
    from evosim.cli.running import carry_out, read_plan

    if extra := split_arguments(given["arguments"])[1]:
        raise ConfigError(
            f"`run` takes one config, not {extra[0]!r}. Use --set for a setting, or `sweep` for axes"
        )
    carry_out(read_plan(given), given)


@click.command()
@options.experiment_options("[CONFIG] KEY=VALUES...")
@_job_options
def sweep(**given: Any) -> None:
    """Run a config over a grid of values.

    \b
    evosim sweep climate.amplitude=0:1.5:0.25 climate.period=25,50,100
    evosim sweep classic 'species.disabled_traits=[],[horns]'

    A range is FROM:TO:STEP and includes its end. An axis replaces the config's axis for that key.
    """
    from evosim.cli.running import carry_out, read_plan

    plan = read_plan(given)
    if not plan.sweep.axes:
        raise ConfigError("there is nothing to sweep; give an axis such as climate.amplitude=0:1.5:0.25")
    carry_out(plan, given)


@click.command()
@click.argument("config")
@click.option("--card", "chosen", multiple=True, metavar="NAME", help="Try only this card. Repeat for more.")
@options.scenario_option
@options.set_option
@options.seed_option
@click.option("--replicates", metavar="N", help="Deals for each card, in place of the config's replicates.")
@folder_options
def cards(config: str, chosen: Sequence[str], scenario: str | None, **given: Any) -> None:
    """Rank a game's cards by what they do to a seat's wins and to its score margin.

    The same deals are played with every card, and with one seat denied each card in turn.

    \b
    evosim cards tabletop-balance
    evosim cards tabletop-balance --card long_neck --card horns --replicates 4000
    """
    from evosim.cli.running import carry_out, echo_ranking, read_definition
    from evosim.config.resolve import resolve
    from evosim.experiment.plan import Plan
    from evosim.games.game import Game

    usual = read_definition(config, given)
    game, (scenario, layers) = usual.model, options.game_layers(usual, scenario)
    if not isinstance(game, Game):
        raise ConfigError(f"{config} is for {game.name}, which has no cards")
    if usual.sweep.axes:
        raise ConfigError(f"{config} has a sweep, but the cards are tried under one set of rules; remove it")
    names = game.card_names(resolve(game.settings, layers))
    for card in chosen:
        if card not in names:
            raise ConfigError(f"--card: {unknown('card', card, names)}")
    denied = [None, *dict.fromkeys(chosen or names)]
    swept = read_definition(config, given, overrides={"sweep": {"vary": {"denied": denied}}})
    plan = Plan(replace(swept, name=f"{swept.name}-cards", scenarios={scenario: swept.scenarios[scenario]}))
    carry_out(plan, given, echo=echo_ranking)


@click.command()
@options.config_options("[CONFIG] KEY=FROM:TO")
@click.option(
    "--where", required=True, metavar="MEASURE=LEVEL", help="The level that the measure's mean crosses."
)
@click.option(
    "--within", metavar="N", help="Stop when it is known to within ± N.  [default: 1% of the range]"
)
@click.option("--max-runs", metavar="N", help="The budget.  [default: 2,000 for each scenario]")
@folder_options
def find(where: str, within: str | None, max_runs: str | None, **given: Any) -> None:
    """Find the value of a setting at which a measure crosses a level.

    \b
    evosim find study.yaml climate.mean=0:2 --where collapsed=0.5

    FROM:TO:log searches on a logarithmic scale. The exit status is 1 if there is no answer.
    """
    from evosim.cli.running import carry_out
    from evosim.inference.find import Find

    question = Find(_read_ranges(given), None, pairs([where], "--where"), within, max_runs)
    carry_out(question.plan, given, question)


@click.command()
@options.config_options("[CONFIG] KEY=FROM:TO...")
@click.option("--to", metavar="FILE", help="A table with `round` and some columns of `rounds`.")
@click.option("--census", metavar="FILE", help="Or counts by time and species, to fit by their patterns.")
@click.option(
    "--hold-out", multiple=True, metavar="PATTERN", help="Predict it, and don't fit it; repeatable."
)
@click.option("--scenario", metavar="NAME", help="The one to fit, if the config has several.")
@click.option("--max-runs", metavar="N", help="The runs to make.  [default: 3,000]")
@folder_options
def fit(
    to: str | None, census: str | None, hold_out: Sequence[str], max_runs: str | None, **given: Any
) -> None:
    """Find the settings that make runs like your data.

    \b
    evosim fit study.yaml watering_hole.size=2000:40000 exposure.severity=0:10 --to counts.csv
    evosim fit portal species.noise=0:1.5 plants.noise=0:1.5 --census portal-rodents

    A prior is even over its range, or with FROM:TO:log over its logarithm.
    The exit status is 1 if nothing fits.
    """
    from evosim.api.questions import reader
    from evosim.cli.running import carry_out, echo_statistics
    from evosim.inference.fit import Fit

    question = Fit(_read_ranges(given), None, reader(to, census, hold_out), max_runs)
    carry_out(question.plan, given, question, echo_statistics)


@click.command()
@click.argument("census")
@click.argument("config", required=False)
@options.set_option
@options.seed_option
@click.option("--scenario", metavar="NAME", help="The one to run, if the config has several.")
@click.option("--replicates", metavar="N", help="The runs to make.  [default: the config's, or else 100]")
@folder_options
def patterns(census: str, config: str | None, **given: Any) -> None:
    """Print the patterns of a census, and with CONFIG those of its runs beside them.

    \b
    evosim patterns counts.csv
    evosim patterns portal-rodents portal

    CENSUS has a time column and a column for each species, or else the columns time, species and count.
    """
    from evosim.api.questions import only_scenario
    from evosim.cli.running import carry_out, echo_patterns, echo_statistics, read_definition
    from evosim.inference.censuses import USUAL_REPLICATES, Patterns

    if config is None:
        if any(given.values()):
            raise ConfigError("the options are for runs, so they need a CONFIG after the census")
        return echo_patterns(census)
    definition = read_definition(config, given, usual={"replicates": USUAL_REPLICATES})
    question = Patterns(only_scenario(definition, given["scenario"]), census)
    carry_out(question.plan, given, question, echo_statistics)


def _read_ranges(given: dict[str, Any]) -> Any:
    from evosim.api.questions import only_scenario
    from evosim.cli.running import read_definition
    from evosim.inference.asking import with_ranges

    config, ranges = split_arguments(given["arguments"])
    definition = only_scenario(read_definition(config, given), given.get("scenario"))
    return with_ranges(definition, pairs(ranges, "a range"), Place("command line"))
