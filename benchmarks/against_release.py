"""Whole commands against the same ones of the first release, which is taken from git's history.

The two take turns, and a ratio is the median of those of several turns.
"""

import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.row import Row
from benchmarks.usage import usage_of

RELEASE = "77a3bb6"
REPEATS = 5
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
#: The fastest of many, since the two differ by less than a busy machine's speed wanders.
_KERNEL = "from benchmarks.kernel import time_runs; print(min(time_runs({}).ns for _ in range(25)))"


def evosim_seconds(tree: Path, *arguments: str, **variables: str) -> float:
    return usage_of("-m", "evosim", *arguments, folder=tree, **variables).seconds


def run_classic(tree: Path, *options: str, cold: bool = False) -> float:
    with tempfile.TemporaryDirectory() as empty:
        cache = {"NUMBA_CACHE_DIR": f"{empty}/cache"} if cold else {}
        return evosim_seconds(tree, "run", "classic", "--no-report", f"--out={empty}/out", *options, **cache)


def many_runs(tree: Path, workers: int = 2) -> float:
    return run_classic(tree, "--replicates=10000", "--set=record.tables=[]", f"--workers={workers}")


def report(scratch: Path, tree: Path) -> float:
    folder = scratch / f"results-of-{tree.name}"
    if not folder.exists():
        # The first release has only free energy, and no setting for it.
        rules = ["--set=energy=free"] if tree == ROOT else []
        evosim_seconds(tree, "run", str(scratch / "six.yaml"), f"--out={folder}", *rules)
    return evosim_seconds(tree, "report", str(folder))


def turns(top: Callable[[], float], bottom: Callable[[], float], unit: str = "s") -> tuple[float, str]:
    pairs = [(top(), bottom()) for _ in range(REPEATS)]
    ratios = [above / below for above, below in pairs]
    above, below = pairs[ratios.index(ratio := statistics.median_low(ratios))]
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    return ratio, f"{ratio:.2f} ({above:.1f} {unit} over {below:.1f} {unit}; {spread})"


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as name:
        scratch, release = Path(name), Path(name, "release")
        subprocess.run(["git", "archive", f"--output={release}.tar", RELEASE], cwd=ROOT, check=True)
        shutil.unpack_archive(f"{release}.tar", release, filter="data")
        (scratch / "six.yaml").write_text(SIX_CLIMATES)
        for tree in (ROOT, release):
            run_classic(tree)

        def row(what: str, work: Callable[[Path], float], most: float, aim: str, unit: str = "s") -> Row:
            ratio, result = turns(partial(work, ROOT), partial(work, release), unit)
            return Row(f"{what}, over the first release's", result, f"at most {most:g}{aim}", ratio <= most)

        yield row("The report on 6 scenarios × 20 default runs", partial(report, scratch), 0.6, ", aim 0.3")
        old, new = (
            {path.name for path in scratch.glob(f"results-of-{tree.name}/figures/*.png")}
            for tree in (release, ROOT)
        )
        kept = f"{len(old & new)} of {len(old)}, and {len(new - old)} more"
        yield Row("Figures of that report that are still there", kept, "all", bool(old) and old <= new)
        yield row("10,000 `classic` runs on 2 cores without tables", many_runs, 0.5, ", aim 0.3")
        gain, result = turns(partial(many_runs, ROOT, 1), partial(many_runs, ROOT))
        yield Row("Two workers over one on those runs", result, "at least 1.7, aim 1.9", gain >= 1.7)
        yield row("A first `run classic --no-report`", partial(run_classic, cold=True), 0.75, ", aim 0.4")
        yield row(
            "Time per species-round at the defaults",
            lambda tree: float(usage_of("-c", _KERNEL, folder=tree).output),
            1,
            "",
            "ns",
        )
