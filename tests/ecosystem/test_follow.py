import pytest

import evosim
from tests.ecosystem.twin.run import Twin

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")

CONFIG = {"rounds": 25, "scale": 0.01, "record.every": 10}
EXTENSIONS = {
    "descent.share": 0.5,
    "introductions": [{"name": "moa", "diet": "herbivore", "body_size": 5, "round": 9, "count": 3}],
}


@pytest.mark.parametrize("overrides", [{}, EXTENSIONS], ids=["base", "extended"])
def test_each_species_is_followed_from_arrival_to_death(overrides):
    run = evosim.simulate(CONFIG, overrides, seed=4, replicate=2)
    twin = Twin(run.settings, 4, 2)
    expected = [
        [now.number, species.id, now.census.get(species, 0)]
        for now in twin.rounds
        for species in twin.ever
        if species.arrived <= now.number <= (species.died or 25)
    ]
    assert run.follow(run.species["id"]).to_numpy().tolist() == expected
    assert run.follow([70, 3, 70]).to_numpy().tolist() == [row for row in expected if row[1] in (3, 70)]
    assert run.follow(3).to_numpy().tolist() == [row for row in expected if row[1] == 3]


def test_following_no_one_gives_an_empty_table():
    assert evosim.simulate(CONFIG).follow([]).to_dict("list") == {"round": [], "id": [], "population": []}


@pytest.mark.parametrize("wrong", [-1, 145, 1.5, "moa", True, None])
def test_an_id_that_no_species_has_is_refused_with_the_range(wrong):
    with pytest.raises(evosim.ConfigError, match=r"species id.*0 to 144"):
        evosim.simulate(CONFIG).follow([0, wrong])
