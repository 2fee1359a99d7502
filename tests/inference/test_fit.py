"""`fit`: what it finds, what it refuses, and how sure it is."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import evosim
from evosim import ConfigError, EvosimWarning
from evosim.api.experiments import carry_out
from evosim.config.errors import Place
from evosim.experiment.definition import define
from evosim.experiment.job import JobOptions
from evosim.inference.asking import with_ranges
from evosim.inference.fit import Fit
from evosim.inference.observed import from_table
from evosim.inference.posteriors import failing, sample
from tests.inference.test_questions import HOLE, TINY, command, counts, methods


def statistics(fit):
    return fit.statistics.set_index("statistic")


@pytest.mark.filterwarnings("ignore:descent has no effect")
@pytest.mark.parametrize("shared", [False, True])
def test_fit_finds_the_setting_that_made_the_data(shared, saved_figures):
    saved_figures += ["posterior", "fitted"] * shared
    climate = {"climate.seed": 4} if shared else {}
    data = counts(**climate).astype({"population": float})
    data.loc[[3, 11], "population"] = None
    fit = evosim.fit(
        TINY, climate, vary=HOLE | {"descent.size_mutation": (0, 1)}, to=data, max_runs=300, out="out"
    )
    hole, idle = fit.estimates.itertuples()
    assert hole.low < 6000 < hole.high < 14000 and idle.high - idle.low > 0.8
    assert (
        "did not narrow descent.size_mutation" in fit.answer and fit.manifest.answer.facts["curves"] == shared
    )
    assert fit.posterior["weight"].sum() == pytest.approx(1) and len(fit.summary) == 300
    fit.report()
    assert {path.name for path in Path("out/figures").glob("*.png")} == {"posterior.png", "fitted.png"}
    assert "data.csv (population in 21 rounds from 0 to 20)" in methods(fit)
    assert "uniform priors for watering_hole.size from 2000 to 40000 and" in methods(fit)
    assert f"population (means over {19 if shared else 3} spans of rounds, spread, mean step" in methods(fit)

    pd.testing.assert_frame_equal(pd.read_csv("out/figures/posterior.csv"), fit.posterior)
    curves = pd.read_csv("out/figures/fitted.csv")
    np.testing.assert_array_equal(curves.query("source == 'data'")["value"], data["population"])
    assert curves["run"].dropna().unique().tolist() == list(range(240, 300))
    assert curves.query("run == 270")["value"].tolist() == fit.replay(270).rounds["population"].tolist()
    spread = statistics(fit).loc["population: spread"]
    spreads = curves.query("round not in (3, 11)").groupby("run")["value"].std(ddof=0)
    assert spread["observed"] == pytest.approx(data["population"].std(ddof=0))
    assert spread[["low", "median", "high"]].tolist() == pytest.approx(spreads.quantile([0.025, 0.5, 0.975]))


def test_fit_takes_one_row_of_measures_and_says_when_nothing_fits():
    config = TINY | {"measures.late": {"column": "population", "from": 15}}
    late = np.mean(
        [evosim.simulate(config, {"watering_hole.size": 6000}, seed).summary["late"] for seed in range(9)]
    )
    fit = evosim.fit(config, vary=HOLE, to=pd.DataFrame({"late": [late]}), max_runs=130, out="out")
    assert fit.estimates["low"][0] < 6000 < fit.estimates["high"][0] < 14000 and fit.report().exists()
    with pytest.warns(EvosimWarning, match="Nothing in these ranges fits"):
        evosim.fit(TINY, vary=HOLE, to=counts().assign(population=10**5), max_runs=130, out=False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("round,populaton\n1,5\n", "Did you mean 'population'"),
        ("round,population\n1,5\n21,5\n", "line 3: round: 21 is out of range.*0 to 20, the rounds of a run"),
        ("round,population\n1,5\n2,many\n", "line 3: population: 'many' is not a number"),
        ("round,population\n1,5\n1,6\n", "line 3: has round 1 twice"),
        ("year,population\n1,5\n2,6\n", "needs a column called round"),
        ("round,population\n1,NA\n", "holds no values"),
        ("round,population\n1,1e200\n", "out of range. Allowed: a number from -1e100 to 1e100"),
        ("round,collapsed\n1,0\n", "collapsed sums up a whole run"),
        ("collapsed\n0.3\n", "'0.3' is neither true nor false"),
    ],
)
def test_wrong_data_is_named_before_anything_runs(text, message):
    Path("counts.csv").write_text(text)
    with pytest.raises(ConfigError, match=message):
        evosim.fit(TINY, vary=HOLE, to="counts.csv", out="out")
    assert not Path("out").exists()


def test_a_straight_line_is_refused_for_its_smoothness():
    rounds = np.arange(50, 87)
    pd.DataFrame({"round": rounds, "population": np.linspace(300, 2000, 37)}).to_csv("line.csv", index=False)
    Path("pond.yaml").write_text("{scale: 0.1, rounds: 86, record: {burn_in: 49}, climate: {sd: 0}}")
    ranges = ["watering_hole.size=1000:100000:log", "climate.noise.sd=0:0.6"]
    done = command("fit", "pond.yaml", *ranges, "--to", "line.csv", "--max-runs", 130, "--out", "out")
    fit = evosim.load_results("out")
    assert done.exit_code == 1 and fit.answer.startswith("Nothing in these ranges fits")
    assert (
        "population: mean step is 47, against" in fit.answer
        and statistics(fit)["fails"]["population: mean step"]
    )
    assert re.search(r"population: mean step +47.22 .* fails", done.output)
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert len(statistics(fit)) == 8 and all(name in page for name in statistics(fit).index)


@pytest.mark.parametrize("size", [1, 8, 100])
def test_the_check_seldom_fails_a_run_like_the_others_however_many_statistics(size):
    runs, floor = np.random.default_rng(0).exponential(size=(400, 61, size)), np.full(size, 1e-9)
    assert 0.02 < np.mean([failing(one[1:], one[0], floor).any() for one in runs]) < 0.08
    runs[:, 0, 0] = 30
    assert all(failing(one[1:], one[0], floor)[0] for one in runs)


@pytest.mark.parametrize(
    ("statistic", "observed", "ends"),
    [
        (lambda x: 0 * x + 7, 7, (0.025, 0.975)),
        (lambda x: np.maximum(0.3 - x, 0), 0, (0.3175, 0.9825)),
        (lambda x: np.maximum(0.9 - x, 0), 0, (0.9025, 0.9975)),
        (lambda x: 1.0 * (x < 0.3), 0.001, (0.3175, 0.9825)),
    ],
    ids=["constant", "mostly 0", "seldom 0", "near the ties"],
)
def test_runs_that_tie_stay_equally_likely(statistic, observed, ends):
    rng = np.random.default_rng(1)
    found = sample(lambda scores, _: statistic(ndtr(scores)), np.array([observed]), 1, 3000, rng)
    assert ndtr(found.quantiles([0.025, 0.975])[:, 0]) == pytest.approx(ends, abs=0.06 * np.ptp(ends))


def test_a_constant_column_narrows_nothing():
    data = evosim.simulate(TINY, seed=99).rounds[["round", "arrivals"]][1:]
    fit = evosim.fit(TINY, vary=HOLE, to=data, max_runs=300, out=False)
    assert fit.answer.startswith("The data did not narrow watering_hole.size.")
    assert fit.estimates["low"][0] < 4500 and fit.estimates["high"][0] > 37500


def test_a_collapse_can_be_fitted_and_is_defined():
    Path("fate.csv").write_text("Collapsed\nTRUE\n")
    fit = evosim.fit(TINY, vary={"climate.mean": (0, 3)}, to="fate.csv", max_runs=130, out="out")
    prior = fit.summary[:100]
    plain = prior["climate.mean"][prior["collapse_round"].notna()].quantile([0.025, 0.975])
    assert fit.estimates.loc[0, ["low", "high"]].tolist() == pytest.approx(plain.tolist(), abs=0.2)
    assert "collapsed if any round from 1 to 20 ends with no species" in fit.answer and fit.report().exists()


def test_any_budget_gives_in_a_used_folder_what_it_gives_in_a_new_one():
    def fit(out, runs):
        return evosim.fit(TINY, vary=HOLE, to=counts(), max_runs=runs, out=out)

    small, stored = fit("out", 127).manifest.answer, {p: p.read_bytes() for p in Path("out/runs").iterdir()}
    grown, whole = fit("out", 170), fit("whole", 170)
    assert grown.manifest.answer == whole.manifest.answer and grown.summary.equals(whole.summary)
    assert grown.table("fitted").equals(whole.table("fitted"))
    assert stored and all(path.read_bytes() == content for path, content in stored.items())
    assert fit("out", 127).manifest.answer == small


def test_a_fit_without_runs_to_check_it_says_so():
    with pytest.warns(
        EvosimWarning, match="The data is nearest to .* This is unchecked, since 5 fitted runs"
    ):
        evosim.fit(TINY, vary=HOLE, to=counts(), max_runs=105, out=False).report()


def test_a_statistic_that_is_held_out_is_checked_and_moves_no_estimate():
    def fit(species):
        data = pd.DataFrame({"mean_population": [60], "mean_species": [species]})
        definition = with_ranges(define(TINY), HOLE, Place("vary"))
        question = Fit(
            definition, None, lambda plan: replace(from_table(data, plan), held_out=["mean_species"]), 130
        )
        results = carry_out(question.plan, question, False, JobOptions(), True)
        assert list(results.statistics["fails"]) == [False, True] and "is outside that" in results.answer
        return results

    assert fit(1).estimates.equals(fit(900).estimates)
