"""Where tasks run: threads, processes, a Dask cluster or any standard executor."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from evosim.config.errors import ConfigError
from evosim.experiment.tasks import RunMonitor, Task, TaskResult, WrongVersion, do_task, model_version
from evosim.model_base import Model, RunError
from evosim.processes import start_processes, stop_processes

_CONNECT_SECONDS = 10
_DASK_LOGS = ("distributed.client", "tornado.application")


class Pool:
    """An executor that someone else owns. The subclasses make and close their own."""

    #: Set when the runs share this process.
    monitor: RunMonitor | None = None
    #: For each run: the cores that the workers leave spare are shared out.
    threads = 1
    #: False where `close` kills them instead: loky trips over futures that were cancelled first.
    cancels_tasks = True

    def __init__(self, executor: Executor, workers: int) -> None:
        self.executor, self._workers = executor, workers

    @property
    def workers(self) -> int:
        return self._workers

    def submit(self, task: Task) -> Future[TaskResult]:
        return self.executor.submit(do_task, task, self.monitor)

    def refuses_worker(self, error: BaseException) -> bool:
        """Whether a task failed on an unfit worker and can go to another. Raises if it can't."""
        if isinstance(error, WrongVersion):
            raise error
        return False

    def close(self) -> None:
        pass


class ThreadPool(Pool):
    """For a model that releases the GIL: nothing to start or copy, and it works in a notebook."""

    def __init__(self, workers: int) -> None:
        super().__init__(ThreadPoolExecutor(workers, thread_name_prefix="evosim"), workers)
        self.monitor = RunMonitor()

    def close(self) -> None:
        self.executor.shutdown(wait=False, cancel_futures=True)


class ProcessPool(Pool):
    executor: Any
    cancels_tasks = False

    def __init__(self, workers: int, model: str) -> None:
        super().__init__(start_processes(workers), workers)
        # Now, before a progress bar's thread rules out forking.
        self.started = self.executor.submit(model_version, model)

    def submit(self, task: Task) -> Future[TaskResult]:
        try:
            return super().submit(task)
        except BrokenExecutor:
            self.close()
            self.executor = start_processes(self.workers)
            return super().submit(task)

    def close(self) -> None:
        stop_processes(self.executor)


class MixedPool(ThreadPool):
    """A thread, and processes as the other workers, so that no time is lost while they start."""

    cancels_tasks = False

    def __init__(self, workers: int, model: str) -> None:
        super().__init__(1)
        self.processes, self._workers = ProcessPool(workers - 1, model), workers
        self.in_thread: list[Future[TaskResult]] = []

    @property
    def workers(self) -> int:
        return self._workers if self.processes.started.done() else 1

    def submit(self, task: Task) -> Future[TaskResult]:
        self.in_thread = [future for future in self.in_thread if not future.done()]
        if len(self.in_thread) >= 2:
            return self.processes.submit(task)
        self.in_thread.append(super().submit(task))
        return self.in_thread[-1]

    def close(self) -> None:
        super().close()
        self.processes.close()


class DaskPool(Pool):
    """`scheduler` is an address to connect to, or a client that stays open."""

    def __init__(self, scheduler: Any, model: Model[Any], say: Callable[[str], None]) -> None:
        self.owns_client = isinstance(scheduler, str)
        self.client = _connect(scheduler) if self.owns_client else scheduler
        if not hasattr(self.client, "get_executor"):
            raise ConfigError(
                f"{scheduler!r} is neither a scheduler's address, a Dask client nor an executor"
            )
        for log in _DASK_LOGS if self.owns_client else ():
            logging.getLogger(log).addFilter(_is_not_traceback)
        self.model, self.say = model, say
        #: Why each worker that was turned away is unfit.
        self.refused: dict[str, str] = {}
        try:
            for reason in self._find_unfit():
                raise ConfigError(reason)
        except BaseException:
            self.close()
            raise
        super().__init__(self.client.get_executor(pure=False), -1)
        self._counted_at = -float("inf")

    @property
    def workers(self) -> int:
        """Counted now and then, because workers come and go."""
        if time.monotonic() - self._counted_at > 2:
            self._count()
        return max(1, self._workers)

    def submit(self, task: Task) -> Future[TaskResult]:
        with self._connected():
            return super().submit(task)

    def refuses_worker(self, error: BaseException) -> bool:
        with self._connected():
            reasons = self._find_unfit()
        self._count()
        for reason in reasons:
            self.say(f"Refused, while the others go on: {reason}.")
        return bool(reasons) or isinstance(error, WrongVersion)

    def _count(self) -> None:
        with self._connected():
            threads = self.client.nthreads()
        fit = {address: count for address, count in threads.items() if address not in self.refused}
        if threads and not fit:
            raise ConfigError(self.refused[next(iter(threads))])
        if not fit and self._workers:
            lack = "has no workers yet" if self._workers < 0 else "has lost all its workers"
            self.say(f"The scheduler {lack}. Waiting for `dask worker` to join.")
        if self.refused:
            # Only a preference, or a task would wait for ever once those workers had left.
            self.executor = self.client.get_executor(pure=False, workers=list(fit), allow_other_workers=True)
        self._workers, self._counted_at = sum(fit.values()), time.monotonic()

    def close(self) -> None:
        if self.owns_client:
            self.client.close()
            for log in _DASK_LOGS:
                logging.getLogger(log).removeFilter(_is_not_traceback)

    @contextmanager
    def _connected(self) -> Iterator[None]:
        lost = RunError("the connection to the Dask scheduler was lost")
        if self.client.status != "running":
            raise lost
        try:
            yield
        except Exception as error:
            if isinstance(error, OSError) or self.client.status != "running":
                raise lost from error
            raise

    def _find_unfit(self) -> list[str]:
        """The reasons for the workers that weren't refused before."""
        name, version, known = self.model.name, self.model.version, len(self.refused)
        for address, answer in self.client.run(model_version, name, on_error="return").items():
            if isinstance(answer, OSError) or answer == version:
                continue
            fault = (
                f"can't load evosim's {name} model: {answer}"
                if isinstance(answer, BaseException)
                else f"has version {answer} of {name}, and this machine has {version}"
            )
            self.refused.setdefault(
                address, f"the Dask worker {address} {fault}. Install the same evosim on both"
            )
        return list(self.refused.values())[known:]


def _is_not_traceback(record: logging.LogRecord) -> bool:
    """Dask logs pages of them when its scheduler goes away, and one line of ours says as much."""
    return not record.exc_info


def _connect(address: str) -> Any:
    # As from a shell variable that isn't set. Dask would fall back on an address of its own.
    if not address.strip():
        raise ConfigError("the scheduler's address is empty; give one such as tcp://HOST:8786")
    try:
        from distributed import Client
    except ImportError:
        raise ConfigError(
            'a Dask scheduler needs the cluster extra. In evosim\'s folder: pip install -e ".[cluster]"'
        ) from None
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ConfigError(f"can't reach a Dask scheduler at {address}: {error}") from None
