"""Worker processes, started in a way that is safe in a script, a notebook or the `evosim` command."""

from __future__ import annotations

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import tempfile
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle

T = TypeVar("T")


def may_start_processes() -> bool:
    """The workers of a `multiprocessing.Pool` may not."""
    return not multiprocessing.current_process().daemon


def can_fork() -> bool:
    """A copy has none of the other threads, so a lock that one of them held would never be released.

    The system is asked, because Python doesn't know the threads of Arrow or BLAS.
    """
    return sys.platform == "linux" and len(list(Path("/proc/self/task").iterdir())) == 1


def start_processes(count: int) -> Any:
    """A loky executor. Its processes start now, and never run the user's script again."""
    from loky import ProcessPoolExecutor
    from loky.backend.context import LokyContext

    def process(target: Callable[..., None], args: Any, env: Any = None) -> Any:
        """Chosen each time, since loky may replace a worker later, when threads are running."""
        start = multiprocessing.get_context("fork") if can_fork() else LokyContext
        return start.Process(target=target, args=args)

    context = LokyContext()
    context.Process = process
    executor = ProcessPoolExecutor(count, context=context, initializer=_serve, initargs=(os.getpid(),))
    with _ctrl_c_blocked():
        executor.submit(int)
    return executor


def stop_processes(executor: Any) -> None:
    """Kill them, and wait for the thread that fed them tasks, which loky doesn't do.

    That thread frees the semaphores, and an exit in the middle of this prints a warning of a leak.
    """
    feeder = getattr(getattr(executor, "_call_queue", None), "_thread", None)
    executor.shutdown(wait=True, kill_workers=True)
    if feeder:
        # Not for long, since it may be stuck on a large task that no one will read.
        feeder.join(2)


@contextlib.contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """New processes inherit the block, so that Ctrl-C gives no traceback while they load their libraries."""
    if os.name != "posix":
        yield
        return
    if not can_fork():
        # loky would start it later, and starting it lifts the block.
        resource_tracker.ensure_running()
    usual = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, usual)


def _serve(parent: int) -> None:
    """Leave Ctrl-C to the parent, and don't outlive it: a copy holds its locks on folders too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # Searching what it inherited for garbage would copy all of that memory.
    gc.freeze()

    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=exit_when_orphaned, daemon=True).start()


@contextlib.contextmanager
def sharing_calls(
    workers: int, get_ready: Callable[[], None]
) -> Iterator[Callable[[Sequence[Callable[[], Any]]], list[Any]]]:
    """Gives a function that makes some calls and returns their results, in order.

    This process is one of the `workers`. The others start now and `get_ready`, and join in when they can.
    """
    others = workers - 1 if may_start_processes() else 0
    if not others:
        yield lambda calls: [call() for call in calls]
        return
    executor = start_processes(others)
    with tempfile.TemporaryDirectory(prefix="evosim-") as folder:
        try:
            for _ in range(others):
                executor.submit(get_ready)
            yield lambda calls: _call_each(calls, executor, others, Path(tempfile.mkdtemp(dir=folder)))
        finally:
            stop_processes(executor)


def _call_each(calls: Sequence[Callable[[], T]], executor: Any, others: int, folder: Path) -> list[T]:
    """What can't be pickled, or fails elsewhere, is called here, where its error can be seen."""
    futures = []
    with contextlib.suppress(Exception):
        (folder / "calls").write_bytes(cloudpickle.dumps(calls))
        futures = [executor.submit(_call_unclaimed, folder) for _ in range(others)]
    answers = _call_unclaimed(folder, calls)
    finished = as_completed(futures)
    while len(answers) < len(calls) and (future := next(finished, None)):
        answers |= {} if future.exception() else future.result()
    for _, caught in answers.values():
        for warning in caught:
            warnings.warn(warning, stacklevel=2)
    return [answers[number][0] if number in answers else call() for number, call in enumerate(calls)]


def _call_unclaimed(folder: Path, calls: Sequence[Callable[[], Any]] | None = None) -> dict[int, Any]:
    """Each result and its warnings, by the call's number. Whoever makes its file first makes the call."""
    answers = {}
    for number, call in enumerate(calls or cloudpickle.loads((folder / "calls").read_bytes())):
        try:
            (folder / str(number)).touch(exist_ok=False)
        except FileExistsError:
            continue
        with warnings.catch_warnings(record=True) as caught:
            answers[number] = call(), [warning.message for warning in caught]
    return answers
