"""The ecosystem on landscapes. A colony-round is one colony seated for one round."""

import tempfile
import time
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import evosim
from benchmarks.kernel import species_ns
from benchmarks.row import Row, ratio_row, two_thread_rows
from benchmarks.usage import usage_of
from evosim.experiment.definition import define
from evosim.experiment.plan import Plan

#: Patches of about 330 colonies.
BASE = {
    "scale": 0.07,
    "climate": {"sd": 0.1, "period": 30, "terms": 15},
    "dispersal.chance": 0.05,
    "record.species": False,
}
TEN_THOUSAND = BASE | {"landscape": {"rows": 6, "columns": 5}}
MILLION = BASE | {"landscape": {"rows": 64, "columns": 56}, "rounds": 150}
TINY = BASE | {"scale": 0.004, "rounds": 30}


def colony_ns(config: Mapping[str, Any], threads: int = 1) -> float:
    start = time.process_time()
    rounds = evosim.simulate(config, threads=threads).rounds
    return 1e9 * (time.process_time() - start) / rounds[["colonies", "local_extinctions"]][1:].sum(axis=None)


def peak(config: Mapping[str, Any]) -> tuple[int, int]:
    """The process's bytes, and the most colonies seated."""
    run = f"import evosim; print(evosim.simulate({config}).rounds.eval('colonies + local_extinctions').max())"
    used = usage_of("-c", run)
    return used.peak_bytes, int(used.output)


def raster_rows() -> Iterator[Row]:
    """The CPU time to check a config whose raster has a value in every cell, from the file on."""
    for side, verdict in ((1000, "read"), (2000, "refused")):
        header = f"ncols {side}\nnrows {side}\nxllcorner 0\nyllcorner 0\ncellsize 1"
        with tempfile.TemporaryDirectory() as folder:
            values = np.random.default_rng(0).uniform(0, 3000, (side, side))
            np.savetxt(path := Path(folder, "map.asc"), values, "%.2f", header=header, comments="")
            config = {"scale": 0.001, "rounds": 1, "landscape.climate": {"file": path, "scale": -0.0002}}
            start, outcome = time.process_time(), "read"
            try:
                Plan(define(config | {"record.tables": []}))
            except evosim.ConfigError:
                outcome = "refused"
            seconds = time.process_time() - start
        what = f"A raster of {side:,} × {side:,} is {outcome}"
        yield Row(what, f"{seconds:.1f} s", f"{verdict} within 2 s", outcome == verdict and seconds <= 2)


def measure() -> Iterator[Row]:
    colony_ns(TEN_THOUSAND | {"rounds": 100})
    small_map, large_map = partial(colony_ns, TEN_THOUSAND), partial(colony_ns, MILLION)
    what = "Time per colony-round on one thread, over a default species-round"
    yield ratio_row(what, small_map, partial(species_ns, {}), most=2, aim=1.4)
    what = "Time per colony-round at a million colonies, over that at 10,000"
    yield ratio_row(what, large_map, small_map, most=1.3, aim=1, turns=3)
    yield from two_thread_rows("at a million colonies", large_map, 1.7, 3)
    (small, few), (large, many) = peak(TEN_THOUSAND | {"rounds": 150}), peak(MILLION)
    each = (large - small) / (many - few)
    yield Row(f"Memory per colony, at {many:,}", f"{each:.0f} bytes", "at most 200, aim 120", each <= 200)
    fine, coarse = (TINY | {"landscape": {"rows": rows, "columns": 250}} for rows in (400, 40))
    what = "Time per colony-round on 100,000 small patches, over that on 10,000"
    yield ratio_row(what, lambda: colony_ns(fine), lambda: colony_ns(coarse), most=1.3)
    yield from raster_rows()
