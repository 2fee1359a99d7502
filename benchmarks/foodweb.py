"""The food web. A population-step is one living population taken through one numerical step."""

import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import sem

import evosim
from benchmarks import foodweb_numpy
from benchmarks.row import Row, ratio_row, two_thread_rows
from benchmarks.usage import usage_of
from evosim.config.resolve import read_settings
from evosim.foodweb.engine import FoodWebRun
from evosim.foodweb.settings import FoodWebSettings
from evosim.model_base import Request

LARGE_POOL = {"species": {"pool": 100_000}, "rounds": 20, "spin_up": 20}
LANDSCAPE = {"landscape": {"rows": 30, "columns": 30}, "dispersal": {"rate": 0.1}, "rounds": 10, "spin_up": 0}
#: In large patches nearly all the founders are still there after a round.
TEN_MILLION = {"landscape": {"rows": 72, "columns": 72}, "area": 10_000, "rounds": 1, "spin_up": 0}
#: A 1 kg herbivore and its hunter, in 10 km².
PREY, HUNTERS, AREA, SATURATION, YEARS = 700, 26, 10, 200, 100


def timed(work: Callable[[], Any], clock: Callable[[], float] = time.process_time) -> tuple[float, Any]:
    start, result = clock(), work()
    return clock() - start, result


def played(config: Mapping[str, Any], replicate: int = 0, threads: int = 1) -> FoodWebRun:
    run = FoodWebRun(read_settings(FoodWebSettings, config), Request(0, replicate, threads=threads))
    run.play_to(run.settings.rounds)
    run.outcome()
    return run


def step_ns(config: Mapping[str, Any], runs: int = 1) -> float:
    seconds, steps = timed(lambda: sum(played(config, n).population_steps for n in range(runs)))
    return 1e9 * seconds / steps


def against_numpy(replicates: int = 11) -> Iterator[Row]:
    times, means = [], []
    for replicate in range(replicates):
        ours, run = timed(lambda n=replicate: evosim.simulate({"model": "foodweb"}, replicate=n))
        # The climate repeats every 100 years, so its first 200 are the spin-up's too.
        temperatures = run.rounds["temperature"].to_numpy()[[*range(1, 201), *range(1, 301)]]
        theirs, rounds = timed(partial(foodweb_numpy.play, run.species, temperatures, replicate))
        times.append((theirs / ours, ours, theirs))
        means.append([run.rounds[rounds.columns][1:].mean(), rounds[200:].mean()])
    gain, ours, theirs = statistics.median_low(times)
    result = f"{gain:.1f}× ({ours:.3f} s against {theirs:.2f} s)"
    yield Row("A default run, against plain NumPy", result, "at least 10×, aim 25×", gain >= 10)
    gaps = np.subtract(*np.swapaxes(means, 0, 1))
    z = max(abs(gaps.mean(axis=0)) / sem(gaps))
    yield Row("The furthest apart of their 4 means", f"{z:.1f} standard errors", "at most 4", bool(z <= 4))


def larger_pool() -> Iterator[Row]:
    what = "Time per population-step in a pool of 100,000, over that at the defaults"
    yield ratio_row(what, lambda: step_ns(LARGE_POOL), lambda: step_ns({}, 5), most=1.5, aim=1.1)


def two_threads() -> Iterator[Row]:
    played(LANDSCAPE | {"rounds": 1})
    return two_thread_rows("on 30 × 30 patches", lambda threads: played(LANDSCAPE, threads=threads), 1.6, 9)


def memory() -> Iterator[Row]:
    config = TEN_MILLION | {"model": "foodweb"}
    used = usage_of(
        "-c", f"import evosim; print(evosim.simulate({config}).patches.query('round == 1').species.sum())"
    )
    living, size = int(used.output), used.peak_bytes / 1e9
    what = f"Peak memory of a process with {living:,} living populations"
    yield Row(what, f"{size:.2f} GB", "at most 1.5 GB for 10⁷, aim 0.7 GB", size <= 1.5 and living >= 10**7)


