"""The kernel in other processes: with its indices checked, uncompiled, and beside the ecosystem's."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import evosim
from evosim.foodweb.kernel.state import BATCH, SPECIES_AT_ONCE

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")

WEB = {"model": "foodweb", "rounds": 2, "spin_up": 1, "evolution.variance": 1, "predation.intraguild": 0.5}
MAP = {
    "landscape": {"habitat": [[1, 0, 1, 1], [1, 1, 1, 1], [1, 1, 1, 1]], "edges": "open"},
    "dispersal.rate": 2,
}


def populations(pools):
    """With every population large, every one small, and on a map."""
    cases = [{"area": 1e7}, {"area": 0.001, "species.immigration_cap": 1e6}]
    configs = [WEB | case | {"species.pool": pool} for pool in pools for case in cases]
    configs += [WEB | MAP | {"species.pool": pool} for pool in pools]
    return [evosim.simulate(config, threads=2).rounds["population"].tolist() for config in configs]


def output_of(code, **variables):
    command = [sys.executable, "-W", "error::RuntimeWarning", "-c", code]
    root = Path(__file__).parents[2]
    return subprocess.check_output(command, cwd=root, env=os.environ | variables, text=True).strip()


@pytest.mark.parametrize(
    ("switch", "pools"),
    [
        ("NUMBA_BOUNDSCHECK", [0, 1, 17, SPECIES_AT_ONCE, SPECIES_AT_ONCE + 1, BATCH, BATCH + 1, 2 * BATCH]),
        ("NUMBA_DISABLE_JIT", [5]),
    ],
)
def test_another_build_gives_the_same_numbers(switch, pools):
    code = f"from tests.foodweb.test_builds import populations; print(populations({pools}))"
    # Unoptimised code checks the same bounds, and compiles sooner.
    assert output_of(code, NUMBA_OPT="0", **{switch: "1"}) == str(populations(pools))


@pytest.mark.parametrize("model", ["ecosystem", "foodweb"])
def test_a_run_loads_only_the_compiled_code_that_it_needs(model):
    code = f"""
import evosim
from evosim.ecosystem.kernel.rounds import play_rounds as ecosystem
from evosim.foodweb.kernel.dispersal import disperse
from evosim.foodweb.kernel.rounds import play_rounds as foodweb
evosim.simulate({{"model": "{model}", "rounds": 1}})
print(*(name for name in ("ecosystem", "foodweb", "disperse") if globals()[name].signatures))
"""
    assert output_of(code) == model
