"""`until`, `find` and `fit`, on the real models."""

import os
import shlex
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import evosim
from evosim import ConfigError, EvosimWarning
from evosim.cli.app import commands
from evosim.ecosystem.model import Ecosystem
from evosim.inference.until import estimates
from evosim.report.answers import answer_methods
from evosim.report.study import Study
from tests.experiment.jobs import evosim_process, wait_until

TINY = {"scale": 0.02, "rounds": 20, "climate": {"sd": 0.1, "period": 10, "terms": 3}}
HEAT = {"vary": {"climate.mean": (0, 2)}, "where": {"mean_species": 20}, "max_runs": 200}
HOLE = {"watering_hole.size": (2000, 40000)}


def counts(**overrides):
    return evosim.simulate(TINY, {"watering_hole.size": 6000} | overrides, seed=99).rounds[
        ["round", "population"]
    ]


def methods(results):
    return " ".join(answer_methods(Study([results]), results.manifest.answer))


def command(*arguments):
    Path("tiny.yaml").write_text(str(TINY))
    return CliRunner().invoke(commands, [str(part) for part in arguments])


def test_until_stops_at_the_first_count_that_is_enough_whatever_the_folder_holds():
    config = TINY | {"record.tables": [], "scenarios": {"mild": {}, "warm": {"climate.mean": 0.3}}}
    results = evosim.run_experiment(config, out="out", until={"mean_species": 1.2}, replicates=3)
    (row,) = results.compare("mean_species").itertuples()
    assert row.n > 10 and row.high - row.difference <= 1.2
    assert results.answer.startswith(f"With {row.n} replicates, every difference from mild in mean_species")
    assert results.answer.split(":")[0] in results.report().read_text(encoding="utf-8")
    evosim.run_experiment(config, out="out", replicates=row.n + 10)
    again = evosim.run_experiment(config, out="out", until={"mean_species": 1.2}, replicates=3, workers=3)
    assert again.answer == results.answer


@pytest.mark.parametrize("scenarios", [{}, {"a": {}, "b": {"climate.mean": 0.01}}])
def test_ten_runs_without_a_collapse_do_not_look_certain(scenarios):
    results = evosim.run_experiment(TINY | {"scenarios": scenarios}, out=False, until={"collapsed": 0.1})
    assert results.estimates["estimate"][0] == 0
    assert results.estimates["n"][0] >= 35
    assert "the share of collapsed runs is known" in results.answer
    assert "collapsed if any round from 1 to 20 ends with no species." in results.answer
    assert "was within ± 0.1 for collapsed" in methods(results)


def test_an_answer_about_collapse_names_the_settings_of_the_rule_that_differ():
    config = TINY | {
        "record": {"burn_in": 4, "collapse_below": 5},
        "scenarios": {"a": {}, "b": {"rounds": 30}},
    }
    found = evosim.find(config, out=False, **HEAT | {"where": {"collapsed": 0.5}})
    rule = "any round from 5 to rounds (20 to 30 here) ends with fewer than 5 species."
    assert (
        found.answer.startswith("In a, the share of collapsed runs rises past 0.5") and rule in found.answer
    )
    assert (
        "climate.mean from 0 to 2 for the value at which collapsed, averaged over runs, crosses 0.5"
        in methods(found)
    )
    assert rule in methods(found)


def test_the_interval_for_paired_shares_is_newcombes():
    """By his formula, when 20 pairs agree on yes and 16 on no, and 12 and 2 differ."""
    pairs = np.repeat([[1, 1], [0, 1], [1, 0], [0, 0]], [20, 12, 2, 16], axis=0)
    runs = pd.DataFrame(pairs).melt(var_name="scenario", ignore_index=False).reset_index(names="replicate")
    found = estimates(runs, "value", ["scenario"], {"scenario": 0}).iloc[0]
    z, ours, theirs = 1.959964, 0.64, 0.44
    arms = [
        [
            abs((p + z * z / 100 + s * z * np.sqrt(p * (1 - p) / 50 + z * z / 1e4)) / (1 + z * z / 50) - p)
            for s in (-1, 1)
        ]
        for p in (ours, theirs)
    ]
    link = (20 * 16 - 12 * 2 - 25) / np.sqrt(32 * 18 * 22 * 28)
    below, above = (
        np.sqrt(a * a - 2 * link * a * b + b * b) for a, b in zip(arms[0], arms[1][::-1], strict=True)
    )
    assert [found["low"], found["high"]] == pytest.approx([0.2 - below, 0.2 + above])


