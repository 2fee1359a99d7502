"""`find`, `fit`, `patterns` and `predict`."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from evosim.api.experiments import Measures, Out, carry_out, with_measures
from evosim.api.results import Folder, Results, open_results
from evosim.config.errors import ConfigError, Place, unknown
from evosim.config.sources import ConfigSource
from evosim.experiment.definition import Definition, define
from evosim.experiment.job import JobOptions
from evosim.experiment.ownership import CONFIG
from evosim.experiment.plan import Plan
from evosim.inference.asking import with_ranges
from evosim.inference.censuses import USUAL_REPLICATES, ObservedCensus, Patterns
from evosim.inference.find import Find
from evosim.inference.fit import Fit
from evosim.inference.observed import Observed, from_table
from evosim.inference.predictions import over_draws, ranges_of


def find(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    vary: Mapping[str, Any],
    where: Mapping[str, float],
    within: float | None = None,
    max_runs: int | None = None,
    seed: int | None = None,
    out: Out = None,
    workers: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    overwrite: bool = False,
    quiet: bool = False,
    measures: Measures = None,
) -> Results:
    """The value of a setting at which a measure's mean crosses a level, in each scenario.

    Read `answer`, `estimates` and `differences` from the results.

    vary: the setting's key, with its range as (low, high) or (low, high, "log").
    where: the measure's name, with its level.
    within: it stops when the interval is within ± this; by default 1% of the range.
    max_runs: or else after so many runs; by default 2,000 for each scenario.
    config, overrides, seed, out, workers, scheduler, client, overwrite, quiet, measures: see
        `run_experiment`.
    """
    overrides, functions = with_measures(overrides, measures)
    definition = with_ranges(define(config, overrides, flags={"seed": seed}), vary, Place("vary"))
    question = Find(definition, functions, where, within, max_runs)
    options = JobOptions(workers, scheduler if client is None else client, overwrite=overwrite)
    return carry_out(question.plan, question, out, options, quiet)


def fit(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    *,
    vary: Mapping[str, Any],
    to: str | os.PathLike[str] | Any = None,
    census: str | os.PathLike[str] | Any = None,
    hold_out: str | Iterable[str] = (),
    max_runs: int | None = None,
    scenario: str | None = None,
    seed: int | None = None,
    out: Out = None,
    workers: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    overwrite: bool = False,
    quiet: bool = False,
    measures: Measures = None,
) -> Results:
    """The settings that make runs like some data, by approximate Bayesian computation.

    Read `answer`, `estimates`, `statistics` and `posterior` from the results.

    vary: each setting's key, with its range as (low, high) or (low, high, "log").
    to: a table's path or a DataFrame, with `round` and some columns of `rounds`, or one row of measures.
    census: in place of `to`, counts as in `analysis.patterns`, which are fitted by their patterns.
    hold_out: one or more of those patterns, to predict without fitting them.
    max_runs: how many runs to make; by default 3,000. A larger number goes on in the same folder.
    scenario: the one to fit, if the config has several.
    config, overrides, seed, out, workers, scheduler, client, overwrite, quiet, measures: see
        `run_experiment`.
    """
    overrides, functions = with_measures(overrides, measures)
    definition = only_scenario(define(config, overrides, flags={"seed": seed}), scenario)
    question = Fit(
        with_ranges(definition, vary, Place("vary")), functions, reader(to, census, hold_out), max_runs
    )
    options = JobOptions(workers, scheduler if client is None else client, overwrite=overwrite)
    return carry_out(question.plan, question, out, options, quiet)


def reader(to: Any, census: Any, hold_out: str | Iterable[str]) -> Callable[[Plan], Observed]:
    if (to is None) == (census is None):
        raise ConfigError("give the data to fit: either a table with --to, or counts with --census")
    if census is None and hold_out:
        raise ConfigError("--hold-out names a pattern of a census, so it needs --census")
    return partial(from_table, to) if census is None else partial(ObservedCensus, census, hold_out)


def patterns(
    census: str | os.PathLike[str] | Any,
    config: ConfigSource,
    overrides: Mapping[str, Any] | None = None,
    *,
    replicates: int | None = None,
    scenario: str | None = None,
    seed: int | None = None,
    out: Out = None,
    workers: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    overwrite: bool = False,
    quiet: bool = False,
) -> Results:
    """In which of its patterns a census looks like the runs of a config.

    Read `answer` and `statistics` from the results.

    census: as in `analysis.patterns`.
    replicates: how many runs to make; by default the config's, or 100 if it gives none.
    scenario: the one to run, if the config has several.
    config, overrides, seed, out, workers, scheduler, client, overwrite, quiet: see `run_experiment`.
    """
    flags, usual = {"seed": seed, "replicates": replicates}, {"replicates": USUAL_REPLICATES}
    question = Patterns(only_scenario(define(config, overrides, flags=flags, usual=usual), scenario), census)
    options = JobOptions(workers, scheduler if client is None else client, overwrite=overwrite)
    return carry_out(question.plan, question, out, options, quiet)


def predict(
    fitted: Folder,
    scenarios: Mapping[str, Mapping[str, Any]],
    overrides: Mapping[str, Any] | None = None,
    *,
    draws: int = 200,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    quiet: bool = False,
    measures: Measures = None,
) -> pd.DataFrame:
    """Scenarios run over draws from a fit's posterior, so that their intervals include its uncertainty.

    Returns a row for each `scenario` and `measure` of the summary, with the `median` run and the range from
    `low` to `high` that holds 95% of the `n` runs. The same for the differences from the baseline are
    `difference`, `difference_low` and `difference_high`. No run is stored.

    fitted: what `fit` gave, or its folder.
    scenarios: each one's settings by its name, the baseline first. They win over the fitted values.
    overrides: settings for all scenarios, such as `rounds`. So do these.
    draws: how many to take. Each has one run of every scenario, with the same random numbers.
    seed, workers, scheduler, client, quiet, measures: see `run_experiment`.
    """
    results = fitted if isinstance(fitted, Results) else open_results(fitted)
    overrides, functions = with_measures(overrides, measures)
    definition = define(results.folder / CONFIG, overrides, flags={"seed": seed})
    options = JobOptions(workers, scheduler if client is None else client)
    runs = {}
    for plan in over_draws(definition, functions, results.posterior, scenarios, draws):
        runs[plan.scenarios[0]] = carry_out(plan, None, False, options, quiet).every_run.set_index("run")
    return ranges_of(runs, plan)


def only_scenario(definition: Definition, name: str | None) -> Definition:
    if name is None:
        return definition
    if name not in definition.scenarios:
        raise ConfigError(unknown("scenario", name, definition.scenarios))
    return replace(definition, scenarios={name: definition.scenarios[name]})
