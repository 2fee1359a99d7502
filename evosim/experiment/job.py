"""One job from start to end: claim the folder, do the runs that it lacks, and finish it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Executor, Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from evosim.config.errors import ConfigError
from evosim.config.kinds import Whole
from evosim.config.wording import counted
from evosim.experiment.answers import Answer
from evosim.experiment.batches import Batch
from evosim.experiment.export import write_overview
from evosim.experiment.manifest import Manifest
from evosim.experiment.numbering import Numbering, Shard
from evosim.experiment.own_code import OwnCode, StaleResults
from evosim.experiment.plan import Plan
from evosim.experiment.pools import DaskPool, MixedPool, Pool, ProcessPool, ThreadPool
from evosim.experiment.reader import StoredRuns
from evosim.experiment.runner import BatchWriter, Progress, Runner, interruption
from evosim.experiment.store import FolderLocks, claim_folder, runs_to_do
from evosim.experiment.tasks import TaskResult
from evosim.machine import runs_at_once, show_bytes, spare_bytes, usable_cpus
from evosim.model_base import Model, ignore_progress
from evosim.processes import may_start_processes

_SHORT_RUN_SECONDS, _MANY_RUNS_SECONDS = 0.01, 0.5


@dataclass(frozen=True)
class JobOptions:
    workers: int | None = None
    #: A Dask scheduler's address, a Dask client, or a standard executor.
    scheduler: Any = None
    shard: str | None = None
    overwrite: bool = False
    #: Whether scenarios may be added to those that the folder holds.
    grow: bool = False
    #: Whether evosim chose the folder, and so may choose another.
    default_folder: bool = False


class Question(Protocol):
    def answer(self, job: Job) -> Answer: ...


def run_job(
    plan: Plan,
    folder: Path,
    options: JobOptions,
    progress: Progress,
    warn: Callable[[str], None] | None = None,
    question: Question | None = None,
) -> tuple[StoredRuns, bool]:
    """What the folder holds afterwards, and whether this job was the last of those that filled it."""
    with closing(Job(plan, folder, options, progress, warn)) as job:
        if question is None:
            stored, last = job.step(plan)
        elif options.shard is not None:
            raise ConfigError("--shard can't go with --until: each batch of runs depends on all before it")
        else:
            answer, stored, last = question.answer(job), StoredRuns(job.folder), True
            stored.manifest.answer = answer
            stored.manifest.write(job.folder)
    if extra := int((stored.runs >= plan.runs).sum()):
        progress.say(f"The folder also holds {counted(extra, 'run')} beyond these, and shows them too.")
    return stored, last


class Job:
    """One pool of workers at one folder, for a plan or for each size of a plan that a question enlarges."""

    def __init__(
        self,
        plan: Plan,
        folder: Path,
        options: JobOptions,
        progress: Progress,
        warn: Callable[[str], None] | None,
    ) -> None:
        self.folder, self.options, self.progress, self.warn = folder, options, progress, warn or progress.say
        self.shard, self.workers = Shard.parse(options.shard), worker_count(options.workers)
        if options.overwrite and options.shard is not None:
            raise ConfigError("--overwrite can't go with --shard: the shards would erase each other's runs")
        self.pool: Pool | None = None
        self.begun = False
        if isinstance(options.scheduler, Executor):
            self.pool = Pool(options.scheduler, self.workers)
        elif options.scheduler is not None:
            # Before the folder is made, so that a wrong address leaves nothing behind.
            self.pool = DaskPool(options.scheduler, plan.model, progress.say)

    def step(self, plan: Plan, settled: int = 0) -> tuple[StoredRuns, bool]:
        """As `run_job`. Among the first `settled` runs, those that failed aren't tried again."""
        first, self.begun = not self.begun, True
        locks, manifest = self._claim(plan, first)
        try:
            runs = runs_to_do(self.folder, plan, manifest.digests, self.shard, self.progress.say, settled)
            total = len(self.shard.runs(plan.runs))
            if len(runs) < total and first:
                self.progress.say(f"{counted(total - len(runs), 'run')} of {total:,} already stored.")
            if len(runs):
                self._store(plan, manifest.numbering, runs, total)
            return _finish(self.folder, locks, self.warn)
        finally:
            locks.own.release()

    def _claim(self, plan: Plan, first: bool) -> tuple[FolderLocks, Manifest]:
        """If evosim chose the folder and it is stale, the job moves on to NAME-2, and so on."""
        options, name = self.options, self.folder.name
        numbers = count(2)
        while True:
            code = OwnCode(plan, self.folder) if first else None
            check = partial(self._check, code) if code else None
            overwrite = options.overwrite and first
            try:
                return claim_folder(
                    self.folder,
                    plan,
                    self.shard,
                    self.warn,
                    overwrite=overwrite,
                    grow=options.grow,
                    check=check,
                )
            except StaleResults:
                if not options.default_folder:
                    raise
            self.progress.say(
                f"{self.folder} holds results of an earlier form of your code, and stays as it is."
            )
            self.folder = self.folder.with_name(f"{name}-{next(numbers)}")

    def _check(self, code: OwnCode, numbering: Numbering, stored: Sequence[Batch]) -> None:
        def make(runs: Collection[int], compare: Callable[[TaskResult], None]) -> None:
            self.pool = self.pool or self._local_pool(code.plan, code.plan.runs)
            with interruption() as interrupted:
                Runner(code.plan, numbering, runs, self.pool, compare).run(interrupted, ignore_progress)

        code.check(stored, make, self.progress.say)

    def _store(self, plan: Plan, numbering: Numbering, runs: Collection[int], total: int) -> None:
        self.pool = self.pool or self._local_pool(plan, len(runs))
        writer = BatchWriter(self.folder, plan, numbering)

        def tick(done: float) -> None:
            writer.write_if_due()
            self.progress.update(done)

        self.progress.start(total - len(runs), total)
        with interruption() as interrupted, ExitStack() as at_the_end:
            at_the_end.callback(self.progress.finish)
            at_the_end.callback(writer.write)
            Runner(plan, numbering, runs, self.pool, writer.add).run(interrupted, tick)

    def close(self) -> None:
        if self.pool:
            self.pool.close()

    def _local_pool(self, plan: Plan, runs: int) -> Pool:
        at_once = _fitting_in_memory(plan, min(self.workers, runs), self.progress)
        for settings in plan.kinds.values():
            prepare(plan.model, self.progress.say, settings)
        if not may_start_processes():
            pool: Pool = ThreadPool(at_once)
        elif not plan.model.releases_gil:
            pool = ProcessPool(at_once, plan.model.name)
        elif at_once > 1 and _are_many_and_short(plan, runs):
            # Short runs spend much of their time in Python, where threads take turns.
            pool = MixedPool(at_once, plan.model.name)
        else:
            pool = ThreadPool(at_once)
        pool.threads = max(1, min(self.workers, usable_cpus()) // at_once)
        return pool


def _are_many_and_short(plan: Plan, runs: int) -> bool:
    """Never with a user's functions, which may be slow, or hold what can't be pickled."""
    each = plan.cost.seconds / plan.runs
    return plan.functions is None and each < _SHORT_RUN_SECONDS and each * runs > _MANY_RUNS_SECONDS


def _finish(folder: Path, locks: FolderLocks, warn: Callable[[str], None]) -> tuple[StoredRuns, bool]:
    """Jobs leave one at a time, so exactly one of those at work finds itself alone."""
    with locks.gate:
        if not locks.others():
            stored = StoredRuns(folder)
            if stored.missing == 0:
                write_overview(stored, warn)
            locks.own.release()
            return stored, stored.missing == 0
        locks.own.release()
    return StoredRuns(folder), False


def worker_count(asked: int | None) -> int:
    return usable_cpus() if asked is None else int(Whole(1, 4096).argument("workers", asked))


def _fitting_in_memory(plan: Plan, workers: int, progress: Progress) -> int:
    if (fitting := runs_at_once(plan.cost.memory_bytes, workers)) < workers:
        progress.say(
            f"A run may need {show_bytes(plan.cost.memory_bytes)} of memory, and "
            f"{show_bytes(spare_bytes())} can be spared, so this job uses "
            f"{counted(fitting, 'worker')} and not {workers}."
        )
    return fitting


def prepare(model: Model[Any], say: Callable[[str], None], settings: Any = None) -> None:
    """Let the model compile, in a thread, because the compiler would delay or swallow Ctrl-C."""
    outcome: Future[None] = Future()

    def work() -> None:
        try:
            model.prepare(say, settings)
            outcome.set_result(None)
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    outcome.result()
    thread.join()
