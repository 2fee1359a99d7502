import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import evosim
from evosim.cli.app import commands
from evosim.experiment.definition import define
from evosim.experiment.plan import Plan
from evosim.inputs.censuses import read_census
from evosim.model_base import Request
from evosim.report.answers import answer_methods, answer_section
from evosim.report.parts import Picture
from evosim.report.study import Study

WEB = {
    "model": "foodweb",
    "rounds": 10,
    "spin_up": 5,
    "area": 0.05,
    "climate": {"sd": 0},
    "species.immigration": 0,
    "species": {"pool": 12, "carnivore_share": 0, "mass": {"from": 0.01, "to": 0.1}, "optimum_margin": 1},
}
ECOSYSTEM = {"scale": 0.01, "rounds": 10, "climate": {"sd": 0}}
QUIETLY = {"out": False, "quiet": True, "workers": 1}


def counted(config, overrides=None, rounds=range(1, 11), seed=7):
    plan = Plan(define(config, overrides))
    run = plan.model.take_census(plan.case(0)[0], Request(seed), rounds)
    return run.tables["census"].to_pandas(), run.summary


@pytest.mark.parametrize("config", [WEB, ECOSYSTEM])
def test_a_runs_census_is_its_abundances_and_detection_only_thins_it(config):
    run = evosim.simulate(config, seed=7)
    truth = run.table("abundances").query("round in (2, 3, 7)")[["round", "id", "population"]]
    (whole, summary), (thinned, same) = (
        counted(config, {"record.detection": chance}, [2, 3, 7]) for chance in (1, 0.3)
    )
    assert np.array_equal(whole, truth)
    assert summary == same and summary["final_population"] == run.summary["final_population"]
    scores = (thinned["count"] - 0.3 * whole["count"]) / np.sqrt(0.21 * whole["count"])
    assert abs(scores.mean()) < 3 / len(scores) ** 0.5 and 0.7 < scores.std() < 1.3


@pytest.mark.parametrize(
    ("config", "time", "times", "rounds"),
    [
        (WEB, "visit", [10, 20, 40], [3, 4, 6]),
        (WEB, "year", [2000, 2002, 2006], [3, 5, 9]),
        (WEB | {"rounds_per_year": 2}, "year", [2000, 2001, 2003], [3, 5, 9]),
        (WEB | {"rounds_per_year": 12}, "date", ["2020-01-31", "2020-02-28", "2020-05-02"], [3, 4, 6]),
        (ECOSYSTEM, "year", [2000, 2002, 2006], [3, 4, 6]),
        (ECOSYSTEM, "round", [10, 12, 16], [3, 5, 9]),
    ],
)
def test_a_run_is_counted_at_the_same_times_after_its_burn_in(config, time, times, rounds):
    plan = Plan(define(config, {"record.burn_in": 2}))
    assert (
        plan.model.census_rounds(plan.case(0)[0], read_census(pd.DataFrame({time: times, "a": 1}))) == rounds
    )


@pytest.mark.parametrize(
    ("config", "census", "options", "words"),
    [
        (WEB, "portal-rodents", {}, "rounds 1 to 37, and the run ends at 10"),
        (WEB, pd.DataFrame({"month": [1, 2], "a": 1}), {}, "one survey.*rounds_per_year to 12"),
        (WEB, pd.DataFrame({"year": [1, 2], "a": 1}), {"hold_out": "synchrony"}, "has no synchrony"),
        (WEB, "portal-rodents", {"hold_out": "richnes"}, "richness"),
        (WEB, "portal-rodents", {"to": "counts.csv"}, "either"),
        (WEB, None, {"to": "counts.csv", "hold_out": "richness"}, "needs --census"),
    ],
)
def test_a_mistake_is_named_before_any_run(config, census, options, words):
    with pytest.raises(evosim.ConfigError, match=words):
        evosim.fit(config, vary={"species.noise": (0, 1)}, census=census, **options)


@pytest.mark.parametrize(
    ("days", "split"),
    [([0, 1, 365, 366], True), ([0, 1, 2, 30, 31, 32], True), ([0, 1, 2, 4], False), ([0, 7, 365], False)],
)
def test_surveys_that_take_several_days_are_pointed_out(days, split, recwarn):
    dates = pd.Timestamp("2020-09-14") + pd.to_timedelta(days, "D")
    evosim.analysis.patterns(pd.DataFrame({"date": dates, "vole": range(1, len(days) + 1)}))
    assert any("give all its rows one date" in str(one.message) for one in recwarn) == split


