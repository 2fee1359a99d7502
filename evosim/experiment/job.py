"""One job from start to end: claim the folder, do the runs that it lacks, and finish it."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection
from concurrent.futures import Executor, Future
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Protocol

from evosim.config.errors import ConfigError
from evosim.config.kinds import Whole
from evosim.config.wording import counted
from evosim.experiment.manifest import Answer
from evosim.experiment.numbering import Shard
from evosim.experiment.plan import Plan
from evosim.experiment.pools import DaskPool, MixedPool, Pool, ProcessPool, ThreadPool
from evosim.experiment.reader import StoredRuns
from evosim.experiment.runner import BatchWriter, Progress, Runner, interruption
from evosim.experiment.store import StaleResults, Store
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
    if options.shard is not None and options.overwrite:
        raise ConfigError("--overwrite can't go with --shard: the shards would erase each other's runs")
    if options.shard is not None and question:
        raise ConfigError("--shard can't go with --until: each batch of runs depends on all before it")
    store = Store(folder, plan, Shard.parse(options.shard), progress.say, warn or progress.say)
    with closing(Job(store, options, progress)) as job:
        if question is None:
            stored, last = job.step()
        else:
            answer, stored, last = question.answer(job), StoredRuns(store.folder), True
            stored.manifest.answer = answer
            stored.manifest.write(store.folder)
    if extra := int((stored.runs >= plan.runs).sum()):
        progress.say(f"The folder also holds {counted(extra, 'run')} beyond these, and shows them too.")
    return stored, last


class Job:
    """One pool of workers at one folder, for a plan or for each size of a plan that a question enlarges."""

    def __init__(self, store: Store, options: JobOptions, progress: Progress) -> None:
        self.store, self.plan, self.options, self.progress = store, store.plan, options, progress
        self.workers, self.begun = worker_count(options.workers), False
        self.pool: Pool | None = None
        if isinstance(options.scheduler, Executor):
            self.pool = Pool(options.scheduler, self.workers)
        elif options.scheduler is not None:
            # Before the folder is made, so that a wrong address leaves nothing behind.
            self.pool = DaskPool(options.scheduler, self.plan.model, progress.say)

    def step(self, settled: int = 0) -> tuple[StoredRuns, bool]:
        """As `run_job`. Among the first `settled` runs, those that failed aren't tried again."""
        self._claim()
        try:
            runs, total = self.store.runs_to_do(settled), len(self.store.shard.runs(self.plan.runs))
            if len(runs) < total and not self.begun:
                self.progress.say(f"{counted(total - len(runs), 'run')} of {total:,} already stored.")
            self.begun = True
            if len(runs):
                self._store(runs, total)
            return self.store.finish()
        finally:
            self.store.locks.own.release()

    def close(self) -> None:
        if self.pool:
            self.pool.close()

    def _claim(self) -> None:
        """If evosim chose the folder and it is stale, the job moves on to NAME-2, and so on."""
        store, options, name = self.store, self.options, self.store.folder.name
        make = None if self.begun else self._make_again
        for number in count(2):
            try:
                return store.claim(options.overwrite and not self.begun, options.grow, make)
            except StaleResults:
                if not options.default_folder:
                    raise
            store.say(f"{store.folder} holds results of an earlier form of your code, and stays as it is.")
            store.folder = store.folder.with_name(f"{name}-{number}")

    def _make_again(self, runs: Collection[int], receive: Callable[[TaskResult], None]) -> None:
        runner = self._runner(self.plan.runs, receive)
        with interruption() as interrupted:
            runner.run(runs, interrupted, ignore_progress)

    def _store(self, runs: Collection[int], total: int) -> None:
        writer = BatchWriter(self.store.folder, self.plan, self.store.manifest.numbering)
        runner = self._runner(len(runs), writer.add)

        def tick(done: float) -> None:
            writer.write_if_due()
            self.progress.update(done)

        self.progress.start(total - len(runs), total)
        with interruption() as interrupted, ExitStack() as at_the_end:
            at_the_end.callback(self.progress.finish)
            at_the_end.callback(writer.write)
            runner.run(runs, interrupted, tick)

    def _runner(self, runs: int, receive: Callable[[TaskResult], None]) -> Runner:
        self.pool = self.pool or self._local_pool(runs)
        return Runner(self.plan, self.store.manifest.numbering, self.pool, receive)

    def _local_pool(self, runs: int) -> Pool:
        plan, wanted = self.plan, min(self.workers, runs)
        if (at_once := runs_at_once(plan.cost.memory_bytes, wanted)) < wanted:
            self.progress.say(
                f"A run may need {show_bytes(plan.cost.memory_bytes)} of memory, and "
                f"{show_bytes(spare_bytes())} can be spared, so this job uses "
                f"{counted(at_once, 'worker')} and not {wanted}."
            )
        for settings in plan.kinds.values():
            prepare(plan.model, self.progress.say, settings)
        if may_start_processes() and not plan.model.releases_gil:
            pool: Pool = ProcessPool(at_once, plan.model.name)
        elif may_start_processes() and at_once > 1 and _are_many_and_short(plan, runs):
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


def worker_count(asked: int | None) -> int:
    return usable_cpus() if asked is None else int(Whole(1, 4096).argument("workers", asked))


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
