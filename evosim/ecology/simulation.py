"""A run of an ecological model in progress: its surveys, its edits, and how it becomes tables."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pyarrow as pa

from evosim.compiled.casts import Array
from evosim.compiled.draws import stream_keys
from evosim.ecology.measures import measured
from evosim.ecology.settings import EcologicalSettings
from evosim.environment.climate import Climate
from evosim.model_base import Outcome, Request, SavedState, Simulation, ignore_progress

S = TypeVar("S", bound=EcologicalSettings)
#: Columns of one length, by name.
Rows = dict[str, Array]


class EcologicalRun(Simulation, Generic[S]):
    """It starts before round 0. A model writes the abstract methods, and adds its own to `state`."""

    settings: S

    def __init__(self, settings: S, request: Request) -> None:
        self.settings, self.request = settings, request
        self.keys = stream_keys(request.seed, request.replicate, settings.climate.seed)
        self.climate = Climate(settings, self.keys)
        self.wanted = settings.kept_tables(request.detailed) if request.only is None else request.only
        every = settings.record.every
        self.tables = {*self.wanted, *(settings.measured_tables if every == 1 else ())}
        sparse = every * max(1, math.ceil(settings.rounds / every / settings.record.surveys))
        #: For each table that is counted between rounds, the rounds from one count to the next.
        self.strides = {
            name: every if settings.TABLES[name].rows == "round" else sparse
            for name in self.tables.intersection(self.surveyed)
        }
        #: For each table and column, its pieces so far. None is ever changed, so branches share them.
        self.pieces: dict[str, dict[str, list[Array]]] = {name: {} for name in self.strides}
        self._pool: ThreadPoolExecutor | None = None

    #: What counts a table's rows of one round, and what makes a table at the end, if not its surveys alone.
    surveyed: Mapping[str, Callable[[Any], Rows]]
    tallied: Mapping[str, Callable[[Any], Rows]]

    @abstractmethod
    def play(self, last_round: int) -> None:
        """Play on for about a tenth of a second, or one round, but not beyond `last_round`."""

    @abstractmethod
    def summary(self) -> Mapping[str, Any]:
        """What it lacks is missing."""

    @abstractmethod
    def design_of(self, ids: Array) -> Array:
        """For each species, its place among the settings' `designs`, or −1."""

    @abstractmethod
    def populations_of(self, ids: Array) -> tuple[Array, Array, Array]:
        """Of these sorted ids: those that have arrived, their populations, and those gone for good."""

    def play_to(self, last_round: int, progress: Callable[[float], None] = ignore_progress) -> None:
        try:
            # A kernel that runs uncompiled would warn of the wrap-around that the generator relies on.
            with np.errstate(all="ignore"):
                while (now := self.round) < last_round:
                    first = max(now + 1, 0)
                    self.play(min([last_round, *(first + -first % step for step in self.strides.values())]))
                    self._survey(self._due())
                    start = self.settings.first_round - 1
                    progress((self.round - start) / (self.settings.rounds - start))
        finally:
            if self._pool:
                self._pool.shutdown()
                self._pool = None

    def in_threads(self, jobs: Sequence[Callable[[], Any]]) -> None:
        """Do these at once, the first in this thread."""
        if len(jobs) > 1 and not self._pool:
            self._pool = ThreadPoolExecutor(max(1, self.request.threads - 1), "evosim-patches")
        others = [self._pool.submit(np.errstate(all="ignore")(job)) for job in jobs[1:]] if self._pool else []
        try:
            jobs[0]()
        finally:
            if others:
                wait(others)
        for other in others:
            other.result()

    def _due(self) -> list[str]:
        now, last = self.round, self.settings.rounds
        return [name for name, step in self.strides.items() if now >= 0 and (now % step == 0 or now == last)]

    def _survey(self, tables: Collection[str]) -> None:
        for name in tables:
            rows = self.surveyed[name](self)
            self.append(name, rows | {"round": np.full(len(next(iter(rows.values()))), self.round)})

    def append(self, table: str, rows: Rows) -> None:
        for name, column in rows.items():
            self.pieces[table].setdefault(name, []).append(column)

    def joined(self, table: str) -> Rows:
        """A column that an older saved run lacked is 0 in that run's rows."""
        rows = {name: np.concatenate(own) if own[1:] else own[0] for name, own in self.pieces[table].items()}
        longest = max(map(len, rows.values()))
        return {
            name: one if len(one) == longest else np.pad(one, (longest - len(one), 0))
            for name, one in rows.items()
        }

    def state(self) -> SavedState:
        return {
            f"{table}.{name}": list(own) for table in self.pieces for name, own in self.pieces[table].items()
        }

    def restore(self, state: SavedState) -> Self:
        for table in self.pieces:
            own = part_of(state, table).items()
            self.pieces[table] = {name: list(one) if isinstance(one, list) else [one] for name, one in own}
        return self

    @property
    def config(self) -> dict[str, Any]:
        return self.settings.as_config(defaults=True)

    def under(self, settings: S) -> Self:
        run = type(self)(settings, self.request)
        if run.strides.keys() <= self.strides.keys():
            return run.restore(self.state())
        # A new table's surveys start at round 0.
        run.play_to(self.round)
        return run

    def ended(self) -> Self:
        if self.round == self.settings.rounds:
            return self
        cut = self.settings.model_copy(update={"rounds": self.round})
        run = type(self)(cut, self.request).restore(self.state())
        with np.errstate(all="ignore"):
            run.end_here()
            run._survey(run.strides.keys() - self._due())
        return run

    def end_here(self) -> None:
        """Make the round that was played last into the run's last."""

    def outcome(self, progress: Callable[[float], None] = ignore_progress) -> Outcome:
        settings, whole, found = self.settings, self, self.summary()
        summary = {name: found.get(name) for name in settings.columns("summary")}
        tables = {name: self.table(name) for name in self.wanted}
        if (read := tuple(settings.measured_tables)) and settings.record.every > 1:
            # Measures read every round, so a thinned run is made again for them.
            whole = type(self)(settings.in_every_round(), replace(self.request, only=read))
            whole.play_to(settings.rounds, progress)
        sources = {
            name: tables[name] if whole is self and name in tables else whole.table(name) for name in read
        }
        for name, measure in settings.measures.items():
            summary[name] = (
                measured(measure, sources[measure.table], settings) if measure.table in read else None
            )
        return Outcome(summary, tables)

    def rows(self, table: str) -> Rows:
        return self.tallied[table](self) if table in self.tallied else self.joined(table)

    def table(self, name: str) -> pa.RecordBatch:
        with np.errstate(all="ignore"):
            rows, types = self.rows(name), self.settings.columns(name)
        if "name" in types and "name" not in rows:
            designs = self.design_of(rows["id"])
            picks = pa.array(designs, mask=designs < 0)
            rows |= {key: texts.take(picks) for key, texts in self.settings.texts_by_design.items()}
        return pa.RecordBatch.from_arrays(
            [_column(rows[key], types[key]) for key in types], names=list(types)
        )


