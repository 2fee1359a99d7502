"""One job from start to end: claim the folder, do the runs that it lacks, and finish it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from evosim.config.errors import ConfigError
from evosim.config.kinds import Whole
from evosim.config.wording import counted
from evosim.experiment.answers import Answer
from evosim.experiment.export import write_overview
from evosim.experiment.locks import FolderLocks, Shard
from evosim.experiment.plan import Plan
from evosim.experiment.pools import DaskPool, Pool, ProcessPool, ThreadPool
from evosim.experiment.reader import StoredRuns
from evosim.experiment.runner import BatchWriter, Progress, Runner
from evosim.experiment.store import claim_folder, runs_to_do
from evosim.machine import runs_at_once, show_bytes, spare_bytes, usable_cpus
from evosim.model_base import Model
from evosim.processes import can_fork

_SHORT_RUN_SECONDS, _MANY_RUNS_SECONDS, _SHORT_RUNS_TOGETHER = 0.01, 0.5, 16


@dataclass(frozen=True)
class JobOptions:
    workers: int | None = None
    #: A Dask scheduler's address, a Dask client, or a standard executor.
    scheduler: Any = None
    shard: str | None = None
    overwrite: bool = False
    #: Whether scenarios may be added to those that the folder holds.
    grow: bool = False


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
            answer, stored, last = question.answer(job), StoredRuns(folder), True
            stored.manifest.answer = answer
            stored.manifest.write(folder)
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
        self.shard, self.workers = Shard.parse(options.shard), _workers(options.workers)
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
        folder, shard, progress, first = self.folder, self.shard, self.progress, not self.begun
        overwrite, self.begun = self.options.overwrite and first, True
        locks, manifest = claim_folder(
            folder, plan, shard, self.warn, overwrite=overwrite, grow=self.options.grow
        )
        try:
            runs = runs_to_do(folder, plan, manifest.digests, shard, progress.say, settled)
            total = len(shard.runs(plan.runs))
            if len(runs) < total and first:
                progress.say(f"{counted(total - len(runs), 'run')} of {total:,} already stored.")
            if len(runs):
                self.pool = self.pool or self._local_pool(plan, len(runs))
                progress.start(total - len(runs), total)
                try:
                    Runner(
                        plan, runs, self.pool, BatchWriter(folder, plan, manifest.numbering), progress
                    ).run()
                finally:
                    progress.finish()
            return _finish(folder, locks, self.warn)
        finally:
            locks.own.release()

    def close(self) -> None:
        if self.pool:
            self.pool.close()

    def _local_pool(self, plan: Plan, runs: int) -> Pool:
        at_once = _fitting_in_memory(plan, min(self.workers, runs), self.progress)
        for settings in plan.kinds.values():
            prepare(plan.model, self.progress.say, settings)
        # Short runs spend much of their time in Python, where threads take turns.
        short = _are_many_and_short(plan, runs)
        in_threads = plan.model.releases_gil and not (short and at_once > 1 and can_fork())
        pool = ThreadPool(at_once) if in_threads else ProcessPool(at_once)
        pool.threads = max(1, min(self.workers, usable_cpus()) // at_once)
        pool.together = runs_at_once(at_once * plan.cost.memory_bytes, _SHORT_RUNS_TOGETHER) if short else 1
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


def _workers(asked: int | None) -> int:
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
