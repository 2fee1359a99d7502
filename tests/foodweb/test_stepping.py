"""A run is the same however it is cut or shared among threads, and scenarios agree until they differ."""

import pickle

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evosim
from evosim.foodweb import engine
from tests.ecosystem.test_stepping import assert_same

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")

ROUNDS = 9
HARE = {"name": "hare", "diet": "herbivore", "mass": 2}
BASE = {
    "model": "foodweb",
    "rounds": ROUNDS,
    "area": 5,
    "species": {"pool": 70, "immigration": 0.3},
    "climate": {"period": 7, "terms": 3},
    "introductions": [HARE],
    "record": {"tables": ["all", "abundances", "colonies"]},
    "measures": {"hares": {"table": "introduced", "where": {"name": "hare"}, "column": "population"}},
}
LAND = {"landscape": {"rows": 2, "columns": 3, "gradient": 2}, "dispersal.rate": 0.7}
FEATURES = [
    {"rounds_per_year": 4},
    {"climate.noise": {"sd": 1, "autocorrelation": 0.6}, "climate.shocks.chance": 0.3},
    {"plants.noise": 0.3, "plants.per_degree": 0.1, "plants.series.values": [1, 0.6] * 5},
    {"evolution.variance": 0.5, "climate.trend": 0.3},
    {"record.every": 2, "record.surveys": 2},
    {"changes": [{"round": 4, "over": 4, "set": {"species.birth": 3, "climate.mean": 1}}]},
]
EDITS = [
    lambda world: world.set({"temperature": 17, "climate.sd": 2}, over=3),
    lambda world: world.set({"climate.mean": -1, "climate.noise.sd": 0.5}),
    lambda world: world.set({"plants": {"capacity": 1e5, "regrowth": 2, "per_degree": -0.1, "noise": 0.2}}),
    lambda world: world.set(
        {"species": {"breadth": 2, "birth": 2.5, "death": 0.6, "crowding": 0.02}}, over=2
    ),
    lambda world: world.set({"species": {"noise": 0.5, "immigration": 2, "immigration_cap": 1}}),
    lambda world: world.set({"grazing.intake": 30, "predation": {"prey_ratio": 2, "intraguild": 0.5}}),
    lambda world: world.set({"evolution.variance": 1, "dispersal.rate": 2}),
    lambda world: world.set({"landscape.loss": 0.5} if world.settings.landscape else {"species.death": 1}),
    lambda world: world.remove(diet="herbivore", mass={"to": 0.1}, share=0.5),
    lambda world: world.remove(name="hare"),
    lambda world: world.introduce("mite", "herbivore", mass=1e-3, immigration=3, dispersal=3),
]


@st.composite
def configs(draw):
    overrides = {"spin_up": draw(st.sampled_from([0, 3]))}
    for feature in draw(st.lists(st.sampled_from(FEATURES), max_size=4)):
        overrides |= feature
    land = LAND | {"landscape.synchrony": draw(st.sampled_from([1, 0.3]))}
    return overrides | (land if draw(st.booleans()) else {})


@pytest.fixture(autouse=True, scope="module")
def threads_for_any_work():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(engine, "THREAD_WORK", 1)
        yield


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return tmp_path_factory.mktemp("saved") / "run.evosim"


@settings(max_examples=15)
@given(configs(), st.data())
def test_a_run_that_is_cut_edited_and_copied_is_the_unbroken_run_of_its_config(file, overrides, data):
    threads = data.draw(st.integers(1, 4))
    copies = [
        lambda world: world.branch(),
        lambda world: pickle.loads(pickle.dumps(world)),
        lambda world: evosim.resume(world.save(file), threads=threads),
        lambda world: world.so_far() and world,
    ]
    world = evosim.start(BASE, overrides, seed=3, threads=threads)
    for now in sorted(data.draw(st.lists(st.integers(0, ROUNDS - 1), min_size=1, max_size=4))):
        world = data.draw(st.sampled_from(EDITS))(world.advance(now - world.round))
        world = data.draw(st.sampled_from(copies))(world)
    assert_same(world.finish(), evosim.simulate(world.config, threads=1))


@pytest.mark.parametrize("edit", EDITS)
@settings(max_examples=1)
@given(overrides=configs())
def test_scenarios_are_identical_until_they_differ(edit, overrides):
    control = evosim.start(BASE, overrides).advance(4)
    runs = control.branch().finish(), evosim.simulate(edit(control).config)
    for name in ("rounds", "colonies", *({"patches"} & {*runs[0].tables})):
        before, after = ([run.table(name).query(f"round {side} 4") for run in runs] for side in ("<=", ">"))
        pd.testing.assert_frame_equal(*before, check_exact=True)
        assert not after[0].equals(after[1])


def test_a_run_so_far_is_the_shorter_run():
    overrides = LAND | FEATURES[1] | {"spin_up": 2}
    so_far = evosim.start(BASE, overrides).advance(5).so_far()
    assert_same(so_far, evosim.simulate(BASE, overrides | {"rounds": 5}))


def test_the_community_and_the_followed_species_are_those_of_the_tables():
    world = evosim.start(BASE, LAND | {"spin_up": 2}).advance(ROUNDS)
    run, keys = world.so_far(), ["id", "row", "column"]
    colonies = run.colonies.query("round == @ROUNDS").sort_values(keys, ignore_index=True)
    shared = [*keys, "population", "optimum"]
    pd.testing.assert_frame_equal(world.community[shared], colonies[shared])
    followed = run.follow(range(71)).query("population > 0").reset_index(drop=True)
    pd.testing.assert_frame_equal(followed, run.abundances[list(followed)])


def test_any_number_of_threads_blames_the_first_patch_that_needs_too_many_steps():
    mite = {"diet": "herbivore", "mass": 1e-6, "population": 10**6}
    own = [mite | {"name": f"mite {row}", "patch": [row, 0]} for row in (7, 2, 4)]
    config = {"model": "foodweb", "species.pool": 0, "landscape.rows": 9, "introductions": own, "spin_up": 0}
    config |= {"species.birth": 10**4, "species.death": 10**4, "plants.capacity": 1e15}
    for threads in (1, 2, 5):
        with pytest.raises(evosim.RunError, match="rate of mite 2"):
            evosim.simulate(config, threads=threads)