def _column(values: Array, kind: str) -> pa.Array:
    if not isinstance(values, np.ndarray):
        return values
    return pa.array(np.ascontiguousarray(values, float if kind == "float" else np.int64), from_pandas=True)


def labelled(codes: Array, names: pa.Array, missing: Array | None = None) -> pa.Array:
    """A column of text, from each row's place among the names."""
    return pa.DictionaryArray.from_arrays(pa.array(codes.astype(np.int32), mask=missing), names, safe=False)


def part_of(state: SavedState, prefix: str) -> SavedState:
    """The entries called `prefix.NAME`, by NAME."""
    return {key[len(prefix) + 1 :]: held for key, held in state.items() if key.startswith(f"{prefix}.")}


def prefixed(prefix: str, rows: Rows) -> Rows:
    return {f"{prefix}.{name}": column for name, column in rows.items()}


def fill(target: Array, source: Array) -> None:
    """Copy as much as both have room for. Records go by their fields' names, and a new field stays 0."""
    shared = tuple(map(slice, map(min, target.shape, source.shape)))
    if not target.dtype.names:
        target[shared] = source[shared]
    elif target.dtype == source.dtype:
        # As bytes, which is several times as fast as field by field.
        target[shared].view(f"V{target.itemsize}")[:] = source[shared].view(f"V{target.itemsize}")
    else:
        for name in set(target.dtype.names) & set(source.dtype.names):
            target[name][shared] = source[name][shared]


def require(holds: Any, what: str) -> None:
    """For checking a state that came from a file."""
    if not np.all(holds):
        raise ValueError(f"its {what} can't be right")
