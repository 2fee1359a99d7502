"""The food web's figures against its tables, and its findings in cases whose answer is known."""

import re

import numpy as np
import pytest
from matplotlib import pyplot as plt

import evosim
from evosim import plots
from tests.report.looking import clashes, pictures, prose

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")

SMALL = {
    "model": "foodweb",
    "rounds": 20,
    "spin_up": 5,
    "species.pool": 120,
    "climate.sd": 0,
    "replicates": 3,
}
WARMING = {"changes": [{"round": 1, "over": 10, "set": {"climate.mean": 8}}]}
LAND = {"landscape": {"gradient": 2, "habitat": [[1, 2], [0.5, 0], [1, 1]]}, "dispersal.rate": 0.2}


def experiment(overrides):
    return evosim.run_experiment(SMALL, overrides, out=False, workers=1, quiet=True)


@pytest.fixture(scope="module")
def results():
    return experiment(
        {"scenarios": {"control": {}, "hot": WARMING}, "sweep.vary": {"species.immigration": [0, 0.1]}}
    )


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def last_case(results, table):
    return results.table(table).query("scenario == 'hot' and `species.immigration` == 0.1")


def drawn(plot, results):
    return plots.frame_of(plot(results, only={"scenario": "hot", "species.immigration": 0.1}))


@pytest.mark.parametrize(
    ("plot", "table", "value", "columns"),
    [
        (plots.plot_curves, "rounds", "mean", {"temperature", "population", "established"}),
        (
            plots.plot_biomass,
            "rounds",
            "mean",
            {"temperature", "plants", "herbivore_biomass", "carnivore_biomass"},
        ),
        (plots.plot_optima, "optima", "degrees", {"felt_temperature", "mean_optimum"}),
    ],
)
def test_curves_are_the_means_of_the_stored_rounds(results, plot, table, value, columns):
    frame = drawn(plot, results).pivot(index="round", columns="measure", values=value)
    assert set(frame) == columns
    np.testing.assert_allclose(
        frame, last_case(results, table).groupby("round")[list(frame)].mean(), rtol=1e-5
    )


def test_ranks_kills_and_losses_are_those_of_the_stored_tables(results):
    final, ranks = (
        last_case(results, "species")["final_population"],
        drawn(plots.plot_rank_abundance, results),
    )
    np.testing.assert_allclose(ranks["rank"], [(final >= least).sum() / 3 for least in ranks["population"]])
    kills = last_case(results, "kills").groupby(["hunter_mass", "prey_mass"])["biomass"].sum() / 3
    np.testing.assert_allclose(drawn(plots.plot_predation, results)["biomass"], kills)
    first = last_case(results, "species").query("first_population >= 10")
    lost = (first["final_population"] == 0).groupby(first["run"]).mean().mean()
    assert drawn(plots.plot_species_lost, results)["mean"].tolist() == pytest.approx([100 * lost])


def test_densities_and_kills_are_over_the_whole_landscape():
    run = evosim.simulate(SMALL, LAND)
    dots, species = plots.frame_of(plots.plot_density(run)), run.species.set_index("id")
    np.testing.assert_allclose(
        dots["density"], species.query("mean_population >= 10")["mean_population"] / 550
    )
    eaten, habitat = 0, LAND["landscape"]["habitat"]
    for (row, column), here in run.colonies.query("round == 20").groupby(["row", "column"]):
        own, area = species.loc[here["id"]], 100 * habitat[row][column]
        mass, hunts, n = (
            own["mass"].values,
            own["diet"].values == "carnivore",
            here["population"].values / area,
        )
        size = np.round(4 * np.log10(mass)) / 4
        liking = np.exp(-((size - size[:, None] - np.log10(0.5)) ** 2) / 0.5)
        within_reach = liking @ (0.1 ** own["defence"].values * ~hunts * n * mass)
        eaten += area * np.sum(hunts * 50 * mass**0.75 * n * within_reach / (2000 + within_reach))
    assert 0 < run.kills["biomass"].sum() == pytest.approx(eaten / 550)


