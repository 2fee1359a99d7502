"""One replicate of each preset gives the answer that the manual states, and its control doesn't."""

import pytest

import evosim


def summary(preset, scenario, overrides=None):
    return evosim.simulate(f"foodweb-{preset}", overrides, scenario=scenario).summary


@pytest.mark.parametrize(("immigration", "least", "most"), [(0, 0.3, 0.5), (0.1, 0.85, 1.3)])
def test_warming_empties_a_closed_community_and_changes_an_open_one(immigration, least, most):
    steady, warm = (
        summary("warming", name, {"species.immigration": immigration}) for name in ("steady", "warming")
    )
    assert least < warm.final_established / steady.final_established < most
    assert steady.lost_share < 0.25 < 0.5 < warm.lost_share


@pytest.mark.parametrize(
    ("scenario", "trend", "lasts"),
    [
        ("evolving", 0.35, True),
        ("evolving", 0.38, False),
        ("fixed optimum", 0, True),
        ("fixed optimum", 0.05, False),
    ],
)
def test_evolution_rescues_up_to_the_critical_rate(scenario, trend, lasts):
    assert summary("rescue", scenario, {"climate.trend": trend}).final_species == lasts


@pytest.mark.parametrize(("intake", "least", "most"), [(50, 0.55, 0.8), (1e-9, 0.99, 1.01)])
def test_plants_fall_only_if_the_removed_carnivores_took_prey(intake, least, most):
    control, culled = (
        summary("cascade", name, {"predation.intake": intake}) for name in ("control", "carnivores removed")
    )
    assert least < culled.mean_plants / control.mean_plants < most


def test_only_the_good_hunter_cycles():
    poor, good = (summary("cycles", name) for name in ("poor hunter", "good hunter"))
    assert poor.population_cv < 0.1 < 0.7 < good.population_cv


def test_middling_dispersal_insures_only_where_climates_differ():
    none, middling, fast = (
        summary("insurance", "local climates", {"dispersal.rate": r}) for r in (0, 0.1, 5)
    )
    control = summary("insurance", "one climate", {"dispersal.rate": 0.1})
    for measure in ("mean_alpha_diversity", "mean_herbivore_biomass"):
        assert max(none[measure], control[measure], fast[measure]) < 0.95 * middling[measure]