def test_find_agrees_with_many_runs_on_either_side_and_compares_scenarios(saved_figures):
    saved_figures.append("threshold")
    config = TINY | {"scenarios": {"usual": {}, "$harsh<": {"exposure.severity": 10}}}
    found = evosim.find(config, out="out", **HEAT | {"max_runs": 400})
    assert list(found.estimates) == ["scenario", "value", "low", "high", "runs"]
    assert found.estimates["runs"].sum() == len(found.summary) <= 400
    assert found.summary["replicate"].is_unique and found.differences["high"][0] < 0
    usual = found.estimates.iloc[0]
    sides = {"sweep.vary": {"climate.mean": [usual["low"] - 0.02, usual["high"] + 0.02]}, "record.tables": []}
    means = evosim.run_experiment(TINY, sides, out=False, replicates=100, seed=1).aggregate("mean_species")[
        "mean"
    ]
    assert means[0] > 20 > means[1]
    stored = evosim.load_results("out")
    assert (
        stored.estimates.equals(found.estimates)
        and stored.replay(150).summary["mean_species"] == stored.summary["mean_species"][150]
    )
    page = stored.report().read_text(encoding="utf-8")
    assert page.index("falls past 20") < page.index("<img") and "$harsh&lt;" in page

    drawn = pd.read_csv("out/figures/threshold.csv").query("view == 'Whole range' and scenario == 'usual'")
    dots, fit, crossing = (drawn[drawn["kind"] == kind] for kind in ("runs", "fit", "crossing"))
    runs = stored.summary.query("scenario == 'usual'").groupby("climate.mean")["mean_species"]
    assert dots["n"].sum() == usual["runs"] and dots["n"] @ dots["mean"] == pytest.approx(runs.sum().sum())
    assert dots.iloc[0][["value", "mean"]].tolist() == pytest.approx([0, runs.mean()[0]])
    assert fit["mean"].is_monotonic_decreasing and runs.size().to_numpy() @ fit["mean"] == pytest.approx(
        runs.sum().sum()
    )
    ends = crossing.iloc[0][["value", "value_low", "value_high"]]
    assert ends.tolist() == pytest.approx(usual[["value", "low", "high"]].tolist())


def test_for_a_count_find_gives_the_first_value_past_the_level():
    founders = {"founders": lambda run: run.rounds["species"][0]}
    options = {"vary": {"species.initial": (0, 100)}, "where": {"founders": 36.5}, "measures": founders}
    config = TINY | {"scale": 1, "rounds": 1, "species.arrivals": 0, "climate": {"sd": 0}}
    found = evosim.find(config, out=False, **options)
    assert found.estimates.iloc[0][["value", "low", "high"]].tolist() == [37, 37, 37]


def test_a_larger_budget_goes_on_from_a_smaller_one():
    options = HEAT | {"within": 1e-4, "max_runs": 130}
    with pytest.warns(EvosimWarning, match="The budget of 85 runs ran out before"):
        evosim.find(TINY, out="out", **options | {"max_runs": 85})
    with pytest.warns(EvosimWarning, match="The budget of 130 runs"):
        grown, whole = (evosim.find(TINY, out=out, **options) for out in ("out", "whole"))
    assert grown.summary.equals(whole.summary) and grown.answer == whole.answer


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        (
            ["descent.size_mutation=0:1", "--where", "mean_species=20"],
            "stays above 20 from descent.size_mutation = 0 to 1",
        ),
        (
            ["climate.mean=-2:2", "--where", "mean_species=20"],
            "crosses 20 more than once: at climate.mean between",
        ),
        (["climate.mean=0:0.1", "--where", "collapse_round=5"], "is undefined in every run"),
        (
            ["climate.mean=0:2", "--where", "mean_species=20", "--max-runs", "5"],
            "The budget of 5 runs ran out",
        ),
    ],
)
def test_a_search_without_an_answer_ends_with_a_sentence_and_a_report(arguments, sentence):
    done = command("find", "tiny.yaml", *arguments, "--out", "out")
    assert (done.exit_code, sentence in done.output) == (1, True), done.output
    assert sentence in Path("out/report.html").read_text(encoding="utf-8")
    assert evosim.load_results("out").estimates["value"].isna().all()


