"""Running a whole experiment from Python."""

import os
import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from evosim.api.measures import Functions
from evosim.api.progress import choose_progress
from evosim.api.results import Results
from evosim.api.run import Run, warn
from evosim.config.errors import ConfigError
from evosim.config.sources import ConfigSource
from evosim.experiment.definition import define
from evosim.experiment.job import JobOptions, Question, run_job
from evosim.experiment.plan import Plan
from evosim.experiment.reader import RESULTS, temporary_folder
from evosim.inference.until import Until

Out = str | os.PathLike[str] | Literal[False] | None
Measures = Mapping[str, Callable[[Run], Any] | Mapping[str, Any]] | None


def run_experiment(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    out: Out = None,
    workers: int | None = None,
    *,
    seed: int | None = None,
    replicates: int | None = None,
    scheduler: str | None = None,
    client: Any = None,
    shard: str | None = None,
    overwrite: bool = False,
    quiet: bool = False,
    grow: bool = False,
    measures: Measures = None,
    until: Mapping[str, float] | None = None,
    max_runs: int | None = None,
) -> Results:
    """Do all the runs that a config describes and that its folder doesn't yet hold.

    config: a path, a preset's name, a mapping, or None for the defaults.
    overrides: settings to lay over it, with nested or dotted keys.
    out: the results folder; by default that of `evosim run`. False gives one that goes with the results.
    workers: how many runs to make at a time; by default one for each usable CPU.
    seed, replicates: in place of the config's.
    scheduler: the address of a Dask scheduler to make the runs on.
    client: in its place, a Dask client or any standard executor.
    shard: such as "3/20", to make only the third of twenty shares of the runs.
    overwrite: whether to discard the runs that the folder holds.
    quiet: whether to show no progress.
    grow: whether the config may have more scenarios, at its end, than the folder holds.
    measures: more summary columns by name, each a function from a `Run` to a number or a mapping as in a
        config.
    until: a half-width for each of some measures. Replicates are added until all are known to within ± that.
    max_runs: the most runs that `until` may make; by default 10,000.
    """
    overrides, functions = with_measures(overrides, measures)
    plan = Plan(define(config, overrides, flags={"seed": seed, "replicates": replicates}), functions)
    options = JobOptions(workers, scheduler if client is None else client, shard, overwrite, grow)
    return carry_out(plan, until_of(plan, until, max_runs), out, options, quiet)


def with_measures(overrides: Mapping[str, Any] | None, measures: Measures) -> tuple[Any, Functions | None]:
    """Those that are mappings join the overrides."""
    if measures is not None and not isinstance(measures, Mapping):
        raise ConfigError(f"measures should map names to functions, but is a {type(measures).__name__}")
    functions = {name: measure for name, measure in (measures or {}).items() if callable(measure)}
    if written := {
        f"measures.{name}": one for name, one in (measures or {}).items() if name not in functions
    }:
        overrides = {**({} if overrides is None else overrides), **written}
    return overrides, Functions(functions) if functions else None


def until_of(plan: Plan, until: Any, max_runs: Any) -> Until | None:
    if until is None and max_runs is not None:
        raise ConfigError("max_runs is the budget of `until`, and has no meaning without it")
    return None if until is None else Until(plan, until, max_runs)


def carry_out(plan: Plan, question: Question | None, out: Out, options: JobOptions, quiet: bool) -> Results:
    warn(plan.warnings, depth=2)
    folder = temporary_folder() if out is False else folder_for(plan, out)
    options = replace(options, default_folder=out is None)
    notices: list[str] = []
    try:
        stored, _ = run_job(plan, folder, options, choose_progress(quiet), notices.append, question)
    except BaseException:
        if out is False:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    results = Results(stored)
    if out is False:
        stored.make_temporary()
    if answer := stored.manifest.answer:
        notices += [" ".join(answer.sentences)] if stored.failures or not answer.reached else []
    elif stored.failures:
        notices.append(
            f"{results.gaps} The first failure, of those in `failures`: {stored.failures[0]['error']}"
        )
    warn(notices, depth=2)
    return results


def folder_for(plan: Plan, out: str | os.PathLike[str] | None) -> Path:
    # As from a shell variable that isn't set. It would mean the working folder.
    if out == "":
        raise ConfigError("the results folder's name is empty")
    return RESULTS / plan.folder_name if out is None else Path(out).expanduser()
