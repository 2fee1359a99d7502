import pytest
from hypothesis import given
from hypothesis import strategies as st

from evosim.ecosystem import EcosystemSettings, Species, catch_chance
from evosim.ecosystem.settings import PredationSettings
from tests.ecosystem.twin import ring
from tests.ecosystem.twin import species as twin
from tests.ecosystem.twin.traits import TRAITS, Table

CALLER = Species(1, traits=["warning_call"])


@pytest.mark.parametrize(
    ("species", "chance"),
    [
        ([Species(2), Species(1)], 1),
        ([Species(2), Species(2)], 0.2),
        ([Species(1), Species(6, traits=["hard_shell", "cooling_frills"])], 0.2**12),
        ([Species(2), Species(1, traits=["climbing", "defensive_herding"])], 0.01),
        ([Species(2, traits=["intelligence"]), Species(1, traits=["climbing", "defensive_herding"])], 0.25),
        ([Species(2), Species(3, traits=["mud_wallowing", "horns"])], 0.04 * 0.5 * 0.25),
        ([Species(2), Species(1), CALLER, CALLER], 0.1),
        ([Species(2), Species(1, traits=["symbiosis"]), Species(6), Species(1)], 1),
        ([Species(2), Species(1, traits=["symbiosis"]), CALLER, Species(2)], 0.01),
    ],
)
def test_chances_worked_out_on_paper(species, chance):
    assert catch_chance(*species) == pytest.approx(chance, rel=1e-12, abs=0)


COUNTS = st.sampled_from([1, 2, 3, 6, 100])
SPECIES = st.builds(Species, st.integers(1, 6), COUNTS, COUNTS, st.sets(st.sampled_from(TRAITS), min_size=4))
PASSES = st.sampled_from([0.3, 0.7, 0, 1])


@given(SPECIES, SPECIES, SPECIES, SPECIES, PASSES, PASSES, PASSES)
def test_the_chance_is_the_twins(hunter, prey, left, right, size, defence, intelligent):
    predation = PredationSettings(size_pass=size, defence_pass=defence, intelligent_pass=intelligent)
    pair = [
        twin.Species(
            "carnivore", s.body_size, s.traits, s.population, food=s.food, table=Table(EcosystemSettings())
        )
        for s in (hunter, prey)
    ]
    pair[1].warned = "warning_call" in left.traits | right.traits
    pair[1].sheltered = "symbiosis" in prey.traits and right.body_size > prey.body_size
    expected = ring.catch_chance(*pair, predation)
    assert catch_chance(hunter, prey, left, right, predation) == pytest.approx(expected, rel=1e-12, abs=0)


def test_impossible_species_are_refused():
    with pytest.raises(ValueError, match="body size of 1 to 6"):
        Species(7)
    with pytest.raises(ValueError, match="hard_shell"):
        catch_chance(Species(2), Species(1, traits=["hardshell"]))