@pytest.mark.parametrize(
    ("arguments", "sentence"),
    [
        (
            ["run", "tiny.yaml", "--until", "mean_species=0.01", "--max-runs", "25"],
            "ran out at 25 replicates",
        ),
        (
            ["run", "tiny.yaml", "--until", "mean_species=1e-300", "--max-runs", "25"],
            "would take more runs than are allowed",
        ),
        (["run", "tiny.yaml", "--until", "collapse_round=1"], "is defined too seldom"),
        (["fit", "tiny.yaml", "scale=0.01:0.1", "--to", "counts.csv", "--max-runs", "20"], "There is no fit"),
    ],
)
def test_other_questions_without_an_answer_do_too(arguments, sentence):
    counts().to_csv("counts.csv", index=False)
    done = command(*arguments, "--out", "out", "--set", "record.tables=[]")
    assert (done.exit_code, sentence in done.output) == (1, True), done.output
    assert sentence in Path("out/report.html").read_text(encoding="utf-8")


def test_failed_and_undefined_runs_are_counted(monkeypatch):
    simulate = Ecosystem.simulate
    monkeypatch.setattr(
        Ecosystem, "simulate", lambda *a: 1 / 0 if a[2].replicate in (3, 80) else simulate(*a)
    )
    measures = {"some": lambda run: None if run.replicate == 5 else run.summary["mean_species"]}
    options = HEAT | {"where": {"some": 20}, "measures": measures, "out": "out", "max_runs": 100}
    with pytest.warns(EvosimWarning, match="2 runs failed.*ZeroDivisionError.*In 1 run, some is undefined"):
        first = evosim.find(TINY, **options)
    monkeypatch.setattr(Ecosystem, "simulate", simulate)
    with pytest.warns(EvosimWarning, match="2 runs failed"):
        assert evosim.find(TINY, **options).answer == first.answer


@pytest.mark.parametrize(
    "arguments",
    [
        ["find", "tiny.yaml", "climate.mean=0:2", "--where", "collapsed=0.5", "--max-runs", "150"],
        ["fit", "tiny.yaml", "watering_hole.size=2000:40000:log", "--to", "counts.csv", "--max-runs", "180"],
    ],
    ids=["find", "fit"],
)
def test_workers_and_a_kill_change_no_answer(arguments):
    counts().to_csv("counts.csv", index=False)
    assert command(*arguments, "--no-report", "--workers", 1, "--out", "one").exit_code == 0
    with evosim_process(*arguments, "--workers", 3, "--out", "three") as process:
        wait_until(lambda: len(list(Path("three").glob("runs/from*"))) > 2, process)
        os.kill(process.pid, signal.SIGKILL)
    assert not Path("three/report.html").exists()
    assert command(*arguments, "--no-report", "--workers", 3, "--out", "three").exit_code == 0
    one, three = map(evosim.load_results, ("one", "three"))
    assert one.manifest.answer == three.manifest.answer and one.summary.equals(three.summary)
    assert command(*shlex.split(one.command)[1:], "--no-report").exit_code == 0
    assert evosim.load_results("one-again").answer == one.answer


def test_find_works_for_a_game():
    config = {"model": "arena", "players": ["random"] * 3}
    found = evosim.find(
        config, vary={"turn_cap": (1, 40)}, where={"capped": 0.5}, max_runs=100, out=False, workers=1
    )
    value, lengths = (
        found.estimates["value"][0],
        evosim.run_experiment(config, out=False, replicates=60, workers=1).summary["length"],
    )
    assert abs(value - lengths.median()) <= 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"vary": {"climate.men": (0, 1)}}, "Did you mean 'mean'"),
        ({"vary": {"climate.mean": (1, 0)}}, "needs from < to"),
        ({"vary": {"climate.mean": [0, 1, 2]}}, "should be a range"),
        ({"vary": {"climate.amplitude": (0, 1)}}, "has no effect while climate.sd is set"),
        ({"vary": HOLE | {"scale": (0.1, 1)}}, "one setting"),
        ({"where": {"mean_specis": 1}}, "Did you mean 'mean_species'"),
        ({"where": {"collapsed": 50}}, "between 0 and 1"),
        ({"max_runs": 0}, "max_runs"),
        ({"where": {"mean_species": 1e200}}, "a number from -1e100 to 1e100"),
    ],
)
def test_a_wrong_question_is_named(change, message):
    with pytest.raises(ConfigError, match=message):
        evosim.find(TINY, **HEAT | change)
