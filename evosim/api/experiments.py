"""Running a whole experiment from Python."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from evosim.api.measures import Functions
from evosim.api.progress import choose_progress
from evosim.api.results import Results
from evosim.api.run import Run, warn
from evosim.config.errors import ConfigError
from evosim.config.sources import ConfigSource
from evosim.experiment.definition import define
from evosim.experiment.job import JobOptions, run_job
from evosim.experiment.plan import Plan
from evosim.experiment.reader import RESULTS, temporary_folder


def run_experiment(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    out: str | os.PathLike[str] | Literal[False] | None = None,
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
    measures: Mapping[str, Callable[[Run], Any] | Mapping[str, Any]] | None = None,
) -> Results:
    """Do all the runs that a config describes and that its folder doesn't yet hold.

    `out` defaults to the folder that `evosim run` would use; False gives a temporary one, removed with the
    results. `scheduler` is a Dask scheduler's address; `client` is a Dask client or any standard executor.
    `grow` lets the config have more scenarios, at its end, than the folder holds. `measures` adds
    columns to the summary: by name, a function of a `Run` that gives a number, or a mapping as in a config.
    """
    if measures is not None and not isinstance(measures, Mapping):
        raise ConfigError(f"measures should map names to functions, but is a {type(measures).__name__}")
    functions = {name: measure for name, measure in (measures or {}).items() if callable(measure)}
    if written := {name: measure for name, measure in (measures or {}).items() if name not in functions}:
        overrides = {
            **({} if overrides is None else overrides),
            **{f"measures.{n}": m for n, m in written.items()},
        }
    definition = define(config, overrides, flags={"seed": seed, "replicates": replicates})
    plan = Plan(definition, Functions(functions) if functions else None)
    warn(plan.cautions)
    options = JobOptions(workers, scheduler if client is None else client, shard, overwrite, grow)
    folder = temporary_folder() if out is False else folder_for(plan, out)
    cautions: list[str] = []
    try:
        stored, _ = run_job(plan, folder, options, choose_progress(quiet), cautions.append)
    except BaseException:
        if out is False:
            shutil.rmtree(folder, ignore_errors=True)
        raise
    warn(cautions)
    results = Results(stored)
    if out is False:
        stored.make_temporary()
    if stored.failures:
        warn([f"{results.gaps} The first failure, of those in `failures`: {stored.failures[0]['error']}"])
    return results


def folder_for(plan: Plan, out: str | os.PathLike[str] | None) -> Path:
    # As from a shell variable that isn't set. It would mean the working folder.
    if out == "":
        raise ConfigError("the results folder's name is empty")
    return RESULTS / plan.folder_name if out is None else Path(out).expanduser()