def test_a_census_is_like_the_runs_that_made_it_and_unlike_others():
    census = counted(WEB)[0]
    like, unlike = (
        evosim.patterns(census, WEB, {"record.detection": chance}, replicates=40, **QUIETLY)
        for chance in (1, 0.2)
    )
    assert list(like.statistics["observed"]) == pytest.approx(list(evosim.analysis.patterns(census)))
    inside = like.statistics.query("low <= observed <= high")["statistic"]
    assert f"range of 40 runs in {len(inside)} of 9 patterns" in like.answer and "individuals" in list(inside)
    assert "higher than the runs in individuals" in unlike.answer
    assert "taylor_exponent" in like._repr_html_()

    study = Study(like)
    pictures = [
        part for part in answer_section(study, like.manifest.answer).parts if isinstance(part, Picture)
    ]
    drawn = {part.name: evosim.plots.frame_of(part.draw()) for part in pictures}
    totals = drawn["species-counts"].groupby(["source", "time"])["count"].sum()
    assert list(totals["census"]) == list(census.groupby("round")["count"].sum())
    assert totals["run"].mean() == pytest.approx(like.summary["individuals"][0])
    dots = drawn["taylor"].query("source == 'run'")
    slope = np.polyfit(np.log(dots["mean"]), np.log(dots["variance"]), 1)[0]
    assert slope == pytest.approx(like.summary["taylor_exponent"][0])
    assert "12 species at 10 times" in " ".join(answer_methods(study, like.manifest.answer))


def test_the_command_prints_the_patterns_and_can_be_repeated_from_its_folder(workspace):
    alone = CliRunner().invoke(commands, ["patterns", "portal-rodents"])
    assert "21 species at 37 times" in alone.output and "1.473" in alone.output
    arguments = ["patterns", "portal-rodents", "portal", "--replicates", "3", "--out", "first", "--no-report"]
    assert "too narrow" in CliRunner().invoke(commands, arguments).output
    first = evosim.load_results("first")
    assert CliRunner().invoke(commands, [*shlex.split(first.command)[1:], "--no-report"]).exit_code == 0
    assert evosim.load_results("first-again").statistics.equals(first.statistics)
    with pytest.raises(evosim.ConfigError, match="only an ecological"):
        evosim.patterns("portal-rodents", {"model": "arena"})


def test_runs_that_lack_a_pattern_are_counted_in_the_answer():
    with pytest.warns(evosim.EvosimWarning, match="leave out up to 3 runs"):
        evosim.patterns(counted(WEB)[0], WEB, {"record.detection": 1e-9}, replicates=3, **QUIETLY)


@pytest.fixture(scope="module")
def fitted():
    """Its counts are ten times too high, which only `individuals` can tell."""
    census = counted(WEB, {"species.noise": 0.6})[0].eval("count = 10 * count")
    vary = {"species.noise": (0, 1), "species.pool": (10, 14)}
    return evosim.fit(WEB, vary=vary, census=census, hold_out="individuals", max_runs=130, **QUIETLY)


def test_a_held_out_pattern_is_predicted_and_has_no_part_in_the_fit(fitted):
    assert fitted.estimates["low"][0] > 0.3
    assert "individuals" not in fitted.manifest.answer.facts["statistics"]
    assert fitted.manifest.answer.reached
    assert "Held out of the fit, individuals" in fitted.answer and "is outside that" in fitted.answer
    assert "--hold-out individuals --max-runs 130 --census " in fitted.command


def test_scenarios_are_paired_over_the_posteriors_draws_and_win_over_them(fitted):
    scenarios = {"control": {}, "same": {}, "warm": {"climate.mean": 4}, "fixed": {"species.pool": 3}}
    measures = {
        "noise": lambda run: run.settings.species.noise,
        "pool": lambda run: run.settings.species.pool,
    }
    found = evosim.predict(
        fitted, scenarios, {"rounds": 5}, draws=20, measures=measures, quiet=True, workers=1
    )
    found = found.set_index(["scenario", "measure"]).sort_index()
    noise, posterior = found.loc["control", "noise"], fitted.posterior["species.noise"]
    assert posterior.min() <= noise["low"] < noise["high"] - 0.1 < posterior.max() and noise["n"] == 20
    assert not found.loc["same"].filter(like="difference").any(axis=None)
    assert found.loc[("warm", "mean_population"), "difference_high"] < 0
    assert list(found.loc[("fixed", "pool"), ["low", "high"]]) == [3, 3]
    with pytest.raises(evosim.ConfigError, match="Did you mean 'mean'"):
        evosim.predict(fitted, {"warm": {"climate.men": 4}})
