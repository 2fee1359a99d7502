"""The quick studies of `make validate`, and the process under extreme settings."""

from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import brentq

import evosim
from validation import foodweb
from validation.faults import faulty, misses
from validation.foodweb import ALIKE, CALM, GRAZER, WEBS

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")


def short(web):
    return partial(foodweb.equations, webs={web: WEBS[web] | {"rounds": 6}})


#: A study, and a fault that it must notice.
STUDIES = {
    "evolution": (short("evolution under warming"), {"evolution.variance": 1.8}),
    "intraguild": (short("intraguild predation"), {"predation.intraguild": 0.3}),
    "defence": (short("strong defence"), {"predation.defence_pass": 0.02}),
    "per degree": (short("plants that follow warmth"), {"plants.per_degree": 0.2}),
    "stiff": (short("stiff plants"), {"plants.regrowth": 950}),
    "cycle": (foodweb.predator_and_prey, {"predation.intake": 52}),
    "sudden": (foodweb.sudden_changes, {"species.death": 0.52}),
    "founder": (foodweb.lone_founder, {"species.death": 0.52}),
    "immigrants": (partial(foodweb.immigrants, species=5000), {"species.birth": 0.39}),
    "competition": (foodweb.competition, {"grazing.half_saturation": 52_000}),
    "warming": (foodweb.critical_warming, {"evolution.variance": 0.95}),
    "spread": (foodweb.spread, {"dispersal.rate": 0.5}),
}


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_passes_and_notices_a_fault(name):
    study, fault = STUDIES[name]
    assert misses(study(evosim.simulate)) == []
    assert misses(study(faulty(fault)))


def powers(lowest, highest):
    return st.integers(4 * lowest, 4 * highest).map(lambda quarters: 10 ** (quarters / 4))


@given(
    death=powers(0, 1),
    surplus=powers(0, 2),
    crowding=st.just(0) | powers(-6, 0),
    regrowth=powers(0, 4),
    saturation=powers(-4, 5),
    intake=powers(0, 4),
)
def test_a_lone_grazer_settles_where_the_equations_do(death, surplus, crowding, regrowth, saturation, intake):
    """They have no cycle, however fast the rates or sharp the turn from plenty to want."""
    birth = 2 * death * (1 + surplus)

    def density(fed):
        return regrowth * (200_000 - saturation * fed / (1 - fed)) / (intake * fed)

    most = 200_000 / (200_000 + saturation)
    fed = brentq(lambda fed: birth * fed - death * (1 + crowding * density(fed)), 1e-9, 1 - 1e-15, xtol=1e-18)
    expected = (birth * fed / death - 1) / crowding if crowding and fed > most / 2 else density(fed)
    area = min(1e11 / expected, 1e12)
    # Immigrants bring it back from the crash that follows its first boom.
    grazer = GRAZER | {"birth": birth, "death": death, "crowding": crowding, "immigration": 1000}
    config = {"plants.regrowth": regrowth, "grazing": {"half_saturation": saturation, "intake": intake}}
    run = evosim.simulate(
        CALM | config | {"introductions": [grazer], "area": area, "spin_up": 60, "rounds": 10}
    )
    assert (run.rounds["population"] / area).to_numpy() == pytest.approx(expected, rel=0.002)


EXTREMES = {
    "area": powers(-9, 12),
    "rounds_per_year": st.integers(1, 5),
    "steps": st.integers(1, 5),
    "climate.trend": st.sampled_from([-100, 1, 100]),
    "plants.capacity": st.just(0) | powers(-6, 15),
    "plants.regrowth": st.just(0) | powers(-6, 4),
    "plants.per_degree": st.sampled_from([-1, 1]),
    "plants.noise": st.just(3),
    "species.mass": st.just({"from": 1e-6, "to": 1e5}),
    "species.breadth": powers(-2, 6),
    "species.birth": st.just(0) | powers(-6, 3),
    "species.death": st.just(0) | powers(-6, 3),
    "species.crowding": st.just(0) | powers(-9, 4),
    "species.noise": st.just(3),
    "species.density": st.just(0) | powers(-6, 9),
    "species.immigration": powers(-6, 9),
    "grazing.intake": powers(-9, 6),
    "grazing.half_saturation": powers(-6, 12),
    "predation.intake": powers(-9, 6),
    "predation.half_saturation": powers(-6, 12),
    "predation.width": powers(-2, 2),
    "predation.intraguild": st.just(1),
    "evolution.variance": powers(-6, 4),
}


