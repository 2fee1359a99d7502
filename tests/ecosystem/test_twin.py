"""The kernel equals its plain-Python twin, draw for draw, in every table and the summary."""

from random import Random

import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from tests.ecosystem.designed import carnivore, designed, herbivore
from tests.ecosystem.random_settings import (
    EXTENSIONS,
    add_energy,
    add_introductions,
    base_model,
    extended_model,
)
from tests.ecosystem.runs import assert_equals_twin

SEEDS = st.integers(0, 2**63 - 1)


def examples(count):
    """A smaller seed is no simpler a case, so there is nothing to shrink."""
    return settings(max_examples=count, phases=[Phase.generate], report_multiple_bugs=False)


def check(config, seed):
    note(f"config = {config}")
    return assert_equals_twin(config, seed, replicate=seed % 5)


@pytest.mark.parametrize("species", range(13))
@examples(15)
@given(seed=SEEDS)
def test_small_rings(species, seed):
    rng = Random(f"{species} {seed}")
    check(base_model(rng, species, rounds=rng.randint(1, 12)), seed)


@examples(40)
@given(seed=SEEDS)
def test_rings_around_the_widths_of_vectors(seed):
    rng = Random(seed)
    check(base_model(rng, rng.choice([16, 32, 64, 128]) + rng.randint(-2, 2), rounds=6), seed)


@examples(12)
@given(seed=SEEDS)
def test_rings_of_hundreds(seed):
    rng = Random(seed)
    check(base_model(rng, rng.randint(250, 700), rounds=5), seed)


@pytest.mark.parametrize("extensions", [*([name] for name in EXTENSIONS), list(EXTENSIONS)], ids="+".join)
@examples(30)
@given(seed=SEEDS)
def test_extensions(extensions, seed):
    rng = Random(f"{extensions} {seed}")
    check(extended_model(rng, rng.choice([0, 1, 3, 8, 20, 70]), rng.randint(1, 10), extensions), seed)


@examples(80)
@given(seed=SEEDS)
def test_random_combinations_of_extensions(seed):
    rng = Random(seed)
    extensions = [name for name in EXTENSIONS if rng.random() < 0.6]
    check(extended_model(rng, rng.choice([0, 2, 5, 12, 40, 300]), rng.randint(1, 12), extensions), seed)


@pytest.mark.parametrize("conserved", [False, True])
@examples(25)
@given(seed=SEEDS)
def test_populations_of_a_hundred(conserved, seed):
    rng = Random(seed)
    config = base_model(rng, rng.randint(0, 12), rounds=3)
    if conserved:
        add_energy(rng, config)
    config["species"]["max_population"] = 100
    config["watering_hole"]["size"] = rng.choice([0, 300, 1000, 10**9])
    config["predation"] |= {"size_pass": rng.choice([0.2, 0.9, 1]), "defence_pass": rng.choice([0.1, 0.9, 1])}
    add_introductions(rng, config, entries=rng.randint(1, 12))
    check(config, seed)


@pytest.mark.parametrize("hole", [0, 250, 10**9])
@pytest.mark.parametrize(
    ("encounters", "reach"), [(0, 5), (1, 100), (8, 0), (9, 1), (17, 100), (100, 5), (1000, 33)]
)
def test_extremes_of_hunting_and_food(encounters, reach, hole):
    config = {
        "rounds": 2 if encounters == 1000 else 4,
        "energy": "free",
        "species": {"initial": 30 if encounters == 1000 else 203, "arrivals": 19, "traits": 6},
        "climate": {"terms": 3, "amplitude": 0.4},
        "watering_hole.size": hole,
        "predation": {"encounters": encounters, "reach": reach},
    }
    assert_equals_twin(config, seed=encounters, replicate=reach)


