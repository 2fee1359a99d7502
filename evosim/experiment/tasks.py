"""What a worker does: a few runs, returned as labelled tables. It touches no disk."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Protocol

import numpy as np
import pyarrow as pa

from evosim.config.errors import ConfigError
from evosim.config.schema import Settings
from evosim.model_base import COLUMN_TYPES, Columns, Model, Outcome, Request, RunError, ignore_progress
from evosim.models import get_model

#: A task hands back what it has after this long or this much, so little finished work is ever unsaved.
LONGEST_TASK_SECONDS = 0.5
LARGEST_TASK_BYTES = 4 * 2**20
#: The columns that a run's rows start with: run, scenario, replicate and the axes.
Labels = dict[str, Any]


class MeasureFunctions(Protocol):
    """A user's measures that are Python code."""

    #: By name.
    digests: dict[str, str]

    def simulate(self, model: Model[Any], settings: Settings, request: Request) -> Outcome: ...


@dataclass(frozen=True)
class Task:
    model: str
    model_version: int
    seed: int
    summary_columns: Columns
    runs: Sequence[tuple[Settings, Labels]]
    functions: MeasureFunctions | None = None
    threads: int = 1

    def failed(self, reason: str) -> TaskResult:
        failures = [labels | {"error": reason} for _, labels in self.runs]
        return TaskResult(len(failures), tables=_label(self, []), failures=failures)


@dataclass
class TaskResult:
    """The first `attempted` runs of a task. The caller must hand the rest out again."""

    attempted: int = 0
    seconds: float = 0.0
    tables: dict[str, pa.Table] = field(default_factory=dict)
    failures: list[dict[str, Any]] = field(default_factory=list)


class WrongVersion(ConfigError):
    """The worker is at fault, and not the runs."""


class _Stopped(BaseException):
    pass


class RunMonitor:
    """Lets the runner follow and stop runs that share its process."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self.fractions: dict[int, float] = {}

    def report(self, run: int, fraction: float) -> None:
        self.fractions[run] = fraction
        if self.stop.is_set() and fraction < 1:
            raise _Stopped


def model_version(name: str) -> int:
    return get_model(name).version


def do_task(task: Task, monitor: RunMonitor | None = None) -> TaskResult:
    started, size, model = time.perf_counter(), 0, get_model(task.model)
    if (version := model.version) != task.model_version:
        raise WrongVersion(
            f"a worker has version {version} of {task.model}, and this machine has {task.model_version}. "
            "Install the same evosim on both"
        )
    simulate = partial(task.functions.simulate, model) if task.functions else model.simulate
    result = TaskResult()
    finished: list[tuple[Labels, Outcome]] = []
    for settings, labels in task.runs:
        if monitor and monitor.stop.is_set():
            break
        progress = partial(monitor.report, labels["run"]) if monitor else ignore_progress
        request = Request(task.seed, labels["replicate"], progress=progress, threads=task.threads)
        try:
            outcome = simulate(settings, request)
        except _Stopped:
            break
        except Exception as error:
            reason = str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}"
            result.failures.append(labels | {"error": reason})
        else:
            finished.append((labels, outcome))
            size += sum(table.get_total_buffer_size() for table in outcome.tables.values())
        result.attempted += 1
        if time.perf_counter() - started > LONGEST_TASK_SECONDS or size > LARGEST_TASK_BYTES:
            break
    result.tables = _label(task, finished)
    result.seconds = time.perf_counter() - started
    return result


def _label(task: Task, finished: Sequence[tuple[Labels, Outcome]]) -> dict[str, pa.Table]:
    rows = [labels | outcome.summary for labels, outcome in finished]
    schema = pa.schema((name, COLUMN_TYPES[kind]) for name, kind in task.summary_columns.items())
    summary = pa.Table.from_pylist(rows, schema)
    labels = {name: _compact(summary[name].combine_chunks()) for name in task.runs[0][1]}
    tables = {"summary": summary}
    for name in dict.fromkeys(name for _, outcome in finished for name in outcome.tables):
        parts = [outcome.tables.get(name) for _, outcome in finished]
        lengths = [0 if part is None else len(part) for part in parts]
        own = join([pa.Table.from_batches([part]) for part in parts if part is not None])
        columns = [*(_repeat(column, lengths) for column in labels.values()), *own.columns]
        tables[name] = pa.Table.from_arrays(columns, names=[*labels, *own.schema.names])
    return tables


def _compact(column: pa.Array) -> pa.Array:
    return column.dictionary_encode() if pa.types.is_string(column.type) else column


def _repeat(column: pa.Array, times: Sequence[int]) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return pa.DictionaryArray.from_arrays(_repeat(column.indices, times), column.dictionary, safe=False)
    if column.null_count or pa.types.is_boolean(column.type):
        return column.take(np.repeat(np.arange(len(column)), times))
    return pa.array(np.repeat(column.to_numpy(), times))


def join(tables: Sequence[pa.Table]) -> pa.Table:
    """End to end, with a column that only some have missing in the rest."""
    return pa.concat_tables(tables, promote_options="default")
