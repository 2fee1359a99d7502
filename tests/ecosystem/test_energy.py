"""Conserved energy: its identity, and each rule in a round worked out on paper."""

from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evosim
from tests.ecosystem.designed import carnivore, designed, herbivore, populations
from tests.ecosystem.random_settings import EXTENSIONS, extended_model

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")
CONSERVED = {"energy": "conserved"}


def one_round(species, hole, canopy=0, pasture=0, **more):
    """The populations at the end, and the last row of the energy table."""
    overrides = CONSERVED | {"watering_hole.canopy": canopy, "watering_hole.pasture": pasture} | more
    config = designed(species, hole)
    run = evosim.simulate(config, overrides)
    return list(run.introduced["population"][-len(species) :]), run.energy.iloc[-1].drop("round").to_dict()


@settings(max_examples=150)
@given(seed=st.integers(0, 2**63 - 1))
def test_energy_and_heads_are_accounted_for_exactly(seed):
    rng = Random(seed)
    extensions = [name for name in EXTENSIONS if name == "energy" or rng.random() < 0.6]
    config = extended_model(rng, rng.choice([0, 3, 30, 300, 3000]), rng.randint(1, 60), extensions)
    run = evosim.simulate(config, {"record.every": 1}, seed)
    energy, rounds = run.energy, run.rounds
    assert (energy["stock"].diff() == energy.eval("arrived + plants - spent - lost"))[1:].all()
    assert (energy >= 0).all(axis=None)
    assert not energy.drop(columns="stock").iloc[0].any()
    assert (energy["plants"] <= rounds["food_supply"] - rounds["food_left"]).all()
    gained = rounds["arrived_population"] + rounds["births"] - rounds.filter(like="deaths_").sum(axis=1)
    assert (rounds["population"].diff() == gained)[1:].all()
    assert (rounds["species"].diff() == rounds["arrivals"] - rounds["extinctions"])[1:].all()


def test_a_birth_costs_a_body_and_the_rest_is_kept():
    # Its appetite is 2 + 3. It lives on 2, and the other 3 make one birth.
    assert one_round([herbivore(3, 2)], 20) == (
        [3],
        {"stock": 9, "arrived": 6, "plants": 5, "meat": 0, "spent": 2, "lost": 0},
    )
    # A surplus of 2 is too little for a birth.
    assert one_round([herbivore(3, 2)], 4) == (
        [2],
        {"stock": 8, "arrived": 6, "plants": 4, "meat": 0, "spent": 2, "lost": 0},
    )


def test_the_fertile_have_twins_only_while_the_hole_has_food():
    assert one_round([herbivore(2, 1, "fertile")], 6)[0] == [3]
    heads, energy = one_round([herbivore(2, 1, "fertile")], 5)
    assert (heads, energy["stock"]) == ([2], 4 + 2)


def test_what_a_full_species_cannot_keep_is_lost():
    # At the cap of 6 it eats 6 + 3 · 6 and keeps 2 · 6.
    _, energy = one_round([herbivore(6, 6, "fertile", "fat_tissue")], 30)
    assert energy == {"stock": 48, "arrived": 36, "plants": 24, "meat": 0, "spent": 6, "lost": 6}


def test_long_necks_share_the_canopy_and_migrants_the_pasture():
    necks = herbivore(6, 2, "long_neck", "foraging") | {"count": 4}
    assert one_round([necks], 5, canopy=1)[0] == [2 + 2 + 1]
    migrants = carnivore(6, 2, "migratory") | {"count": 4}
    assert one_round([migrants], 5, pasture=1)[0] == [2 + 2 + 1]
    # While the hole holds anything, the pasture is out of reach.
    assert one_round([migrants], 10, pasture=0.9)[0] == [0]


def test_hibernation_stretches_food_but_needs_some():
    config = designed([herbivore(1, 6, "hibernation")], 0) | CONSERVED
    holes = [{"watering_hole": {"size": food + 0.5, "draws": 10**4}} for food in (0, 1, 2, 3)]
    assert [populations(config, hole) for hole in holes] == [[0], [2], [4], [5]]


def test_scavengers_get_only_what_the_hunter_leaves():
    # The hunter has room for 1 + 6 and takes 5 and 2 of two bodies, so three of the four scavengers get 1.
    species = [
        carnivore(6, 1),
        herbivore(5, 2),
        carnivore(1, 1, "scavenger", "hard_shell", "cooling_frills") | {"count": 4},
    ]
    heads, energy = one_round(species, 0)
    assert (heads, energy["meat"]) == ([2, 0, 3], 10)


@pytest.mark.parametrize("descent", [0, 0.9])
def test_without_plants_or_arrivals_everything_dies(descent):
    config = {
        "scale": 0.2,
        "watering_hole.size": 0,
        "species.arrivals": 0,
        "climate.amplitude": 0,
        "rounds": 200,
    }
    run = evosim.simulate(config, CONSERVED | {"descent.share": descent})
    assert run.summary["final_species"] == run.energy["stock"].iloc[-1] == 0
    assert evosim.simulate(config, {"energy": "free"}).summary["final_species"] > 0


def test_carnivores_dwindle_in_a_closed_community():
    closed = {
        "scale": 0.1,
        "climate.amplitude": 0,
        "changes": [{"round": 200, "set": {"species.arrivals": 0}}],
    }
    rounds = evosim.simulate(closed, CONSERVED | {"rounds": 3000}).rounds
    assert rounds["carnivore_population"].iloc[-1] < rounds["carnivore_population"][199] / 5


def test_only_conserved_runs_have_the_table_and_it_can_be_left_out():
    def tables(more):
        config = {"rounds": 3, "scale": 0.01, "replicates": 1} | more
        return evosim.run_experiment(config, out=False, quiet=True).tables

    assert "energy" not in tables({"energy": "free", "record.tables": "all"})
    assert "energy" in tables({})
    assert tables(CONSERVED | {"record.tables": ["energy"]}) == ("energy",)
    assert tables(CONSERVED | {"record.tables": ["rounds"]}) == ("rounds",)


def test_the_shares_of_the_plants_are_checked():
    with pytest.raises(evosim.ConfigError, match=r"canopy 0\.95 and pasture 0\.1 are more than all"):
        evosim.simulate(CONSERVED, {"watering_hole.canopy": 0.95})
    with pytest.warns(evosim.EvosimWarning, match="no effect without `energy: conserved`"):
        evosim.simulate({"energy": "free", "rounds": 100, "scale": 0.01, "watering_hole.canopy": 0.3})