def test_the_findings_tell_of_losses_immigration_and_the_edge_of_the_pool(results):
    text = prose(results)
    assert "open where species.immigration was 0.1:" in text
    assert "closed where species.immigration was 0:" in text
    assert "established in round 0, control lost" in text
    assert re.search(r"that loss was clearly higher in “hot, immigration [\d.]+” \(\+[\d.]+ pp\)", text)
    assert "the number of established species differed by −" in text
    # Rounds 8 to 20, of the 21.
    assert "optima in “hot, immigration 0” (62% of the rounds) and “hot, immigration 0.1” (62%" in text


def test_a_community_that_is_closed_after_its_spin_up_and_stays_within_its_pool():
    closing = {"changes": [{"round": 1, "set": {"species.immigration": 0, "climate.mean": 5}}]}
    text = prose(experiment(closing))
    assert "The community was closed:" in text
    assert "it takes a control scenario" in text
    assert "pool's optima" not in text


def test_patches_that_leave_the_pool_on_their_own_are_warned_of():
    apart = {"landscape": {"rows": 5, "columns": 5, "synchrony": 0}, "climate.noise.sd": 3, "species.pool": 5}
    swept = experiment(apart | {"replicates": 1, "sweep.vary": {"species.optimum_margin": [4, 20]}})
    (warning,) = (line for line in prose(swept).splitlines() if "pool's optima" in line)
    assert "margin 4" in warning and "margin 20" not in warning


def test_a_change_of_the_baseline_moves_the_isotherms():
    run = evosim.simulate(SMALL, LAND | {"changes": [{"round": 5, "set": {"temperature": 18}}]})
    isotherms = plots.frame_of(plots.plot_range_shift(run)).query("measure == 'isotherms'")
    assert isotherms["mean"].iloc[-1] == pytest.approx(1.5)


def test_a_lone_species_is_its_own_centre_and_has_no_pattern_of_abundances(results):
    vole = {"species.pool": 0, "introductions": [{"name": "vole", "diet": "herbivore", "mass": 1}]}
    alone = experiment(vole | {"landscape": {"rows": 4, "columns": 1, "gradient": 4}, "climate.trend": 0.1})
    moved = plots.frame_of(plots.plot_range_shift(alone)).groupby("measure")["mean"].last()
    assert 0 < moved["centre"] == pytest.approx(moved["ranges"], rel=1e-4)
    assert "A patch held on average 1.00 (1.00 to 1.00) species, and the whole" in prose(alone)
    assert {"density", "rank-abundance"} <= pictures(results).keys() - pictures(alone).keys()


@pytest.mark.parametrize("name", ["biomass", "density", "optima", "predation", "species_lost"])
def test_a_plot_draws_on_the_axes_it_is_given(results, name):
    ax = plt.subplots()[1]
    assert getattr(plots, f"plot_{name}")(results, ax) is ax
    assert ax.has_data() and ax.get_xlabel().endswith(")")


@pytest.mark.parametrize("name", ["biomass", "predation"])
def test_no_texts_overlap(results, name):
    assert clashes(pictures(results)[name]) == []


def test_a_scenario_that_kept_no_table_is_not_said_to_have_no_kills():
    mixed = experiment({"replicates": 1, "scenarios": {"bare": {"record.tables": []}, "full": {}}})
    assert [text.get_text() for text in plots.plot_predation(mixed).texts] == ["Not recorded"]


def test_a_run_without_life_has_its_figures():
    run = evosim.simulate(SMALL, {"species.pool": 0, "rounds_per_year": 12})
    for plot in (plots.plot_density, plots.plot_predation, plots.plot_optima, plots.plot_species_lost):
        assert plots.frame_of(plot(run)).empty
    assert "Round (12 a year)" in {panel.get_xlabel() for panel in run.plot().figure.axes}


@pytest.mark.parametrize(("rates", "places"), [([0, 0.01, 1], [0, 1, 2]), ([0, 0.5, 1], [0, 0.5, 1])])
def test_a_sweep_from_zero_over_powers_of_ten_is_spaced_evenly(rates, places):
    swept = experiment({"replicates": 1, "species.pool": 5, "sweep.vary": {"species.immigration": rates}})
    assert plots.plot_response(swept, "mean_established").lines[0].get_xdata().tolist() == places
