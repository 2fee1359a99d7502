"""What is true of every run, and the figures that the defaults should give."""

from random import Random

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import evosim
from evosim.ecosystem.model import MODEL
from evosim.model_base import Request
from tests.ecosystem.designed import designed, herbivore
from tests.ecosystem.random_settings import EXTENSIONS, extended_model
from tests.ecosystem.runs import settings_of

pytestmark = pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")

EMPTY = {"species": {"initial": 0, "arrivals": 0}}


@pytest.mark.parametrize("extensions", [[], list(EXTENSIONS)], ids=["base", "extended"])
@settings(max_examples=20)
@given(seed=st.integers(0, 2**32))
def test_the_ledgers_balance_and_the_tables_agree(extensions, seed):
    rng = Random(seed)
    config = extended_model(rng, rng.choice([5, 200, 1500]), 40, extensions) | {"record": {}}
    run = evosim.simulate(config, seed=seed)
    rounds, lives = run.rounds, run.species
    deaths = rounds.filter(like="deaths_").sum(axis=1)
    gains = rounds["arrived_population"] + rounds["births"]
    assert np.array_equal(np.diff(rounds["population"]), (gains - deaths)[1:])
    assert np.array_equal(np.diff(rounds["species"]), (rounds["arrivals"] - rounds["extinctions"])[1:])
    assert rounds["food_left"].between(0, rounds["food_supply"]).all()

    by_size = run.sizes.groupby("round")[["species", "population"]].sum()
    assert np.array_equal(by_size, rounds[["species", "population"]])
    assert run.kills["kills"].sum() == rounds["deaths_predation"].sum()
    assert np.array_equal(
        np.bincount(lives["died"].dropna().astype(int), minlength=41), rounds["extinctions"]
    )
    assert lives["rounds_survived"].sum() == rounds["species"][1:].sum()
    fates = run.survival.query("group == 'all'")[["died", "censored"]].sum()
    assert fates.tolist() == [rounds["extinctions"].sum(), rounds["species"].iloc[-1]]


@pytest.mark.parametrize(("climate", "most"), [(0, 200), (0.2, 160), (-0.2, 160)])
def test_the_hole_averages_ten_draws_from_a_range_that_the_climate_narrows(climate, most):
    config = EMPTY | {"rounds": 20_000, "climate": {"amplitude": 0, "terms": 1, "mean": climate}}
    single, averaged = (
        evosim.simulate(config, {"watering_hole": {"size": 100, "draws": draws}}).rounds["food_supply"][1:]
        for draws in (1, 10)
    )
    assert set(single) == set(range(most))
    assert averaged.mean() == pytest.approx(most / 2 - 0.5, abs=0.4)
    assert averaged.var() == pytest.approx(most**2 / 12 / 10, rel=0.04)


@pytest.mark.parametrize("climate", [1, -1, 3])
def test_the_hole_is_dry_in_an_extreme_climate(climate):
    run = evosim.simulate(EMPTY, {"rounds": 20, "climate": {"amplitude": 0, "mean": climate}})
    assert not run.rounds["food_supply"].any()


@pytest.mark.parametrize(
    ("climate", "larger_last_longer", "helpful", "useless"),
    [(-0.4, True, "heavy_fur", "cooling_frills"), (0.4, False, "cooling_frills", "heavy_fur")],
    ids=["cold", "heat"],
)
def test_who_the_climate_favours(climate, larger_last_longer, helpful, useless):
    run = evosim.simulate({"rounds": 100, "climate": {"amplitude": 0, "mean": climate}})
    survived = run.lifetimes.query("diet == 'herbivore'").set_index("group")["mean_rounds_survived"]
    assert (survived["size_6"] > survived["size_1"]) == larger_last_longer
    assert survived[helpful] > 2 * survived["all"] > 2 * survived[useless]


def test_a_runaway_climate_overflows_nothing():
    """x reaches 3.5 × 10^9 for the large and −1.5 × 10^9 for the small, who then starve instead."""
    late = [entry | {"round": 10**5, "count": 50} for entry in (herbivore(6, 5), herbivore(1, 3))]
    config = designed(late, rounds=10**5, exposure={"severity": 100, "size_effect": 100})
    last = evosim.simulate(config, {"climate.trend": 100, "record.every": 10**5}).rounds.iloc[-1]
    assert last[["deaths_climate", "deaths_starvation"]].tolist() == [250, 150]


def test_the_sources_rules_give_the_expected_community():
    """A fifth of the size, to save time. The figures are means, and each replicate has its own climate."""
    settings = settings_of({"energy": "free", "scale": 0.2, "record.tables": ["rounds"]})
    runs = [MODEL.simulate(settings, Request(0, n)).tables["rounds"].to_pandas()[1:] for n in range(40)]
    expected = {"species": 4200, "population": 14_500, "births": 2700}
    expected |= {"deaths_predation": 750, "deaths_climate": 1140, "deaths_starvation": 1190}
    found = pd.concat(runs)[list(expected)].mean() / 0.2
    assert found.to_dict() == pytest.approx(expected, rel=0.08)


def test_newcomers_follow_the_settings():
    config = {"rounds": 1, "species": {"initial": 100_000, "arrivals": 0, "excluded_traits": ["horns"]}}
    counts = evosim.simulate(config).lifetimes.set_index(["diet", "group"])["species"]
    for diet, share in {"herbivore": 0.7, "carnivore": 0.3}.items():
        shares = counts[diet] / counts[diet, "all"]
        assert counts[diet, "all"] / 100_000 == pytest.approx(share, abs=0.005)
        assert shares.iloc[1:7].tolist() == pytest.approx([0.3, 0.21, 0.196, 0.147, 0.089, 0.058], abs=0.01)
        assert shares["horns"] == 0
        assert shares.iloc[7:].drop("horns").tolist() == pytest.approx([4 / 18] * 18, abs=0.01)


def test_what_is_undefined_is_missing():
    run = evosim.simulate(EMPTY, {"rounds": 8})
    assert run.rounds[["mean_body_size", "shannon_diversity", "simpson_diversity"]].isna().all(axis=None)
    assert run.lifetimes.filter(like="mean_").isna().all(axis=None)
    assert run.summary[["population_cv", "extinction_rate", "climate_share", "species_drift"]].isna().all()
    assert run.summary["collapse_round"] == 1
    assert run.survival.empty
    assert run.species.empty


def test_a_run_that_outgrows_the_limit_stops_with_the_reason():
    crowd = {"name": "locust", "diet": "herbivore", "body_size": 1, "round": 3, "count": 10**7}
    config = {"rounds": 5, "introductions": [crowd, crowd | {"count": 10**7 - 500}], "record.species": False}
    with pytest.raises(evosim.RunError, match=r"round 3 would hold 20,00.,... living species"):
        evosim.simulate(config)
    # With the round's 500 arrivals, one more is sure to be too many.
    with pytest.raises(evosim.ConfigError, match="introductions: round 3 would hold 20,000,001 species"):
        evosim.simulate(config, {"introductions.1.count": 10**7 - 499})


def test_tables_too_large_for_memory_are_refused_with_the_remedy():
    with pytest.raises(evosim.ConfigError, match=r"record\.species"):
        evosim.simulate({"rounds": 10**7, "scale": 100})
