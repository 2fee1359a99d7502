"""Running a whole experiment from Python."""

from __future__ import annotations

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

    `out` defaults to the folder that `evosim run` would use; False gives a temporary one, removed with the
    results. `scheduler` is a Dask scheduler's address; `client` is a Dask client or any standard executor.
    `grow` lets the config have more scenarios, at its end, than the folder holds. `measures` adds
    columns to the summary: by name, a function of a `Run` that gives a number, or a mapping as in a config.
    `until` adds replicates until these measures are known to within ± so much, or until there are `max_runs`
    runs, by default 10,000.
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
    cautions: list[str] = []
    try:
        stored, _ = run_job(plan, folder, options, choose_progress(quiet), cautions.append, question)
    except BaseException:
        if out is False:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    results = Results(stored)
    if out is False:
        stored.make_temporary()
    if answer := stored.manifest.answer:
        cautions += [" ".join(answer.sentences)] if stored.failures or not answer.reached else []
    elif stored.failures:
        cautions.append(
            f"{results.gaps} The first failure, of those in `failures`: {stored.failures[0]['error']}"
        )
    warn(cautions, depth=2)
    return results


def folder_for(plan: Plan, out: str | os.PathLike[str] | None) -> Path:
    # As from a shell variable that isn't set. It would mean the working folder.
    if out == "":
        raise ConfigError("the results folder's name is empty")
    return RESULTS / plan.folder_name if out is None else Path(out).expanduser()
