"""One run, in full detail."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from evosim.api.display import as_html, overview
from evosim.api.progress import Log
from evosim.api.tables import several, to_frame
from evosim.config.errors import ConfigError, EvosimWarning, Place, Problem, collecting, unknown
from evosim.config.kinds import Whole
from evosim.config.resolve import resolve, warnings_for
from evosim.config.schema import Settings
from evosim.config.sources import ConfigSource
from evosim.experiment.definition import MOST_RUNS, define
from evosim.experiment.job import prepare
from evosim.experiment.reader import no_such_table
from evosim.machine import usable_cpus
from evosim.model_base import Model, Outcome, Request
from evosim.models import get_model
from evosim.report.study import Study

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Run:
    """A finished run. Each of its `tables` is an attribute, as a DataFrame: `run.rounds`, `run.traits`…

    Its `model`, `settings`, `seed` and `replicate` say which run it is.
    """

    def __init__(
        self,
        model: Model[Any],
        settings: Settings,
        seed: int,
        replicate: int,
        outcome: Outcome | None = None,
        threads: int = 1,
    ) -> None:
        self.model, self.settings, self.seed, self.replicate = model.name, settings, seed, replicate
        self._threads = threads
        if outcome is None:
            get_ready(model, settings)
            outcome = model.simulate(settings, Request(seed, replicate, detailed=True, threads=threads))
        #: Each table's column names and types.
        self.columns = model.detailed_columns(settings)
        self._summary, self._arrow = outcome.summary, dict(outcome.tables)
        self._frames: dict[str, pd.DataFrame] = {}
        self.tables = tuple(outcome.tables)

    @property
    def summary(self) -> pd.Series:
        """The run in one row. What is undefined is NaN."""
        return pd.Series({name: math.nan if held is None else held for name, held in self._summary.items()})

    @property
    def transcript(self) -> str:
        """A game, move by move."""
        return "\n".join(self.table("transcript")["text"])

    def table(self, name: str) -> pd.DataFrame:
        """The table of this `name`: one of its `tables` or, like `abundances`, one made on request."""
        if name not in self._frames:
            if name not in self.tables:
                if name not in (model := get_model(self.model)).on_request:
                    raise ConfigError(no_such_table(self.model, name, [*self.tables, *model.on_request]))
                request = Request(self.seed, self.replicate, only=(name,), threads=self._threads)
                self._arrow |= model.simulate(self.settings, request).tables
            self._frames[name] = to_frame(self._arrow.pop(name), self.columns.get(name))
        return self._frames[name]

    def follow(self, ids: int | Iterable[int]) -> pd.DataFrame:
        """`round`, `id` and `population` of the species with these `ids`, by replaying the run."""
        return pd.DataFrame(
            get_model(self.model).follow(self.settings, self.seed, self.replicate, several(ids))
        )

    def plot(self, ax: Axes | None = None, rounds: tuple[int, int] | None = None) -> Axes:
        """Population and species under the climate. See also `evosim.plots`.

        ax: matplotlib axes, to draw just the population on.
        rounds: the first and the last round to show; by default all.
        """
        return get_model(self.model).plot(self, ax, rounds=rounds)

    def to_xarray(self, table: str | None = None) -> Any:
        """An xarray Dataset of `patches` by round, row and column, or without a landscape of `rounds`.

        `table` chooses either. Where there is no patch, values are NaN. It needs the `xarray` extra.
        """
        arrays = get_model(self.model).to_xarray(Study(self), [0], table)
        return arrays.isel(scenario=0, replicate=0, drop=True).assign_attrs(replicate=self.replicate)

    def _repr_html_(self) -> str:
        found = overview(Study(self))
        title = f"A run of {self.model}, seed {self.seed}, replicate {self.replicate}"
        rows = [row[1:] for row in found.rows]
        return as_html(title, rows, [*found.warnings, f"Tables: {', '.join(self.tables)}."])

    def __getattr__(self, name: str) -> Any:
        # Through __dict__, because unpickling asks before there is any state.
        if "tables" not in self.__dict__ or name.startswith("_"):
            raise AttributeError(name)
        try:
            return self.table(name)
        except ConfigError as error:
            raise AttributeError(str(error)) from None

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *self.tables})

    def __repr__(self) -> str:
        tables = ", ".join(self.tables)
        return f"<Run of {self.model}, seed {self.seed}, replicate {self.replicate}: {tables}>"


def simulate(
    config: ConfigSource = None,
    overrides: Mapping[str, Any] | None = None,
    seed: int | None = None,
    replicate: int = 0,
    *,
    scenario: str | None = None,
    threads: int | None = None,
) -> Run:
    """Make one run, in this process, and store nothing.

    config: a path, a preset's name, a mapping, or None for the defaults. Its sweep is ignored.
    overrides: settings to lay over it, with nested or dotted keys.
    seed: in place of the config's.
    replicate: which of the seed's independent runs to make, counted from 0.
    scenario: the name of one of the config's scenarios; by default none applies.
    threads: how many play a landscape; by default one for each CPU.
    """
    model, settings, seed, replicate = one_run(config, overrides, seed, replicate, scenario)
    return Run(model, settings, seed, replicate, threads=threads_for(threads))


def threads_for(asked: int | None) -> int:
    return usable_cpus() if asked is None else int(Whole(1, 4096).argument("threads", asked))


def one_run(
    config: ConfigSource,
    overrides: Mapping[str, Any] | None,
    seed: int | None,
    replicate: int,
    scenario: str | None,
) -> tuple[Model[Any], Any, int, int]:
    """The model, settings, seed and replicate that the arguments of `simulate` give."""
    definition = define(config, overrides, flags={"seed": seed})
    problems, layers = list(definition.problems), list(definition.base)
    if scenario is not None and str(scenario) in definition.scenarios:
        layers.append(definition.scenarios[str(scenario)])
    elif scenario is not None:
        problems.append(Problem(unknown("scenario", str(scenario), definition.scenarios)))
    try:
        replicate = Whole(0, MOST_RUNS).parse(replicate)
    except ValueError as error:
        problems.append(Problem(str(error), place=Place("replicate")))
    with collecting(problems):
        settings = resolve(definition.model.settings, layers, new=True)
    if problems:
        raise ConfigError(*problems)
    warn(warnings_for(settings, layers), depth=2)
    return definition.model, settings, definition.seed, replicate


def get_ready(model: Model[Any], settings: Settings) -> None:
    if too_large := model.size_problem(settings, detailed=True):
        raise ConfigError(too_large)
    prepare(model, Log().say, settings)


def warn(messages: Iterable[str], depth: int = 1) -> None:
    """Warn the caller of a public function, which is this many calls up."""
    for message in messages:
        warnings.warn(message, EvosimWarning, stacklevel=2 + depth)