@settings(max_examples=150)
@given(st.fixed_dictionaries({}, optional=EXTREMES))
def test_extreme_settings_give_a_possible_run_or_a_clear_error(config):
    try:
        run = evosim.simulate({"model": "foodweb", "species.pool": 12, "spin_up": 1, "rounds": 4} | config)
    except evosim.RunError as error:
        assert "Lower " in str(error)
        return
    rounds, amounts = run.rounds, ["population", "plants", "births", "herbivore_biomass", "carnivore_biomass"]
    assert np.isfinite(rounds[amounts]).all(axis=None)
    assert (rounds[amounts] >= 0).all(axis=None)
    assert rounds["predation_share"].dropna().between(0, 1 + 1e-9).all()
    if not config.keys() & {"plants.noise", "plants.per_degree"}:
        assert rounds["plants"].max() <= run.settings.plants.capacity * (1 + 1e-9)
    # Selection never carries an optimum past the temperature.
    reach = [*run.settings.optima, *rounds["temperature"]]
    assert run.abundances["optimum"].between(min(reach) - 3, max(reach) + 3).all()


@pytest.mark.parametrize(
    ("config", "words"),
    [
        ({"species.birth": 1e4}, "birth rate of grazer. Lower species.birth"),
        ({"introductions": [], "species.pool": 1, "species.birth": 1e4}, "species 0, of 1e-06 kg"),
        ({"introductions": [GRAZER | {"birth": 1e4}], "species.noise": 3}, "Lower its own `birth`"),
    ],
)
def test_too_many_steps_name_the_rate_to_blame(config, words):
    base = CALM | ALIKE | {"plants.capacity": 1e15, "introductions": [GRAZER | {"mass": 1e-6}]}
    base |= {"species.mass": {"from": 1e-6, "to": 1e-6}}
    with pytest.raises(evosim.RunError, match=f"over 100,000 steps in a year.*{words}"):
        evosim.simulate(base | config)


def test_a_population_without_bounds_is_stopped_even_in_the_spin_up():
    cannibals = {"introductions": [GRAZER | {"diet": "carnivore", "population": 10**7, "crowding": 0}]}
    config = CALM | cannibals | {"predation": {"intraguild": 1, "intake": 1e-9}, "spin_up": 1000}
    with pytest.raises(evosim.RunError, match="by the spin-up there are too many individuals"):
        evosim.simulate(config)


def test_one_individual_among_a_trillion_is_neither_lost_nor_split():
    still = GRAZER | {"birth": 0, "death": 0}
    own = [still | {"population": 10**12 + 1}, still | {"name": "last", "population": 1}]
    run = evosim.simulate(
        CALM | {"introductions": own, "landscape.rows": 3, "dispersal.rate": 7, "rounds": 20}
    )
    patches = run.settings.patches
    assert run.species["final_population"].tolist() == [patches * (10**12 + 1), patches]


def test_dispersers_bring_their_optima():
    grazer = GRAZER | {"population": 10**9, "crowding": 0}
    config = CALM | {"introductions": [grazer], "landscape": {"rows": 2, "columns": 1, "gradient": 3}}
    config |= {"area": 1e8, "evolution.variance": 4, "rounds": 1, "record.tables": ["colonies"]}
    apart, mixed = (
        evosim.simulate(config | {"dispersal.rate": rate}).table("colonies").query("round == 1")["optimum"]
        - 15
        for rate in (0, 0.4)
    )
    assert abs(apart).min() > 0.3
    # A tenth of each patch goes to the other.
    assert mixed.to_numpy() == pytest.approx(0.8 * apart.to_numpy(), rel=0.001)
