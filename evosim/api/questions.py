"""`find` and `fit`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from evosim.api.experiments import Measures, Out, carry_out, with_measures
from evosim.api.results import Results
from evosim.config.errors import ConfigError, Place, unknown
from evosim.config.sources import ConfigSource
from evosim.experiment.definition import Definition, define
from evosim.experiment.job import JobOptions
from evosim.inference.asking import with_ranges
from evosim.inference.find import Find
from evosim.inference.fit import Fit
from evosim.inference.observed import from_table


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

    `vary` gives the setting's range as (low, high) or (low, high, "log"), and `where` the measure's level.
    It stops when the interval is within ± `within`, by default 1% of the range, or after `max_runs`, by
    default 2,000 for each scenario. Read `answer`, `estimates` and `differences` from the results. The other
    arguments are those of `run_experiment`.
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
    to: str | os.PathLike[str] | Any,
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

    `vary` gives each setting's range as (low, high) or (low, high, "log"). `to` is a table's path or a
    DataFrame, with `round` and some columns of `rounds`, or one row of summary measures. It makes `max_runs`
    runs, by default 3,000; a larger number goes on in the same folder. `scenario` names the one to fit, if
    the config has several. Read `answer`, `estimates`, `statistics` and `posterior` from the results. The
    other arguments are those of `run_experiment`.
    """
    overrides, functions = with_measures(overrides, measures)
    definition = only_scenario(define(config, overrides, flags={"seed": seed}), scenario)
    question = Fit(with_ranges(definition, vary, Place("vary")), functions, partial(from_table, to), max_runs)
    options = JobOptions(workers, scheduler if client is None else client, overwrite=overwrite)
    return carry_out(question.plan, question, out, options, quiet)


def only_scenario(definition: Definition, name: str | None) -> Definition:
    if name is None:
        return definition
    if name not in definition.scenarios:
        raise ConfigError(unknown("scenario", name, definition.scenarios))
    return replace(definition, scenarios={name: definition.scenarios[name]})
