"""Landscapes: the twin, the threads, and what must hold."""

import os
import signal
import threading
from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, note

import evosim
from evosim.ecosystem.engine import landscape
from evosim.ecosystem.model import Ecosystem
from evosim.experiment import job
from evosim.model_base import RunError
from tests.ecosystem.designed import designed, herbivore
from tests.ecosystem.random_settings import extended_model, landscape_model
from tests.ecosystem.runs import assert_equals_twin
from tests.ecosystem.test_stepping import SMALL, assert_same
from tests.ecosystem.test_twin import SEEDS, examples

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")
SLOPE = SMALL | {
    "energy": "conserved",
    "scale": 0.02,
    "landscape": {"rows": 5, "columns": 3, "gradient": 0.3},
    "dispersal.chance": 0.3,
}


@pytest.fixture(autouse=True, scope="module")
def _threads_for_any_size():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(landscape, "THREAD_WORK", 1)
        yield


@examples(150)
@given(seed=SEEDS)
def test_the_kernel_equals_the_twin(seed):
    rng = Random(seed)
    note(config := landscape_model(rng, rng.choice([0, 1, 4, 12, 30]), rng.randint(1, 9)))
    assert_equals_twin(config, seed, replicate=seed % 3, threads=rng.randint(1, 3))


@pytest.mark.parametrize("edges", ["closed", "wrapped", "open"])
def test_a_species_that_fills_the_map_equals_the_twin(edges):
    founder = herbivore(1, 6, "fertile", "horns") | {"round": 0, "patch": [1, 5]}
    config = designed([founder], rounds=25, dispersal={"chance": 1, "steps": 2})
    twin = assert_equals_twin(config | {"landscape": {"rows": 9, "columns": 13, "edges": edges}}, threads=2)
    assert twin.rounds[-1].population > 200


@examples(25)
@given(seed=SEEDS)
def test_threads_change_nothing_and_the_ledgers_hold(seed):
    config = landscape_model(Random(seed), 300, 25) | {"energy": "conserved", "record.every": 1}
    config["record"].pop("every", None)
    run, *others = (evosim.simulate(config, seed=seed, threads=threads) for threads in (1, 2, 3))
    for other in others:
        assert_same(run, other)
    rounds, steps = run.rounds[1:], run.rounds.diff()[1:]
    assert steps["species"].equals(rounds.eval("arrivals - extinctions").astype(float))
    deaths = rounds.filter(like="deaths_").sum(axis=1)
    assert steps["population"].equals(
        (rounds["arrived_population"] + rounds["births"] - deaths).astype(float)
    )
    assert (
        run.energy["stock"]
        .diff()[1:]
        .equals(run.energy[1:].eval("arrived + plants - spent - lost").astype(float))
    )
    if all(entry.get("patch") or not entry["round"] for entry in config.get("introductions", [])):
        assert steps["colonies"].equals(
            rounds.eval("arrivals + colonisations - local_extinctions").astype(float)
        )
    for table, colonies in ((run.patches, "species"), (run.ranges, "patches")):
        totals = table.groupby("round")[[colonies, "population"]].sum()
        assert np.array_equal(totals, run.rounds.loc[totals.index, ["colonies", "population"]])


@examples(40)
@given(seed=SEEDS)
def test_one_patch_equals_no_landscape(seed):
    rng = Random(seed)
    config = extended_model(rng, rng.choice([3, 40, 400]), rng.randint(1, 30))
    patch = rng.choice([{"rows": 1, "gradient": 0.5}, {"habitat": [[0, None, 0], [0, 0, 1]]}]) | {
        "synchrony": 0
    }
    plain, lone = (
        evosim.simulate(config, seed=seed),
        evosim.simulate(config | {"landscape": patch}, seed=seed),
    )
    pd.testing.assert_series_equal(lone.summary[plain.summary.index], plain.summary, check_exact=True)
    for name in plain.tables:
        shared = lone.table(name)[plain.table(name).columns]
        pd.testing.assert_frame_equal(shared, plain.table(name), check_exact=True, obj=name)


