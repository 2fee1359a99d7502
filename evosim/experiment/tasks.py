"""What a worker does: a few runs, returned as labelled tables. It touches no disk."""

from __future__ import annotations

import threading
import time
from collections import deque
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


class MeasureFunctions(Protocol):
    """A user's measures that are Python code."""

    #: By name.
    digests: dict[str, str]

    def simulate(self, model: Model[Any], settings: Settings, request: Request) -> Outcome: ...


@dataclass(frozen=True)
class Order:
    """One run to do. `labels` are the columns that its rows carry: run, scenario, replicate and the axes."""

    settings: Settings
    labels: dict[str, Any]


@dataclass(frozen=True)
class Task:
    model: str
    model_version: int
    seed: int
    label_columns: Columns
    summary_columns: Columns
    orders: Sequence[Order]
    functions: MeasureFunctions | None = None
    threads: int = 1
    #: How many runs the model gets at a time.
    together: int = 1

    def failed(self, reason: str) -> Delivery:
        failures = [order.labels | {"error": reason} for order in self.orders]
        return Delivery(len(failures), tables=_label(self, []), failures=failures)


@dataclass
class Delivery:
    """The first `attempted` orders of a task. The caller must hand the rest out again."""

    attempted: int = 0
    seconds: float = 0.0
    tables: dict[str, pa.Table] = field(default_factory=dict)
    failures: list[dict[str, Any]] = field(default_factory=list)


class WrongVersion(ConfigError):
    """The worker is at fault, and not the runs."""


class _Stopped(BaseException):
    pass


class Watch:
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


def do_task(task: Task, watch: Watch | None = None) -> Delivery:
    started, size, model = time.perf_counter(), 0, get_model(task.model)
    if (version := model.version) != task.model_version:
        raise WrongVersion(
            f"a worker has version {version} of {task.model}, and this machine has {task.model_version}. "
            "Install the same evosim on both"
        )
    delivery = Delivery()
    finished: list[tuple[Order, Outcome]] = []
    groups = deque(task.orders[k : k + task.together] for k in range(0, len(task.orders), task.together))
    while groups and not (watch and watch.stop.is_set()):
        group = groups.popleft()
        try:
            outcomes = _do_runs(model, task, group, watch)
        except _Stopped:
            break
        except Exception as error:
            if len(group) > 1:
                # Again one by one, so that only the culprit fails.
                groups.extendleft([order] for order in reversed(group))
                continue
            reason = str(error) if isinstance(error, RunError) else f"{type(error).__name__}: {error}"
            delivery.failures.append(group[0].labels | {"error": reason})
        else:
            finished += zip(group, outcomes, strict=True)
            size += sum(table.get_total_buffer_size() for one in outcomes for table in one.tables.values())
        delivery.attempted += len(group)
        if time.perf_counter() - started > LONGEST_TASK_SECONDS or size > LARGEST_TASK_BYTES:
            break
    delivery.tables = _label(task, finished)
    delivery.seconds = time.perf_counter() - started
    return delivery


def _do_runs(model: Model[Any], task: Task, orders: Sequence[Order], watch: Watch | None) -> list[Outcome]:
    runs = []
    for order in orders:
        progress = partial(watch.report, order.labels["run"]) if watch else ignore_progress
        request = Request(task.seed, order.labels["replicate"], progress=progress, threads=task.threads)
        runs.append((order.settings, request))
    if task.functions:
        return [task.functions.simulate(model, *run) for run in runs]
    return model.simulate_together(runs) if len(runs) > 1 else [model.simulate(*runs[0])]


def _label(task: Task, finished: Sequence[tuple[Order, Outcome]]) -> dict[str, pa.Table]:
    rows = [order.labels | outcome.summary for order, outcome in finished]
    schema = pa.schema(
        (name, COLUMN_TYPES[kind]) for name, kind in {**task.label_columns, **task.summary_columns}.items()
    )
    summary = pa.Table.from_pylist(rows, schema)
    labels = {name: _compact(summary[name].combine_chunks()) for name in task.label_columns}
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
