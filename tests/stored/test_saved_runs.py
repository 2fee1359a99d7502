"""A saved run of each format version. Every later release must resume them, so none is made again."""

from pathlib import Path

import pytest

import evosim
from evosim.api.saved_runs import FORMAT_VERSION
from tests.ecosystem.test_stepping import assert_same

#: The round, the living species and their population, and at the end the sum of the counts in `rounds`.
SAVED = {1: (12, 37, 80, 6679), 2: (12, 21, 57, 6371), 3: (12, 45, 94, 14080), 4: (12, 49, 102, 12394)}
SAVED[5] = (12, 28, 55, 26252)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_it_resumes_to_the_unbroken_run(version):
    world = evosim.resume(Path(__file__).with_name(f"run-{version}.evosim"))
    found = world.round, len(world.community), world.community["population"].sum()
    run = world.finish()
    assert (*found, run.rounds.select_dtypes("integer").sum().sum()) == SAVED[version]
    assert_same(run, evosim.simulate(world.config, replicate=world.replicate))


def test_a_food_web_resumes_to_the_unbroken_run():
    world = evosim.resume(Path(__file__).with_name("foodweb-1.evosim"))
    found = world.round, len(world.community), world.community["population"].sum()
    run = world.finish()
    assert (*found, run.summary["final_population"]) == (6, 98, 883_122, 1_396_824)
    assert_same(run, evosim.simulate(world.config, replicate=world.replicate))