@pytest.mark.parametrize("traits", [[], ["nocturnal", "fat_tissue"], ["pack_hunting", "scavenger"]], ids=str)
def test_hunts_of_a_hundred_passes_against_every_shortfall(traits):
    prey = [
        herbivore(size, 100, *armour) | {"count": 2 if size > 1 or armour else 9}
        for size in (1, 3, 6)
        for armour in ([], ["hard_shell"], ["hard_shell", "cooling_frills"])
    ]
    small_prey = [herbivore(1, 100, "burrowing", "foraging"), herbivore(1, 60, "defensive_herding")] * 3
    for others in (prey, small_prey):
        config = designed([carnivore(1, 100, *traits) | {"count": 3}, *others], hole=900)
        config["predation"] |= {"size_pass": 0.85, "defence_pass": 0.5}
        twin = assert_equals_twin(config | {"rounds": 2, "species.max_population": 100})
        assert twin.rounds[1].ring.deaths["predation"] > 50


@pytest.mark.parametrize("sign", [-1, 1])
@pytest.mark.parametrize("mean", [-100, -0.01, 0.01, 100])
def test_extremes_of_exposure(mean, sign):
    points = {"horns": 100, "climbing": 100, "burrowing": -100, "fertile": -100, "nocturnal": 0.001}
    config = {
        "rounds": 3,
        "species": {"initial": 70, "arrivals": 30, "traits": 8},
        "climate": {"terms": 1, "amplitude": 0, "mean": mean, "trend": mean},
        "exposure": {"severity": 100, "size_effect": sign * 100, "protection": 100},
        "exposure.cold": points,
        "exposure.heat": points,
    }
    assert_equals_twin(config)


def test_a_ring_of_cooperators_in_which_each_meal_decides_the_next():
    config = designed([herbivore(1, 1, "cooperation") | {"count": 300}], rounds=3)
    config["species"]["max_population"] = 1
    assert_equals_twin(config | {"watering_hole": {"size": 1000}})


def test_the_largest_hole():
    config = designed([herbivore(1, 6, "fertile", "foraging") | {"count": 40}], rounds=3, scale=10**4)
    twin = assert_equals_twin(config | {"watering_hole": {"size": 10**9, "draws": 10**4}})
    assert twin.rounds[1].food_supply > 2**43


@pytest.mark.parametrize("energy", ["free", "conserved"])
def test_the_defaults(energy):
    twin = assert_equals_twin({"rounds": 7, "energy": energy}, seed=3)
    assert len(twin.rounds[-1].ring.seats) > 1500


def test_ramps_that_outlast_the_arrays_and_the_blocks_of_climate():
    ramped = {
        "species.arrivals": 40,
        "watering_hole.size": 900,
        "predation.size_pass": 0,
        "climate.amplitude": 0.3,
    }
    config = {
        "rounds": 40,
        "energy": "conserved",
        "species": {"initial": 5, "arrivals": 1},
        "watering_hole.size": 10,
        "climate": {"terms": 10**4, "decay": 1, "amplitude": 0},
        "changes": [{"round": 3, "set": ramped, "over": 29}],
    }
    assert len(assert_equals_twin(config).living) > 256


def test_a_long_run_with_old_species_and_thinned_surveys():
    config = {
        "rounds": 1100,
        "energy": "free",
        "species": {"initial": 4, "arrivals": 1, "carnivore_share": 0.1, "excluded_traits": ["hibernation"]},
        "climate": {"terms": 2, "amplitude": 0.3},
        "watering_hole.size": 6,
        "descent.share": 0.1,
        "predation": {"size_pass": 0, "defence_pass": 0, "intelligent_pass": 0},
        "introductions": [
            {
                "name": "tortoise",
                "diet": "herbivore",
                "body_size": 6,
                "traits": ["hard_shell", "cooling_frills", "hibernation", "burrowing", "migratory"],
            }
        ],
        "record": {"every": 7, "burn_in": 99},
    }
    twin = assert_equals_twin(config)
    assert max(species.rounds_survived for species in twin.ever) == 1100


@pytest.mark.parametrize("rounds_per_row", [1, 3])
def test_a_measured_series(tmp_path, rounds_per_row):
    (file := tmp_path / "series.csv").write_text("year,anomaly\n2000,0.1\n2001,-0.4\n2002,0.7\n2003,0.2\n")
    series = {"file": str(file), "column": "anomaly", "scale": 0.5, "offset": -0.02}
    config = {
        "scale": 0.02,
        "climate": {"terms": 3, "amplitude": 0.1, "series": series | {"rounds_per_row": rounds_per_row}},
    }
    assert len(assert_equals_twin(config).rounds) == 3 * rounds_per_row + 1
