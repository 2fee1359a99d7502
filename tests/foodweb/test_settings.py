"""What the food web makes of its settings, of species files, and of worlds in which nothing can live."""

from pathlib import Path

import pytest

import evosim
from evosim.foodweb.settings import FoodWebSettings

pytestmark = pytest.mark.usefixtures("workspace")

SMALL = {"model": "foodweb", "rounds": 8, "spin_up": 2, "species.pool": 30, "climate.sd": 0}
HARE = {"name": "hare", "diet": "herbivore", "mass": 2}


def test_the_preset_is_the_defaults():
    assert evosim.start("foodweb", {"spin_up": 0}).settings == FoodWebSettings(spin_up=0)


@pytest.mark.parametrize("config", [{"model": "foodweb"}, "foodweb"])
def test_defaults_follow_a_map_or_a_series(config):
    def defaults(overrides):
        one = evosim.start(config, {"spin_up": 0, "species.pool": 1} | overrides).settings
        return one.rounds, one.temperature, one.climate.sd, one.species.immigration

    assert defaults({"landscape.rows": 2}) == (300, 15, 1, 0)
    assert defaults({"landscape.climate": [[3, 4]]}) == (300, 0, 1, 0)
    assert defaults({"climate.series.values": [9, 8, 7]}) == (2, 0, 0, 0.1)


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"area": 0}, "area: 0 is out of range"),
        ({"species.mass": {"from": 5, "to": 1}}, "species.mass.from: is 5, which is more than `to`"),
        ({"climate.amplitude": 1}, "unknown key 'amplitude'"),
        ({"changes": [{"round": 2, "set": {"area": 3}}]}, "'area' can't be changed during a run"),
        ({"spin_up": 10**6, "rounds_per_year": 100}, "spin_up: takes 100,000,000 rounds"),
        ({"rounds": 1, "plants.series.values": [1, -0.5]}, "would multiply the capacity by -0.5"),
        ({"measures.z": {"table": "abundances", "column": "optimum"}}, "must choose one `id`"),
        ({"species.pool": 10**6, "landscape": {"rows": 1000, "columns": 1000}}, "memory.*Lower species.pool"),
        ({"species.pool": 10**5, "rounds": 10**7, "record.tables": ["abundances"]}, "memory.*record.every"),
    ],
)
def test_a_mistake_is_named(overrides, message):
    with pytest.raises(evosim.ConfigError, match=message):
        evosim.simulate(SMALL, overrides)


@pytest.mark.parametrize(
    "overrides",
    [
        {"species.immigration": 5},
        {"changes": [{"round": 3, "set": {"species.immigration": 5}}]},
        {"species.immigration": 0.1, "landscape.habitat": [[0.01]]},
    ],
)
def test_immigration_that_the_cap_cuts_is_warned_of(overrides):
    with pytest.warns(evosim.EvosimWarning, match="immigration_cap cuts"):
        evosim.simulate(SMALL, overrides)


@pytest.mark.parametrize(
    ("overrides", "collapse"),
    [
        ({"species.pool": 0}, 1),
        ({"plants.capacity": 0, "species.immigration": 0, "species.death": 100}, 1),
        ({"changes": [{"round": 3, "remove": {"share": 1}}]}, 3),
        ({"landscape.rows": 2, "changes": [{"round": 4, "set": {"landscape.loss": 1}}]}, 4),
    ],
)
def test_a_world_without_life_is_a_finished_run(overrides, collapse):
    run = evosim.simulate(SMALL, overrides)
    assert run.summary[["collapse_round", "final_population"]].tolist() == [collapse, 0]
    assert (len(run.rounds), len(run.kills)) == (9, 0)
    assert run.optima["mean_optimum"][collapse:].isna().all()


def test_a_species_file_is_its_introductions():
    Path("own.csv").write_text(
        "Name;Diet;Mass;Optimum;Latin\nhare;herbivore;2,5;;Lepus\nfox;Carnivore;6;14;\n"
    )
    fox = {"name": "fox", "diet": "carnivore", "mass": 6, "optimum": 14}
    listed = evosim.simulate(SMALL, {"introductions": [HARE | {"mass": 2.5}, fox]})
    read = evosim.simulate(SMALL, {"species.file": "own.csv"})
    assert read.rounds.equals(listed.rounds)
    own = read.species.set_index("id").loc[30, ["name", "Latin", "mass", "optimum"]]
    assert own.tolist() == ["hare", "Lepus", 2.5, 15]


def test_a_measure_of_an_optimum_leaves_out_the_rounds_before_the_species_came():
    measure = {"table": "abundances", "where": {"id": 30}, "column": "optimum", "statistic": "min"}
    run = evosim.simulate(SMALL, {"introductions": [HARE | {"round": 5}], "measures.z": measure})
    assert run.summary["z"] == 15
