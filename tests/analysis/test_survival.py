import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import evosim
from evosim.analysis import kaplan_meier, trait_effects


def table(rows, group="all", **labels):
    frame = pd.DataFrame(rows, columns=["age", "died", "censored"])
    return frame.assign(diet="herbivore", group=group, **labels)


def test_kaplan_meier_matches_a_case_worked_on_paper():
    # Of 10, 2 die in their first round: 8/10. One is then censored, and 1 of the other 7 dies: 6/7.
    # Two are censored at age 2, and 2 of the last 4 die at age 3: 1/2.
    curve = kaplan_meier(table([(0, 2, 0), (1, 1, 1), (2, 0, 2), (3, 2, 0), (5, 0, 2)]), ages=range(7))
    expected = [1, 0.8, 0.8 * 6 / 7, 0.8 * 6 / 7, 0.8 * 3 / 7, 0.8 * 3 / 7, np.nan]
    np.testing.assert_allclose(curve["survival"], expected)


@settings(max_examples=25)
@given(st.dictionaries(st.integers(0, 12), st.tuples(st.integers(0, 4), st.integers(1, 3)), min_size=1))
def test_kaplan_meier_agrees_with_scipy(counts):
    rows = table([(age, *pair) for age, pair in counts.items()])
    # A species that died at age a died in its round a + 1.
    lives = stats.CensoredData(
        np.repeat(rows["age"] + 1, rows["died"]), right=np.repeat(rows["age"], rows["censored"])
    )
    curve = kaplan_meier(rows)
    np.testing.assert_allclose(curve["survival"], stats.ecdf(lives).sf.evaluate(curve["age"]))


def simulated(rng, trials, replicates, hazards, species=60, rounds=12):
    """Species that arrive at random and die at a steady rate, which all of a replicate's share."""
    shape = (trials, replicates, 2, species)
    hazard = np.array(hazards)[:, None] * rng.choice([0.8, 1.2], (trials, replicates, 1, 1))
    life, seen = rng.geometric(hazard, shape) - 1, rng.integers(1, rounds + 1, shape)
    trial, replicate, lacks, _ = np.indices(shape).reshape(4, -1)
    died = (life < seen).ravel()
    lives = pd.DataFrame({"trial": trial, "replicate": replicate, "age": np.minimum(life, seen).ravel()})
    lives = lives.assign(
        run=trial * replicates + replicate, diet="herbivore", died=died * 1, censored=~died * 1
    )
    both = pd.concat([lives.assign(group="all"), lives[lacks == 0].assign(group="horns")])
    return both.groupby(["trial", "run", "replicate", "diet", "group", "age"], as_index=False).sum()


def chance(hazard, age):
    return ((1 - 0.8 * hazard) ** age + (1 - 1.2 * hazard) ** age) / 2


@pytest.fixture(scope="module")
def known_hazards():
    return simulated(np.random.default_rng(5), 600, 10, (0.1, 0.3))


def test_censoring_leaves_the_curve_unbiased_and_covered(known_hazards):
    curves = kaplan_meier(known_hazards, ages=[4]).query("group == 'horns'")
    truth = chance(0.1, 4)
    assert curves["survival"].mean() == pytest.approx(truth, abs=0.004)
    assert ((curves["low"] <= truth) & (truth <= curves["high"])).mean() == pytest.approx(0.95, abs=0.025)


def test_a_known_trait_effect_is_recovered_and_covered(known_hazards):
    effects = trait_effects(known_hazards, horizon=5)
    having, lacking = (chance(hazard, np.arange(1, 6)).sum() for hazard in (0.1, 0.3))
    assert effects["with_trait"].mean() == pytest.approx(having, rel=0.01)
    assert effects["without_trait"].mean() == pytest.approx(lacking, rel=0.01)
    for low, high, truth in (
        ("low", "high", having - lacking),
        ("ratio_low", "ratio_high", having / lacking),
    ):
        assert ((effects[low] <= truth) & (truth <= effects[high])).mean() == pytest.approx(0.95, abs=0.025)


def test_a_trait_that_everyone_has_gets_no_effect():
    rows = [(0, 2, 0), (3, 1, 1)]
    assert trait_effects(pd.concat([table(rows), table(rows, "horns")])).empty


def test_a_short_run_is_not_credited_with_a_longer_ones_rounds():
    def immortal(age, scenario):
        rows = [table([(age, 0, 2)]), table([(age, 0, 1)], "horns")]
        return pd.concat(rows).assign(scenario=scenario, replicate=0)

    effects = trait_effects(pd.concat([immortal(3, "short"), immortal(50, "long")]))
    assert effects[["scenario", "with_trait"]].to_numpy().tolist() == [["short", 3], ["long", 50]]


def test_without_censoring_the_effect_is_that_of_the_species_table():
    # A closed community that dies out, so every life is seen to its end.
    run = evosim.simulate(
        {"rounds": 60, "scale": 0.3, "species.arrivals": 0, "climate": {"trend": 0.05, "period": 20}}
    )
    assert run.summary["final_species"] == 0
    herbivores = run.species.query("diet == 'herbivore'")
    means = herbivores.groupby(herbivores["traits"].str.contains("cooling_frills"))["rounds_survived"].mean()
    row = trait_effects(run.survival).query("diet == 'herbivore' and trait == 'cooling_frills'").iloc[0]
    assert (row["with_trait"], row["without_trait"]) == pytest.approx((means[True], means[False]))


def test_no_species_gives_empty_tables():
    run = evosim.simulate({"rounds": 2, "species": {"initial": 0, "arrivals": 0}, "climate.amplitude": 0})
    assert kaplan_meier(run.survival).empty
    assert trait_effects(run.survival).empty
