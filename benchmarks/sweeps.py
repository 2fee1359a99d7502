"""What the runner and the store add to the kernel: scaling, storing, memory, starting and stopping.

Whole commands run in processes of their own, as a user's would.
"""

import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import evosim
from benchmarks.row import Row, ratio_row
from benchmarks.usage import ENVIRONMENT, run_classic, timed
from evosim.experiment.definition import define
from evosim.experiment.job import prepare
from evosim.experiment.plan import Plan
from evosim.machine import show_bytes
from evosim.model_base import Request
from evosim.models import get_model

CORES = 2
DEFAULT_RUNS = 60
REPEATS = 3


@contextmanager
def python(*arguments: str, status: int = 0) -> Iterator[subprocess.Popen[bytes]]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, *arguments], env=ENVIRONMENT, **pipes) as process:
        try:
            yield process
            _, errors = process.communicate()
        finally:
            process.kill()
    if process.returncode != status:
        raise RuntimeError(f"{arguments} ended with {process.returncode}: {errors.decode()}")


def simulate_only(runs: int) -> None:
    """The runs and tables of a default experiment, made one after another and thrown away."""
    plan = Plan(define(None))
    for replicate in range(runs):
        plan.model.simulate(plan.case(0)[0], Request(0, replicate))


def store(runs: int, workers: int, tables: str = "all") -> None:
    evosim.run_experiment(None, {"record.tables": tables}, False, workers, replicates=runs, quiet=True)


def separate_processes(count: int, runs: int) -> float:
    """The seconds in which `count` processes, started beforehand, each make these runs."""
    code = (
        "from benchmarks.sweeps import simulate_only; simulate_only(1); print(flush=True); input(); "
        f"simulate_only({runs}); print(flush=True)"
    )
    with ExitStack() as stack:
        processes = [stack.enter_context(python("-c", code)) for _ in range(count)]
        for process in processes:
            process.stdout.readline()
        start = time.perf_counter()
        for process in processes:
            process.stdin.write(b"\n")
            process.stdin.flush()
        for process in processes:
            process.stdout.readline()
        return time.perf_counter() - start


def scaling() -> Row:
    runs = 2 * DEFAULT_RUNS
    one, two = (
        min(timed(partial(store, runs, n), time.perf_counter) for _ in range(REPEATS)) for n in (1, CORES)
    )
    alone, together = (min(separate_processes(n, DEFAULT_RUNS // 2) for _ in range(2)) for n in (1, CORES))
    gain, ceiling = one / two, CORES * alone / together
    return Row(
        "Throughput of two workers over one, default settings",
        f"{gain:.2f} times; two separate processes get {ceiling:.2f}",
        "at least 1.7, or 90% of separate processes",
        gain >= min(1.7, 0.9 * ceiling),
    )


def storing() -> Row:
    """By the CPU time of all threads, because a spare core would hide the writing from the wall clock."""
    stored, unstored = (partial(timed, partial(store, DEFAULT_RUNS, 1, tables)) for tables in ("all", "none"))
    what = "CPU time of default runs with all tables stored, over that with none"
    return ratio_row(what, stored, unstored, most=1.15, unit="s", turns=9)


def many_runs() -> Row:
    used = run_classic("--replicates=10000", f"--workers={CORES}")
    result = f"{used.seconds:.1f} s ({used.cpu_seconds:.1f} s of CPU)"
    what = f"10,000 `classic` runs on {CORES} cores, all tables stored"
    return Row(what, result, "at most 30 s", used.seconds <= 30)


def memory() -> Row:
    few, many = (run_classic(f"--replicates={runs}", f"--workers={CORES}").peak_bytes for runs in (500, 5000))
    return Row(
        "Peak memory of 5,000 `classic` runs over that of 500",
        f"{many / few:.2f} ({show_bytes(many)} and {show_bytes(few)})",
        "at most 1.25",
        many <= 1.25 * few,
    )


def whole_command() -> Row:
    run_classic()
    uses = [run_classic() for _ in range(5)]
    seconds = statistics.median(used.seconds for used in uses)
    return Row(
        "`evosim run classic --no-report`, the whole process with a warm cache",
        f"{seconds:.2f} s ({statistics.median(used.cpu_seconds for used in uses):.2f} s of CPU)",
        "under 2.5 s",
        seconds < 2.5,
    )


def ctrl_c(described: str, *options: str) -> Row:
    with tempfile.TemporaryDirectory() as folder:
        command = ["-m", "evosim", "run", f"--out={folder}", f"--workers={CORES}", *options]
        with python(*command, status=130) as process:
            while not Path(folder, "manifest.json").exists() and process.poll() is None:
                time.sleep(0.05)
            # Well into the runs.
            time.sleep(4)
            process.send_signal(signal.SIGINT)
            seconds = timed(process.wait, time.perf_counter)
    return Row(f"From Ctrl-C to the exit, {described}", f"{seconds:.2f} s", "at most 2 s", seconds <= 2)


def measure() -> Iterator[Row]:
    prepare(get_model("ecosystem"), print)
    store(CORES, CORES)
    yield scaling()
    yield storing()
    yield many_runs()
    yield memory()
    yield whole_command()
    yield ctrl_c("in a run of 10^7 rounds", "--set=rounds=1e7", "--set=record.tables=[]")
    yield ctrl_c("in a run of a million species", "--set=scale=250")
    yield ctrl_c("in games on worker processes", "--set=model=tabletop", "--replicates=1e6")
