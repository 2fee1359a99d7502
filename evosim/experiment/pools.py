"""Where tasks run: threads, processes, a Dask cluster or any standard executor."""

from __future__ import annotations

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from evosim.config.errors import ConfigError
from evosim.experiment.tasks import Delivery, Task, Watch, do_task, model_version
from evosim.model_base import Model, RunError

_CONNECT_SECONDS = 10
_DASK_LOGS = ("distributed.client", "tornado.application")


class Pool:
    """An executor that someone else owns. The subclasses make and close their own."""

    #: Set when the runs share this process.
    watch: Watch | None = None

    def __init__(self, executor: Executor, workers: int) -> None:
        self.executor, self._workers = executor, workers

    @property
    def workers(self) -> int:
        return self._workers

    def submit(self, task: Task) -> Future[Delivery]:
        return self.executor.submit(do_task, task, self.watch)

    def abandon(self, futures: Iterable[Future[Delivery]]) -> None:
        for future in futures:
            future.cancel()

    def close(self) -> None:
        pass


class ThreadPool(Pool):
    """For a model that releases the GIL: nothing to start or copy, and it works in a notebook."""

    def __init__(self, workers: int) -> None:
        super().__init__(ThreadPoolExecutor(workers, thread_name_prefix="evosim"), workers)
        self.watch = Watch()

    def close(self) -> None:
        self.executor.shutdown(wait=False, cancel_futures=True)


class ProcessPool(Pool):
    executor: Any

    def __init__(self, workers: int) -> None:
        super().__init__(_start_processes(workers), workers)

    def submit(self, task: Task) -> Future[Delivery]:
        try:
            return super().submit(task)
        except BrokenExecutor:
            self.close()
            self.executor = _start_processes(self.workers)
            return super().submit(task)

    def abandon(self, futures: Iterable[Future[Delivery]]) -> None:
        """`close` kills them; loky trips over futures that were cancelled first."""

    def close(self) -> None:
        self.executor.shutdown(wait=True, kill_workers=True)


def _start_processes(workers: int) -> Any:
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, initializer=_serve, initargs=(os.getpid(),))


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and don't outlive it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=exit_when_orphaned, daemon=True).start()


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
        try:
            has_workers = self._check_workers(model)
        except BaseException:
            self.close()
            raise
        super().__init__(self.client.get_executor(pure=False), 0)
        self._counted_at = -float("inf")
        if not has_workers:
            say("The scheduler has no workers yet. Waiting for `dask worker` to join.")

    @property
    def workers(self) -> int:
        """Counted now and then, because workers come and go."""
        if time.monotonic() - self._counted_at > 2:
            with self._connected():
                self._workers, self._counted_at = sum(self.client.nthreads().values()), time.monotonic()
        return max(1, self._workers)

    def submit(self, task: Task) -> Future[Delivery]:
        with self._connected():
            return super().submit(task)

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

    def _check_workers(self, model: Model[Any]) -> bool:
        """Whether there are any."""
        try:
            versions = self.client.run(model_version, model.name)
        except Exception as error:
            raise ConfigError(f"the Dask workers can't load evosim's {model.name} model: {error}") from None
        for address, version in versions.items():
            if version != model.version:
                raise ConfigError(
                    f"the Dask worker {address} has version {version} of {model.name}, and this machine has "
                    f"{model.version}. Install the same evosim on both"
                )
        return bool(versions)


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