def compilation(repeats: int = 3) -> Iterator[Row]:
    def seconds(model: str) -> float:
        code = (
            f"import time, evosim.models as m; model = m.get_model('{model}'); start = time.process_time(); "
        )
        code += "model.prepare(lambda _: None); print(time.process_time() - start)"
        with tempfile.TemporaryDirectory() as empty:
            return float(usage_of("-c", code, NUMBA_CACHE_DIR=empty).output)

    pairs = [(seconds("foodweb"), seconds("ecosystem")) for _ in range(repeats)]
    ratio, ours, theirs = statistics.median_low((ours / theirs, ours, theirs) for ours, theirs in pairs)
    result = f"{ratio:.2f} ({ours:.1f} s over {theirs:.1f} s)"
    yield Row("First compilation, over the ecosystem's", result, "at most 0.6, aim 0.3", ratio <= 0.6)


def exact_solver() -> Any:
    """GillesPy2's compiled direct method. Plants are so plentiful that they need no equation."""
    import gillespy2

    # It looks for its build tool on the PATH.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    model, tempo, need = gillespy2.Model("pair"), 10 ** (-0.25 / 4), 10 ** (0.25 * 3 / 4)
    model.add_species([gillespy2.Species("prey", PREY), gillespy2.Species("hunters", HUNTERS)])
    offered = f"({np.exp(-((0.25 + np.log10(0.5)) ** 2) / 0.5) / AREA} * prey)"
    fed = f"{offered} / ({SATURATION} + {offered})"
    reactions = {
        "prey_born": ({}, {"prey": 1}, "2.0 * prey"),
        "prey_dies": (
            {"prey": 1},
            {},
            f"0.5 * prey * (1 + {0.01 / AREA} * prey) + {50 * need} * hunters * {fed}",
        ),
        "hunter_born": ({}, {"hunters": 1}, f"{2 * tempo} * hunters * {fed}"),
        "hunter_dies": (
            {"hunters": 1},
            {},
            f"{0.5 * tempo} * hunters * (1 + {0.01 * need / AREA} * hunters)",
        ),
    }
    for name, (used, made, rate) in reactions.items():
        model.add_reaction(gillespy2.Reaction(name, used, made, propensity_function=rate))
    model.timespan(np.arange(YEARS + 1.0))
    return gillespy2.SSACSolver(model=model)


def against_gillespy2(runs: int = 400) -> Iterator[Row]:
    if not (find_spec("gillespy2") and shutil.which("g++")):
        yield Row("One small web, against GillesPy2", "skipped: it needs gillespy2 and g++")
        return
    pair = [
        {"name": "prey", "diet": "herbivore", "mass": 1, "population": PREY},
        {"name": "hunters", "diet": "carnivore", "mass": 10**0.25, "population": HUNTERS},
    ]
    config = {"model": "foodweb", "introductions": pair, "area": AREA, "rounds": YEARS, "spin_up": 0}
    config |= {"climate.sd": 0, "species.pool": 0, "species.noise": 0, "plants.capacity": 1e15}
    # Patches without dispersal are separate runs.
    config |= {"predation.half_saturation": SATURATION, "landscape": {"rows": runs // 20, "columns": 20}}
    solver, with_children = exact_solver(), lambda: sum(os.times()[:4])
    theirs, paths = timed(lambda: solver.run(number_of_trajectories=runs, seed=1), with_children)
    ours, run = timed(lambda: evosim.simulate(config, threads=1))
    result = f"{theirs / ours:.0f}× ({1e3 * ours / runs:.2f} ms against {1e3 * theirs / runs:.1f} ms a run)"
    yield Row(f"About {PREY} prey and {HUNTERS} hunters for {YEARS} years, against GillesPy2", result)
    exact = [sum(path[name][1:].mean() for path in paths) for name in ("prey", "hunters")]
    gap = abs(run.rounds[["herbivore_population", "carnivore_population"]][1:].mean() / exact - 1).max()
    yield Row("The further apart of their 2 means", f"{gap:.1%}", "at most 2%", bool(gap <= 0.02))


def measure() -> Iterator[Row]:
    len(evosim.simulate({"model": "foodweb"}).rounds)
    for rows in (against_numpy, larger_pool, two_threads, memory, compilation, against_gillespy2):
        yield from rows()
