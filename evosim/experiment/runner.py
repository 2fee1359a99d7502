"""Feeding a pool with tasks, and storing what comes back."""

from __future__ import annotations

import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import pyarrow as pa

from evosim.experiment.batches import write_batch
from evosim.experiment.numbering import Numbering
from evosim.experiment.plan import Plan
from evosim.experiment.pools import Pool
from evosim.experiment.tasks import Task, TaskResult, join
from evosim.model_base import COLUMN_TYPES, RunError

TASK_SECONDS = 0.2
MOST_RUNS_IN_A_TASK = 256
BATCH_SECONDS = 2.0
BATCH_BYTES = 24 * 2**20
#: After Ctrl-C, how long tasks get to hand back what they have finished.
GRACE_SECONDS = 0.8


class Progress(Protocol):
    def say(self, message: str) -> None: ...

    def start(self, done: int, total: int) -> None: ...

    def update(self, done: float) -> None: ...

    def finish(self) -> None: ...


class BatchWriter:
    """Gathers the results of tasks into batches: a file for each run would be too many."""

    def __init__(self, folder: Path, plan: Plan, numbering: Numbering) -> None:
        self.folder, self.plan, self.numbering = folder, plan, numbering
        self.held: list[TaskResult] = []
        self.size, self.written_at = 0, time.monotonic()

    def add(self, result: TaskResult) -> None:
        self.held.append(result)
        self.size += sum(table.get_total_buffer_size() for table in result.tables.values())

    def write_if_due(self) -> None:
        if self.size > BATCH_BYTES or time.monotonic() - self.written_at > BATCH_SECONDS:
            self.write()

    def write(self) -> None:
        held = [result for result in self.held if result.attempted]
        self.held, self.size = [], 0
        if held:
            names = dict.fromkeys(name for result in held for name in result.tables)
            tables = {name: self._declared(name, held) for name in names}
            failures = [row for result in held for row in result.failures]
            write_batch(self.folder, self.plan.digest, tables, failures, self.numbering)
            self.written_at = time.monotonic()

    def _declared(self, name: str, held: Sequence[TaskResult]) -> pa.Table:
        """Every file of a table has all its columns, because Parquet readers go by the first file."""
        rows = join([result.tables[name] for result in held if name in result.tables])
        columns, fields, present = [], [], rows.schema.names
        for key, kind in self.plan.stored_columns(name).items():
            column = rows[key] if key in present else pa.nulls(rows.num_rows, COLUMN_TYPES[kind])
            if key in self.plan.model.zero_where_absent:
                column = column.fill_null(0)
            columns.append(column)
            # A column that can't have gaps is a third faster to write.
            fields.append(pa.field(key, column.type, nullable=kind != "int" or column.null_count > 0))
        return pa.Table.from_arrays(columns, schema=pa.schema(fields))


@dataclass
class Runner:
    """Keeps two tasks per worker in flight, so memory doesn't grow with the number of runs."""

    plan: Plan
    numbering: Numbering
    pool: Pool
    receive: Callable[[TaskResult], None]

    def run(self, runs: Collection[Any], interrupted: threading.Event, tick: Callable[[float], None]) -> None:
        """`tick` is called often, with the number of runs done."""
        self.unstarted: Iterator[int] = map(int, runs)
        self.handed_back: deque[int] = deque()
        #: Runs whose task died whole. Each is tried alone, so that only the culprit is recorded as failed.
        self.suspects: deque[int] = deque()
        self.on_trial = False
        self.in_flight: dict[Future[TaskResult], Task] = {}
        self.total, self.done, self.task_size = len(runs), 0, 1
        if self.pool.monitor:
            self.pool.monitor.stop.clear()
        try:
            while self.done < self.total and not interrupted.is_set():
                self._hand_out()
                finished, _ = wait(self.in_flight, timeout=0.1, return_when=FIRST_COMPLETED)
                for future in finished:
                    self._receive(future)
                self._hand_out()
                under_way = sum(self.pool.monitor.fractions.copy().values()) if self.pool.monitor else 0
                tick(self.done + under_way)
        finally:
            self._wind_down()

    def _hand_out(self) -> None:
        workers = self.pool.workers
        if self.suspects or self.on_trial:
            if not self.in_flight:
                self.on_trial = True
                self._submit([self.suspects.popleft()])
            return
        while len(self.in_flight) < 2 * workers:
            # Smaller tasks near the end keep every worker busy.
            size = max(1, min(self.task_size, (self.total - self.done) // (4 * workers)))
            runs = [self.handed_back.popleft() for _ in range(min(size, len(self.handed_back)))]
            runs += islice(self.unstarted, size - len(runs))
            if not runs:
                return
            self._submit(runs)

    def _submit(self, runs: Sequence[int]) -> None:
        plan, planned = self.plan, []
        for run in runs:
            replicate, case = self.numbering.place(run)
            settings, labels = plan.case(case)
            planned.append((settings, {"run": run, "scenario": None, "replicate": replicate} | labels))
        model, seed, columns = plan.model, plan.definition.seed, plan.stored_columns("summary")
        task = Task(model.name, model.version, seed, columns, planned, plan.functions, self.pool.threads)
        self.in_flight[self.pool.submit(task)] = task

    def _receive(self, future: Future[TaskResult]) -> None:
        task = self.in_flight.pop(future)
        runs = [labels["run"] for _, labels in task.runs]
        alone, self.on_trial = self.on_trial, False
        if self.pool.monitor:
            for run in runs:
                self.pool.monitor.fractions.pop(run, None)
        if future.cancelled():
            raise RunError("the workers were lost or their tasks were cancelled")
        if (error := future.exception()) is None:
            result = future.result()
        elif self.pool.refuses_worker(error):
            self.handed_back += runs
            return
        elif alone:
            result = task.failed(f"its worker failed: {type(error).__name__}: {error}")
        else:
            self.suspects += runs
            return
        self.receive(result)
        self.done += result.attempted
        self.handed_back += runs[result.attempted :]
        fitting = int(TASK_SECONDS * result.attempted / max(result.seconds, 1e-6))
        room = result.attempted if result.attempted < len(runs) else 2 * self.task_size
        self.task_size = max(1, min(fitting, room, MOST_RUNS_IN_A_TASK))

    def _wind_down(self) -> None:
        if self.pool.monitor:
            self.pool.monitor.stop.set()
        finished, unfinished = wait(self.in_flight, timeout=GRACE_SECONDS)
        for future in unfinished if self.pool.cancels_tasks else ():
            future.cancel()
        for future in finished:
            if not future.cancelled() and future.exception() is None:
                self.receive(future.result())


@contextmanager
def interruption() -> Iterator[threading.Event]:
    """Put off Ctrl-C and SIGTERM until the block ends, so that neither lands in the middle of a write."""
    interrupted = threading.Event()
    usual: dict[signal.Signals, Any] = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGTERM):
            usual[number] = signal.signal(number, lambda *_: interrupted.set())
    try:
        yield interrupted
    finally:
        for number, handler in usual.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)
    if interrupted.is_set():
        raise KeyboardInterrupt
