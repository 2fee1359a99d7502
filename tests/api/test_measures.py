"""A user's own measures, in a config and as functions."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
import pytest

import evosim
from evosim import ConfigError
from tests.experiment.jobs import SMALL, run_small

pytestmark = pytest.mark.usefixtures("workspace")

BASE = {"rounds": 40, "scale": 0.05, "climate": {"period": 10, "terms": 3}, "record": {"burn_in": 10}}
STATISTICS = {
    "mean": pd.Series.mean,
    "min": min,
    "max": max,
    "sd": np.std,
    "cv": lambda values: np.std(values) / np.mean(values),
    "last": lambda values: values.iloc[-1],
    "slope": lambda values: np.polyfit(values.index, values, 1)[0],
    "autocorrelation": pd.Series.autocorr,
}


@pytest.mark.parametrize("every", [1, 7])
def test_each_statistic_reads_every_round_from_first_to_last(every):
    measures = {name: {"column": "species", "from": 5, "to": 30, "statistic": name} for name in STATISTICS}
    summary = evosim.simulate(BASE | {"measures": measures}, {"record.every": every}).summary
    species = evosim.simulate(BASE).rounds["species"].loc[5:30]
    for name, statistic in STATISTICS.items():
        assert summary[name] == pytest.approx(statistic(species)), name


def test_rows_of_a_round_are_added_up_over_the_summarised_rounds():
    measures = {
        "hunters": {"table": "sizes", "where": {"diet": "Carnivore"}, "column": "population"},
        "furred": {
            "table": "traits",
            "where": {"trait": "heavy fur"},
            "column": "species",
            "statistic": "last",
        },
        "caught": {"table": "catches", "column": "kills"},
        "heads": {"table": "abundances", "column": "population"},
    }
    run = evosim.simulate(BASE | {"measures": measures})
    late = run.rounds.loc[11:].mean()
    assert run.summary[list(measures)].tolist() == pytest.approx(
        [
            late["carnivore_population"],
            run.traits.query("trait == 'heavy_fur'")["species"].iloc[-1],
            late["deaths_predation"],
            run.summary["mean_population"],
        ]
    )


@pytest.mark.parametrize(
    ("measures", "message"),
    [
        ({"m": {"column": "specis"}}, "Did you mean 'species'"),
        ({"m": {"column": "species", "statistic": "median"}}, "unknown statistic"),
        ({"m": {"column": "species", "from": 30, "to": 20}}, "measures.m"),
        ({"m": {"column": "species", "to": 41}}, "takes rounds 11 to 41, and the run has 0 to 40"),
        ({"m": {"table": "traits", "column": "species", "where": {"trait": "horn"}}}, "Did you mean 'horns'"),
        ({"m": {"column": "species", "where": {"diet": "carnivore"}}}, "measures.m.where.diet"),
        ({"mean_species": {"column": "species"}}, "mean_species"),
        ({"replicate": {"column": "species"}}, "replicate"),
        ({"run": len}, "run"),
        ({"mean_species": len}, "mean_species"),
        ([len], "should map names to functions"),
    ],
)
def test_a_wrong_measure_is_refused_before_anything_runs(measures, message, workspace):
    with pytest.raises(ConfigError, match=message):
        evosim.run_experiment(BASE, out="out", measures=measures)
    assert not list(workspace.iterdir())


def test_a_measure_is_stored_without_its_table_and_works_like_a_built_in_one(saved_figures):
    name = "<b>$rich$"
    measures = {name: {"column": "species"}, "coded": lambda run: run.rounds["species"][1:].mean()}
    design = {"design": "sobol", "samples": 8, "vary": {"climate.amplitude": {"from": 0, "to": 1}}}
    thin = {"record": {"tables": [], "species": None, "every": 5}, "sweep": design}
    run_small("out", thin, measures=measures, replicates=2)
    results = evosim.load_results("out")
    assert results.tables == ()
    for method in (results.aggregate, results.compare, results.sensitivity):
        built_in = method("mean_species").select_dtypes("number")
        for own in measures:
            pd.testing.assert_frame_equal(method(own).select_dtypes("number"), built_in)
    page = results.report().read_text(encoding="utf-8")
    assert ("Your own measures" in page, "&lt;b&gt;$rich$" in page, name in page) == (True, True, False)
    assert results.replay(1).summary[name] == results.summary.loc[1, name]


def test_a_changed_function_makes_a_new_experiment_and_the_same_one_resumes():
    def folder(source):
        cell = {}
        exec(source, cell)
        return run_small(None, measures={"m": cell["m"]}, replicates=1).folder

    first = folder("K = 2\ndef m(run): return K * len(run.rounds)")
    assert folder("K = 2\n\n\ndef m(run):\n    return K * len(run.rounds)  # moved") == first
    assert folder("K = 3\ndef m(run): return K * len(run.rounds)") != first
    assert folder("K = 2\ndef m(run): return K + len(run.rounds)") != first


def test_a_function_reaches_other_processes_and_may_ask_for_any_table():
    measures = {"kills": lambda run: run.table("catches")["kills"].sum()}
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        results = evosim.run_experiment(SMALL, out="out", client=pool, measures=measures, replicates=1)
    assert results.summary["kills"].tolist() == results.table("kills").groupby("run")["kills"].sum().tolist()


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda run: 1 / run.replicate, "m raised ZeroDivisionError"),
        (lambda run: run.replicate or "x", "a str"),
    ],
)
def test_a_function_that_fails_costs_only_its_run(function, message):
    with pytest.warns(evosim.EvosimWarning, match=message):
        results = run_small("out", measures={"m": function}, replicates=2)
    assert (results.summary["m"].tolist(), len(results.failures)) == ([1] * 4, 4)


def test_tables_on_request_are_the_same_stored_or_made_afresh():
    results = run_small("out", {"record.tables": ["abundances", "catches"]}, replicates=1)
    for name in ("abundances", "catches"):
        stored = results.table(name, runs=3).iloc[:, 4:]
        pd.testing.assert_frame_equal(run_small(False, replicates=1).replay(3).table(name), stored)
