"""`find` against an even grid, and `fit` against rejection sampling and pyABC, all on the ecosystem."""

import logging
import math
import statistics
import tempfile
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import evosim
from benchmarks.row import Row
from evosim.config.files import InputFile
from evosim.inference.fit import squeezed
from evosim.inference.observed import ObservedRounds
from evosim.inference.thresholds import crossing
from validation.questions import FIT, RANGES, counts

QUIET: dict[str, Any] = {"out": False, "quiet": True}
WARMED = FIT | {"scale": 0.05, "rounds": 100, "record.collapse_below": 5}
TRUTH = {"watering_hole.size": 14_000, "exposure.severity": 4}
REJECTION_KEPT = 50


def find_against_grid(seeds: int = 5) -> Row:
    """The grid has three times the runs, over 201 values, and is read by the same method."""
    ratios = []
    for seed in range(seeds):
        search = evosim.find(
            WARMED, vary={"climate.mean": (0, 2)}, where={"collapsed": 0.5}, seed=seed, **QUIET
        )
        (found,) = search.estimates.itertuples()
        runs = 3 * found.runs
        x = np.linspace(0, 2, 201)[np.arange(runs) * 201 // runs]
        rows = (
            evosim.simulate(WARMED, {"climate.mean": at}, seed + 100, n).summary for n, at in enumerate(x)
        )
        grid = crossing(x, np.array([row["collapse_round"] > 0 for row in rows], float), 0.5, True, False)
        ratios.append((grid.high - grid.low) / (found.high - found.low))
    ratio = statistics.median(ratios)
    return Row(
        "The interval from an even grid with 3 times the runs of `find`, over that of `find`",
        f"{ratio:.2f}",
        "at least 1",
        ratio >= 1,
    )


def _width(draws: pd.DataFrame, weights: Any = None) -> float:
    """The geometric mean of the 95% intervals, each as a share of its range."""
    ends = np.quantile(draws[list(RANGES)], [0.025, 0.975], axis=0, weights=weights, method="inverted_cdf")
    return math.sqrt(np.prod((ends[1] - ends[0]) / np.ptp(list(RANGES.values()), axis=1)))


def fits() -> Iterator[Row]:
    data, start = counts(TRUTH, 5), time.perf_counter()
    fit = evosim.fit(FIT, vary=RANGES, to=data, **QUIET)
    seconds, width, runs = (
        time.perf_counter() - start,
        _width(fit.posterior, fit.posterior["weight"]),
        len(fit.summary),
    )
    yield Row(
        f"A two-setting fit: {runs:,} runs, for intervals of {width:.1%} of the ranges",
        f"{seconds:.0f} s",
        "under 60 s",
        seconds < 60,
    )

    measured = ObservedRounds(InputFile("counts.csv", ""), data, curves=False)
    observed, rng = squeezed(pd.Series(dict(measured.statistics(data)))), np.random.default_rng(0)

    def statistics_of(settings: Any) -> np.ndarray:
        run = evosim.simulate(FIT | {"record.species": False}, dict(settings), seed=int(rng.integers(2**62)))
        return squeezed(pd.Series(dict(measured.statistics(run.rounds.loc[data["round"]]))))

    draws = pd.DataFrame({key: rng.uniform(*ends, 5 * runs) for key, ends in RANGES.items()})
    table = np.array([statistics_of(row) for row in draws.to_dict("records")])
    scale = np.median(np.abs(table - np.median(table, axis=0)), axis=0)
    nearest = np.argsort(np.linalg.norm((table - observed) / scale, axis=1))[:REJECTION_KEPT]
    ratio = _width(draws.iloc[nearest]) / width
    what = (
        f"The intervals from the nearest {REJECTION_KEPT} of 5 times as many prior draws, over those of `fit`"
    )
    yield Row(what, f"{ratio:.2f}", "at least 1", ratio >= 1)

    import pyabc

    logging.getLogger("ABC").setLevel(logging.ERROR)
    prior = pyabc.Distribution(
        **{key.replace(".", "/"): pyabc.RV("uniform", low, high - low) for key, (low, high) in RANGES.items()}
    )
    np.random.seed(0)  # noqa: NPY002 - pyABC draws from it
    smc = pyabc.ABCSMC(
        lambda drawn: {"s": statistics_of({key.replace("/", "."): value for key, value in drawn.items()})},
        prior,
        pyabc.AdaptivePNormDistance(scale_function=pyabc.distance.mad),
        population_size=200,
        sampler=pyabc.SingleCoreSampler(),
    )
    with tempfile.TemporaryDirectory() as folder:
        smc.new(f"sqlite:///{folder}/abc.db", {"s": observed})
        start = time.perf_counter()
        history = smc.run(max_total_nr_simulations=runs)
        seconds, (particles, weights) = time.perf_counter() - start, history.get_distribution()
        theirs = _width(particles.rename(columns=lambda key: key.replace("/", ".")), weights)
        yield Row(
            "pyABC's SMC on one core, with the same statistics and budget",
            f"{history.total_nr_simulations:,} runs, {seconds:.0f} s, intervals of {theirs:.1%}",
        )


def measure() -> Iterator[Row]:
    yield find_against_grid()
    yield from fits()
