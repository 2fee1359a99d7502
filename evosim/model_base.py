"""What the runner, the store and the commands know of a model: settings in, tables out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import Any, Generic, Self, TypeVar

import pyarrow as pa

from evosim.config.errors import ConfigError
from evosim.config.schema import Settings, label, to_plain

S = TypeVar("S", bound=Settings)

#: The columns that experiments and reports add, beside the swept keys.
LABELS = ("run", "scenario", "replicate", "point", "case")

#: A table's column names and types. The types are the keys of `COLUMN_TYPES`.
Columns = Mapping[str, str]

#: A value of any type but `int` and `bool` may be missing.
COLUMN_TYPES = {
    "int": pa.int64(),
    "int?": pa.int64(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "bool?": pa.bool_(),
    "text": pa.string(),
}


def ignore_progress(fraction: float) -> None:
    """The default for `Request.progress`, which does nothing with the `fraction` done."""


@dataclass(frozen=True)
class Request:
    """Which run to make. With the settings, `seed` and `replicate` decide its whole course.

    seed: the experiment's seed.
    replicate: the replicate's number, counted from 0.
    detailed: true for one run that a person will look at, false for a run that an experiment stores.
    progress: to call now and then with the fraction done. It may raise to stop the run.
    only: if given, the tables that are wanted. A model may make the usual ones too.
    threads: how many the run may use. No result may depend on it.
    """

    seed: int = 0
    replicate: int = 0
    detailed: bool = False
    progress: Callable[[float], None] = ignore_progress
    only: tuple[str, ...] | None = None
    threads: int = 1


@dataclass(frozen=True)
class Outcome:
    """What a run gives.

    summary: one value for each column of the model's `summary`.
    tables: each other table by name, as an Arrow record batch. Text columns may be dictionary-encoded.
    """

    summary: dict[str, Any]
    tables: dict[str, pa.RecordBatch] = field(default_factory=dict)


@dataclass(frozen=True)
class Cost:
    """A rough forecast for one stored run.

    seconds: the time that it takes on one core.
    stored_bytes: the disk space of its rows.
    memory_bytes: the memory that it needs while it runs.
    extra_seconds: the time beyond `seconds`, if its course is hard to foresee and turns out badly.
    """

    seconds: float
    stored_bytes: float
    memory_bytes: float = 0
    extra_seconds: float = 0


class RunError(RuntimeError):
    """A run that can't go on, for a reason that its message gives."""


#: All that a run has come to, apart from its settings: by name, an array or its pieces.
SavedState = dict[str, Any]


class Simulation(ABC):
    """A run between two rounds, for a model that can be stepped through. It starts before round 0."""

    settings: Any
    request: Request

    @property
    @abstractmethod
    def round(self) -> int:
        """The last that was played."""

    @property
    @abstractmethod
    def config(self) -> dict[str, Any]:
        """Every setting, as a plain mapping that needs no file."""

    @abstractmethod
    def play_to(self, last_round: int, progress: Callable[[float], None] = ignore_progress) -> None:
        """It calls `progress` only between two rounds."""

    @abstractmethod
    def community(self) -> Mapping[str, Any]:
        """The columns of `World.community`."""

    @abstractmethod
    def state(self) -> SavedState:
        """It may share the run's arrays, so it is good until the run goes on."""

    @abstractmethod
    def checked(self, state: SavedState, version: int) -> SavedState:
        """A state from a file of this format version, as `restore` takes it. Raises ValueError if unsound."""

    @abstractmethod
    def restore(self, state: SavedState) -> Self:
        """Go on from there, for a run that has just begun. Its settings must agree with that past."""

    @abstractmethod
    def under(self, settings: Any) -> Self:
        """The same run, to go on under settings that differ only in what is still to come."""

    @abstractmethod
    def ended(self) -> Self:
        """The run as if its settings had ended it here."""

    @abstractmethod
    def outcome(self) -> Outcome:
        """That of a run that has ended."""


