"""Worker processes. Where that is safe they are copies of this one, which start at once."""

from __future__ import annotations

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor
from typing import Any, TypeVar

T = TypeVar("T")

#: In a worker: what `start_processes` was given for it.
_inherited: list[Any] = []


def can_fork() -> bool:
    """A copy has none of the other threads, so a lock that one of them held would never be released."""
    others = set(threading.enumerate()) - {threading.current_thread()}
    return (
        sys.platform == "linux"
        and not multiprocessing.current_process().daemon
        # tqdm's only redraws bars, and evosim's own are idle whenever no other thread drives them.
        and all(thread.name.startswith(("evosim", "tqdm_monitor", "QueueFeeder")) for thread in others)
    )


def start_processes(workers: int, inherited: Sequence[Any] = ()) -> Any:
    """A loky executor. Its processes start with the first task."""
    from loky import ProcessPoolExecutor

    context = multiprocessing.get_context("fork") if can_fork() else None
    return ProcessPoolExecutor(
        workers, context=context, initializer=_serve, initargs=(os.getpid(), inherited)
    )


def _serve(parent: int, inherited: Sequence[Any]) -> None:
    """Leave Ctrl-C to the parent, and don't outlive it: a copy holds its locks on folders too."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _inherited[:] = inherited
    # Searching what it inherited for garbage would copy all of that memory.
    gc.freeze()

    def exit_when_orphaned() -> None:
        while os.getppid() == parent:
            time.sleep(0.1)
        os._exit(1)

    if os.name == "posix":
        threading.Thread(target=exit_when_orphaned, daemon=True).start()


def call_each(calls: Sequence[Callable[[], T]], workers: int) -> list[T]:
    """Their results, in order. Copies of this process share the calls out, so only results are pickled."""
    workers = min(workers, len(calls))
    if workers < 2 or not can_fork():
        return [call() for call in calls]
    executor = start_processes(workers, calls)
    try:
        answers = [future.result() for future in [executor.submit(_call, k) for k in range(len(calls))]]
    except BrokenExecutor:
        raise ChildProcessError("a worker process was killed, perhaps for lack of memory") from None
    finally:
        executor.shutdown(wait=True, kill_workers=True)
    for _, caught in answers:
        for warning in caught:
            warnings.warn(warning, stacklevel=2)
    return [result for result, _ in answers]


def _call(number: int) -> tuple[Any, list[Any]]:
    with warnings.catch_warnings(record=True) as caught:
        return _inherited[number](), [warning.message for warning in caught]
