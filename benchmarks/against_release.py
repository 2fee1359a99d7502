"""Whole commands against the same ones of the first release, which is taken from git's history.

That release has only free energy, so both sides use it.
"""

import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.row import Row, ratio_row
from benchmarks.usage import run_classic, usage_of

RELEASE = "77a3bb6"
ROOT = Path(__file__).parent.parent
SIX_CLIMATES = """
replicates: 20
scenarios:
  calm: {}
  stormy: {climate.amplitude: 1.8}
  fast: {climate.period: 25}
  slow: {climate.period: 400}
  cold: {climate.mean: -0.4}
  hot: {climate.mean: 0.4}
"""
MANY_RUNS = ("--replicates=6000", "--set=record.tables=[]")


def many_runs(tree: Path, workers: int = 2) -> float:
    return run_classic(*MANY_RUNS, f"--workers={workers}", folder=tree).seconds


def first_run(tree: Path) -> float:
    return run_classic(folder=tree, cold=True).seconds


def report(scratch: Path, tree: Path) -> float:
    folder = scratch / f"results-of-{tree.name}"
    if not folder.exists():
        rules = ["--set=energy=free"] if tree == ROOT else []
        usage_of("-m", "evosim", "run", str(scratch / "six.yaml"), f"--out={folder}", *rules, folder=tree)
    return usage_of("-m", "evosim", "report", str(folder), folder=tree).seconds


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        scratch, release = Path(name), Path(name, "release")
        subprocess.run(["git", "archive", f"--output={release}.tar", RELEASE], cwd=ROOT, check=True)
        shutil.unpack_archive(f"{release}.tar", release, filter="data")
        (scratch / "six.yaml").write_text(SIX_CLIMATES)
        for tree in (ROOT, release):
            run_classic(folder=tree)

        def row(what: str, work: Callable[[Path], float], most: float, aim: float) -> Row:
            ours, theirs = partial(work, ROOT), partial(work, release)
            return ratio_row(f"{what}, over the first release's", ours, theirs, most=most, aim=aim, unit="s")

        yield row("The report on 6 scenarios × 20 runs", partial(report, scratch), 0.6, 0.3)
        old, new = (
            {path.name for path in scratch.glob(f"results-of-{tree.name}/figures/*.png")}
            for tree in (release, ROOT)
        )
        found = f"{len(old & new)} of {len(old)}, and {len(new - old)} more"
        yield Row("Figures of that report that are still there", found, "all", bool(old) and old <= new)
        yield row("6,000 `classic` runs on 2 cores without tables", many_runs, 0.5, 0.3)
        one, two = partial(many_runs, ROOT, 1), partial(many_runs, ROOT)
        yield ratio_row("One worker's time over two's, on those runs", one, two, least=1.7, aim=1.9, unit="s")
        yield row("A first `run classic --no-report`, with compiling", first_run, 0.7, 0.4)