class Model(ABC, Generic[S]):
    """Subclass this: give `name`, `version` and `settings`, and write `columns` and `simulate`.

    `headline` names the summary columns that commands print, and `proportions` those that are 0 or 1. Set
    `releases_gil` if threads can run it in parallel; otherwise it gets processes.

    In the methods, `settings` is an instance of the model's `Settings` class, `request` is a `Request`, and
    `study` holds the results that a report is about.
    """

    name: str
    #: Goes up whenever the same settings, seed and replicate would give other results.
    version: int
    settings: type[S]
    headline: tuple[str, ...] = ()
    proportions: tuple[str, ...] = ()
    #: Tables that a `Run` makes when it is asked for one, by running again with `Request.only`.
    on_request: tuple[str, ...] = ()
    #: What it takes to get each table that only some settings keep.
    table_hints: Mapping[str, str] = MappingProxyType({})
    releases_gil = False
    #: Columns that only some settings have, and that are 0, not missing, in an experiment's other runs.
    zero_where_absent: frozenset[str] = frozenset()

    @abstractmethod
    def columns(self, settings: S) -> Mapping[str, Columns]:
        """The columns of `summary` and of each table that a stored run with these `settings` has.

        No column is called `run`, `scenario`, `replicate` or by a setting's key: experiments add those.
        """

    @abstractmethod
    def simulate(self, settings: S, request: Request) -> Outcome:
        """One run, with the summary and the tables that `columns` declares."""

    def begin(self, settings: S, request: Request) -> Simulation:
        """A run that is yet to be played, for `start` and `resume`."""
        raise ConfigError(
            f"only an ecological model can be stepped through, and this config is for {self.name}"
        )

    def cost(self, settings: S) -> Cost:
        """A rough forecast, for `evosim check` and for the number of workers."""
        return Cost(seconds=0.01, stored_bytes=1000)

    def detailed_columns(self, settings: S) -> Mapping[str, Columns]:
        """The same as `columns` for a run that is looked at, which may have more tables."""
        return self.columns(settings)

    def corrected_columns(self, settings: S) -> Collection[str]:
        """Summary columns that an earlier release got wrong for these settings, in the same run."""
        return ()

    def own_measures(self, settings: S) -> Collection[str]:
        """The summary columns that these settings define, which get a section of the report."""
        return ()

    def in_every_round(self, settings: S) -> S:
        """The same run, with no row of its tables thinned out."""
        return settings

    def shares_course(self, settings: S) -> bool:
        """Whether all replicates are driven alike round by round, so that a fit can compare their curves."""
        return False

    def prepare(self, say: Callable[[str], None], settings: S | None = None) -> None:
        """Slow work to do before workers start, such as compiling, for such runs. `say` tells the user."""

    def size_problem(self, settings: S, detailed: bool) -> str | None:
        """Why a run, `detailed` as in a `Request` or not, can't fit on this machine, if it can't."""
        return None

    def with_derived(self, summary: Any) -> Any:
        """A stored `summary`, as a DataFrame, with the measures that follow from its columns."""
        return summary

    def sections(self, study: Any) -> Iterable[Any] | None:
        """Its own `Section`s of the report, the findings first. None gives those of the summary."""
        return None

    def methods(self, study: Any) -> Iterable[str] | None:
        """The report's sentences on the model, true of all the study's cases. None uses `rules_in_force`."""
        return None

    def rules_in_force(self, settings: Mapping[str, Any]) -> Iterable[str]:
        """Sentences for the report's methods, from the first scenario's settings as nested data."""
        return ()

    def in_words(self, key: str, value: Any) -> str | None:
        """What a scenario does by giving the setting `key` this `value`, if its help doesn't say it well."""
        return None

    def explain(self, measures: Collection[str], cases: Iterable[S]) -> Iterable[str]:
        """Sentences for an answer about `measures` whose meaning depends on the settings of the `cases`."""
        return ()

    def warnings(self, study: Any) -> Iterable[str]:
        """Why these results may mislead. The commands print them, so they shouldn't load matplotlib."""
        return ()

    def plot(self, source: Any, ax: Any, **options: Any) -> Any:
        """The figure of `Run.plot` and `Results.plot`, which pass on a `source`, `ax` and `options`."""
        raise ConfigError(f"{self.name} has no main figure, as there is for the ecosystem; see its report")

    def to_xarray(self, study: Any, runs: Sequence[int], table: str | None) -> Any:
        """The Dataset of `Results.to_xarray` for these `runs` and this `table`, or None for the usual one."""
        raise ConfigError(f"{self.name} has no labelled arrays, as there are for the ecosystem; use `table`")

    def explorer_view(self, run: Any) -> Any:
        """What `explore` shows of a `run` that has a `rounds` table, as an `evosim.explorer.view.View`."""
        raise ConfigError(f"{self.name} has no explorer, as there is for the ecosystem; use `simulate`")

    def as_config(self, settings: S) -> dict[str, Any]:
        """A plain mapping that gives these settings again."""
        return dict(to_plain(settings, label, defaults=False))

    def follow(self, settings: S, seed: int, replicate: int, ids: Sequence[Any]) -> Mapping[str, Any]:
        """The columns of `Run.follow`, for the species with these `ids` in that `seed` and `replicate`."""
        raise ConfigError(f"only an ecological model has species to follow, and this is a run of {self.name}")

    def census_rounds(self, settings: S, census: Any) -> Sequence[int]:
        """The rounds of a run that match the times of a user's `census`."""
        raise ConfigError(
            f"only an ecological model has species to count, and this config is for {self.name}"
        )

    def take_census(self, settings: S, request: Request, rounds: Sequence[int]) -> Outcome:
        """A run with the table `census`: the `count` of each species, by `id`, in each of these `rounds`."""
        raise NotImplementedError


def arrow_schema(columns: Columns) -> pa.Schema:
    return pa.schema(
        pa.field(name, COLUMN_TYPES[kind], nullable=kind not in ("int", "bool"))
        for name, kind in columns.items()
    )
