"""evosim against the same model in Mesa 3: throughput on one core, and whether their statistics agree.

Mesa plays one period of each of a few climates, since a whole run would take it minutes. Its draws are its
own, so it is compared with the spread of many evosim runs under those same climates.
"""

import time
from collections.abc import Iterator

import mesa
import numpy as np
import pandas as pd

import evosim
from benchmarks.kernel import FREE, time_runs
from benchmarks.mesa_model import FLOWS, Ecosystem
from benchmarks.row import Row
from evosim.ecosystem import TRAITS

CLIMATES, MESA_ROUNDS, OUR_RUNS, OUR_TIMED_RUNS = 5, 100, 40, 3
LEAST_RATIO, LARGEST_Z = 900, 4
STATISTICS = ["species", "population", "carnivore_population", "mean_body_size", "food_left", *FLOWS]


def our_run(climate: int, replicate: int, rounds: int) -> evosim.Run:
    """With the tables that an experiment keeps."""
    return evosim.simulate(
        FREE | {"rounds": rounds, "climate.seed": climate, "record.species": False},
        replicate=replicate,
    )


def our_means(run: evosim.Run) -> pd.Series:
    by_trait = run.traits.query("round > 0").groupby("trait")["population"].mean()
    return pd.concat([run.rounds[STATISTICS][1:].mean(), by_trait.add_suffix("_population")])


def time_mesa(climate: list[float], seed: int) -> tuple[float, pd.DataFrame]:
    """CPU seconds and a row for each round."""
    start = time.process_time()
    model = Ecosystem(climate, seed)
    model.run_model()
    seconds = time.process_time() - start
    rounds = model.datacollector.get_model_vars_dataframe()
    return seconds, rounds.join(pd.DataFrame(rounds.pop("census").tolist()).fillna(0))


def measure() -> Iterator[Row]:
    names = [*STATISTICS, *(f"{trait.name}_population" for trait in TRAITS)]
    our_work, mesa_work, ours, theirs = [], [], [], []
    for climate in range(CLIMATES):
        runs = [our_run(climate, replicate, MESA_ROUNDS) for replicate in range(OUR_RUNS)]
        ours.append([our_means(run)[names] for run in runs])
        seconds, rounds = time_mesa(runs[0].rounds["climate"].tolist(), seed=climate)
        theirs.append(rounds[names].mean())
        mesa_work.append((seconds, rounds["seated"].sum()))
        work = time_runs(FREE | {"climate.seed": climate}, OUR_TIMED_RUNS)
        our_work.append((work.seconds, work.species_rounds))

    our_time, mesa_time = (np.divide(*np.sum(work, axis=0)) for work in (our_work, mesa_work))
    ratio = mesa_time / our_time
    yield Row(
        f"Mesa {mesa.__version__} under free energy: CPU time per species-round", f"{mesa_time * 1e6:.1f} µs"
    )
    yield Row(
        "Throughput of simulate over Mesa 3, one core",
        f"{ratio:,.0f}× ({our_time * 1e9:.1f} ns per species-round)",
        f"at least {LEAST_RATIO}×, aim 1500×",
        bool(ratio >= LEAST_RATIO),
    )

    expected = np.mean(ours, axis=1).sum(axis=0)
    gaps = np.sum(theirs, axis=0) - expected
    z = abs(gaps) / np.sqrt(np.var(ours, axis=1, ddof=1).sum(axis=0) * (1 + 1 / OUR_RUNS))
    worst = z.argmax()
    yield Row(
        f"Mesa 3 against evosim: the furthest apart of {len(names)} means",
        f"{z[worst]:.1f} standard errors ({names[worst]}, {gaps[worst] / expected[worst]:+.1%})",
        f"at most {LARGEST_Z}",
        bool(z[worst] <= LARGEST_Z),
    )