def test_row_0_is_the_top_and_the_cold_end_and_column_0_the_left():
    config = SLOPE | {
        "climate.amplitude": 0,
        "landscape": {"climate": [[0, 0.1, None], [0, 0, 0.2]], "gradient": 0.3},
    }
    config["climate"] = {}
    first = evosim.simulate(config).patches.query("round == 0").set_index(["row", "column"])["climate"]
    assert first.to_dict() == pytest.approx(
        {(0, 0): -0.3, (0, 1): -0.2, (1, 0): 0.3, (1, 1): 0.3, (1, 2): 0.5}
    )


def test_a_larger_loss_includes_a_smaller_one_and_a_patch_comes_back_empty():
    world = evosim.start(SLOPE).advance(5)

    def homes(one):
        return set(one.community[["row", "column"]].itertuples(index=False))

    some, most = (world.branch().set({"landscape.loss": loss}).advance(1) for loss in (0.1, 0.7))
    assert (len(homes(some)), len(homes(most)), homes(most) < homes(some)) == (13, 4, True)
    held = homes(most)
    assert (
        homes(most.set({"landscape.loss": 0, "species.arrivals": 0, "dispersal.chance": 0}).advance(1))
        == held
    )


def test_a_world_lists_colonies_and_takes_an_introduction_at_one_patch():
    world = evosim.start(SLOPE | {"dispersal.chance": 0}).advance(3)
    world.introduce("yak", "herbivore", 6, ["heavy_fur", "long_neck"], population=6, patch=(3, 0)).advance(1)
    assert world.community.iloc[-1][["row", "column", "traits"]].tolist() == [3, 0, "heavy_fur+long_neck"]
    run = world.so_far()
    assert len(world.community) == run.rounds["colonies"].iloc[-1]
    assert run.follow(world.community["id"].iloc[-1])["population"].tolist() == [
        run.introduced["population"].iloc[-1]
    ]


def test_ctrl_c_leaves_a_world_between_two_rounds():
    config = SLOPE | {"rounds": 10**5, "record.species": False}
    world = evosim.start(config, threads=2)
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        world.advance(10**5)
    assert world.advance(3).community.equals(evosim.start(config).advance(world.round).community)


@pytest.mark.parametrize(
    ("workers", "runs", "threads"), [(None, 1, 8), (None, 3, 2), (None, 9, 1), (4, 2, 2), (99, 2, 4)]
)
def test_an_experiment_shares_out_spare_cores(workers, runs, threads, monkeypatch):
    simulate, given = Ecosystem.simulate, set()
    monkeypatch.setattr(job, "usable_cpus", lambda: 8)
    monkeypatch.setattr(Ecosystem, "simulate", lambda *a: given.add(a[2].threads) or simulate(*a))
    evosim.run_experiment(SLOPE | {"rounds": 2}, out=False, workers=workers, replicates=runs)
    assert given == {threads}


def test_scenarios_with_and_without_a_landscape_share_a_folder(workspace):
    spatial = {key: SLOPE[key] for key in ("landscape", "dispersal.chance")}
    config = SMALL | {
        "replicates": 2,
        "scenarios": {"hole": {}, "land": spatial},
        "record.tables": ["all", "ranges"],
    }
    results = evosim.run_experiment(config, out="out")
    hole = results.table("rounds", scenarios="hole")
    assert (hole["dispersers"] == 0).all() and hole["alpha_diversity"].isna().all()
    for name in ("patches", "ranges", "occupancy"):
        assert results.table(name, runs=3).iloc[:, 3:].equals(results.replay(3, threads=3).table(name))


def test_a_round_that_is_refused_for_its_size_leaves_the_local_noise_alone():
    config = {"rounds": 6, "species": {"initial": 50, "arrivals": 5}, "record.species": False}
    config |= {
        "climate.noise": {"sd": 0.3, "autocorrelation": 0.9},
        "landscape": {"rows": 30, "synchrony": 0},
    }
    world = evosim.start(config).advance(3).set({"species.arrivals": 10**6})
    with pytest.raises(RunError, match="colonies"):
        world.advance(1)
    assert_same(world.set({"species.arrivals": 5}).finish(), evosim.simulate(world.config))
