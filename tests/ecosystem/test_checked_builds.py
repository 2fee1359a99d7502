"""The kernel stays inside its arrays, and means the same uncompiled. Each switch needs its own process."""

import os
import subprocess
import sys
from pathlib import Path
from random import Random

import numba
import pytest

from evosim.ecosystem.engine import landscape
from tests.ecosystem.random_settings import add_introductions, extended_model, landscape_model
from tests.ecosystem.runs import assert_equals_twin


def check_small_runs(rings):
    for seed, species in enumerate(rings):
        assert_equals_twin(extended_model(Random(seed), species, rounds=4), seed)
    crowded = extended_model(rng := Random(0), 3, rounds=2)
    crowded["species"]["max_population"] = 100
    crowded["watering_hole"]["size"] = 200
    add_introductions(rng, crowded, entries=5)
    assert_equals_twin(crowded)


def check_landscapes(count):
    landscape.THREAD_WORK = 1
    for seed in range(count):
        assert_equals_twin(landscape_model(Random(seed), 3 * seed, rounds=5), seed, threads=1 + seed % 3)


def with_bounds_checks():
    assert numba.config.BOUNDSCHECK
    check_small_runs([*range(13), *range(13), 31, 64, 255, 256, 257, 600])
    check_landscapes(20)
    # A full ring in which everyone queues twice, of each diet.
    for share in (0, 1):
        species = {"initial": 512, "arrivals": 0, "traits": 19, "carnivore_share": share}
        assert_equals_twin(
            {"rounds": 3, "species": species, "predation": {"size_pass": 1, "defence_pass": 1}}
        )


def uncompiled():
    assert numba.config.DISABLE_JIT
    check_small_runs([*range(13), 40, 70])
    check_landscapes(8)
    # As Python, a sum of two truth values is their "or", and a sum with a byte is a byte. The first shows
    # where a long stretch grazes at once, and the second where a canopy of over 127 runs out.
    assert_equals_twin({"rounds": 8, "scale": 0.01, "energy": "free", "climate": {"mean": 0.125}}, 0, 1)
    crowd = {"initial": 200, "arrivals": 0, "traits": 19, "carnivore_share": 0}
    hole = {"size": 140, "canopy": 1, "pasture": 0, "draws": 1000}
    greedy = {"climate": {"amplitude": 0}, "traits": {"long_neck": {"bite": 3}}}
    assert_equals_twin({"rounds": 1, "species": crowd, "watering_hole": hole, **greedy})


@pytest.mark.parametrize(
    ("switch", "check"),
    [
        ("NUMBA_BOUNDSCHECK", "with_bounds_checks"),
        ("NUMBA_DISABLE_JIT", "uncompiled"),
    ],
)
def test_small_runs_equal_the_twin(switch, check):
    code = f"from tests.ecosystem.test_checked_builds import {check}; {check}()"
    process = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", code],
        cwd=Path(__file__).parents[2],
        # Unoptimised code checks the same bounds, and compiles sooner.
        env=os.environ | {switch: "1", "NUMBA_OPT": "0"},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stderr
