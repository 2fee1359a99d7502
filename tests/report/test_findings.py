"""What the report and `Results` say about scenarios, sweeps and several folders."""

import numpy as np
import pandas as pd
import pytest

import evosim
from evosim import plots
from evosim.report.build import sections_of
from evosim.report.study import Study, as_study
from evosim.report.style import off_screen
from evosim.report.trends import contenders, leaders, trend_findings
from evosim.report.words import Measure, as_words, number, setting_text
from tests.report.looking import SMALL, clashes, experiment, pictures, prose, table_rows

BARE = {"record.tables": []}
POPULATION = "Mean population (individuals)"


@pytest.fixture(autouse=True)
def no_windows():
    with off_screen():
        yield


@pytest.fixture(scope="module")
def scenarios():
    kinds = {"calm": {}, "twin": {}, "<deadly>": {"climate.mean": 3}}
    return experiment(BARE | {"scale": 0.1, "climate.amplitude": 0.2, "replicates": 5, "scenarios": kinds})


@pytest.fixture(scope="module")
def grid():
    vary = {"climate.mean": [3, 0, -0.2], "species.arrivals": [500, 1000]}
    return experiment(BARE | {"scale": 0.1, "climate.amplitude": 0, "sweep": {"vary": vary}})


def test_a_scenario_differs_from_its_twin_by_exactly_0(scenarios):
    table = scenarios.compare("mean_population")
    assert table["scenario"].tolist() == ["twin", "<deadly>"]
    assert table.loc[0, ["difference", "low", "high", "n"]].tolist() == [0, 0, 0, 5]


def test_the_findings_give_the_summarys_numbers(scenarios):
    calm = scenarios.summary.query("scenario == 'calm'")["mean_population"].mean()
    text = prose(scenarios)
    assert f"to {number(calm)} (" in text
    assert "There is no one highest: calm and twin can't be told apart. It was lowest in “<deadly>”." in text
    assert "population was clearly lower in “<deadly>” (−100%), with no clear difference in twin" in text
    assert "collapsed in “<deadly>” (5 of 5 runs; risk 56.6 to 100%)" in text
    twin, deadly = (row[POPULATION] for row in table_rows(scenarios, "Differences from calm"))
    assert (twin.text, twin.strong, deadly.text, deadly.strong) == ("0", False, number(-calm), True)


def test_a_leader_stands_alone_only_if_it_beats_the_rest_replicate_by_replicate():
    values = {"a": [10, 20, 30], "close behind": [9, 19.1, 29], "erratic": [15, 10, 32], "last": [0, 10, 20]}
    runs = pd.DataFrame(values).rename_axis("replicate").reset_index().melt("replicate")
    assert leaders(runs, "value", "variable") == ["a", "erratic"]
    assert leaders(runs.query("variable != 'erratic'"), "value", "variable", lowest=True) == ["last"]


@pytest.mark.parametrize(
    ("means", "told"),
    [
        ({-0.2: 1, 0: 2, 3: 9}, "y rose from 1.00 to 9.00."),
        ({-0.2: 9, 0: 2, 3: 2}, "y fell from 9.00 to 2.00 (already at 0)."),
        ({-0.2: 2, 0: 9, 3: 1}, "y rose from 2.00 to 9.00 (at 0), then fell to 1.00."),
        ({-0.2: 8, 0: 1, 3: 9}, "y fell from 8.00 to 1.00 (at 0), then rose to 9.00."),
        ({-0.2: 5, 0: 5.1, 3: 5.2}, "y showed no clear trend."),
    ],
)
def test_a_sweeps_trend_is_stated_only_beyond_the_noise(grid, means, told):
    study = as_study(grid)
    swept, replicate = study.summary["climate.mean"], study.summary["replicate"]
    study.summary["y"] = swept.map(means) + 0.1 * (replicate - 1) * swept.rank(method="dense")
    by_mean, by_arrivals = (finding.text for finding in trend_findings(study, [Measure("y", "Y")]))
    assert by_mean.startswith(f"As climate mean went from −0.2 to 3, {told}")
    assert "showed no clear trend" in by_arrivals


def test_collapse_is_told_first_and_once(grid):
    first, _, second, *rest = prose(grid).splitlines()
    assert first.startswith("As climate mean went from −0.2 to 3, collapse risk rose from 0% to 100%.")
    assert second.startswith("The community collapsed")
    assert "collapsed in" not in "".join(rest)


@pytest.mark.parametrize(("step", "clear"), [(1e-13, False), (1e-4, True)])
def test_mere_rounding_is_no_difference(scenarios, grid, step, clear):
    study, swept = as_study(scenarios), as_study(grid)
    study.summary["mean_population"] = 500 * (1 + step * study.summary["case"])
    assert ("population was clearly higher" in prose(study)) == clear
    assert table_rows(study, "Differences from calm")[0][POPULATION].strong == clear
    assert (leaders(study.summary, "mean_population", "case") == [2]) == clear
    swept.summary["y"] = 500 * (1 + step * swept.summary["climate.mean"])
    assert ("y rose" in next(trend_findings(swept, [Measure("y", "Y")])).text) == clear


def test_contenders_are_within_the_margins_of_both():
    ranked = pd.DataFrame({"y": [10, 10, 5.1, 4.9], "low": [7, np.nan, 0, 0], "high": [10, np.nan, 9.1, 8.9]})
    assert contenders(ranked, "y")["y"].tolist() == [10, 10, 5.1]


def test_cases_that_tie_are_all_named():
    hare = {"name": "hare", "diet": "herbivore", "body_size": 2, "round": 30, "population": 6, "count": 9}
    config = {"scale": 0.1, "climate.amplitude": 0, "descent.share": 0.5, "introductions": [hare]}
    blow = {"climate.events": [{"round": 22, "shift": 9}]}
    late = {"climate.events": [{"round": 30, "shift": 9}]}
    text = prose(experiment(config | {"scenarios": {"one": blow, "twin": blow, "late": late}}))
    assert "lasting to the end: hare 100% (43.9 to 100) in one and twin." in text
    assert "3 deepest dips, too alike to rank, came with the event of round 22 or 30 in all 3 cases" in text
    assert "of the final population in one and twin." in text


def test_only_cycles_are_said_to_have_phases():
    for climate, told in (({}, True), ({"climate.amplitude": 0}, False), ({"climate.seed": 1}, False)):
        assert ("phase" in pictures(experiment(climate))["curves"].caption) == told


def test_a_settings_value_is_written_out():
    assert [as_words(x) for x in (1e12, -9.95, 0.1 + 0.2)] == ["1,000,000,000,000", "−9.95", "0.3"]
    assert [setting_text(x) for x in (1e6, 1e-300, 1 / 3)] == ["1000000", "1e-300", "0.333333"]


def test_another_baseline_turns_the_difference_round(scenarios):
    rows = table_rows(Study([scenarios], "<deadly>"), "Differences from <deadly>")
    assert [row[POPULATION].text[0] for row in rows] == ["+", "+"]
    with pytest.raises(evosim.ConfigError, match="calm"):
        scenarios.compare("mean_population", baseline="clam")


def test_results_and_runs_show_their_numbers_in_a_notebook_with_names_as_text(scenarios):
    shown = scenarios._repr_html_()
    assert "&lt;deadly&gt;" in shown
    assert "<deadly>" not in shown
    assert number(scenarios.aggregate("mean_species")["mean"][0]) in shown
    run = evosim.simulate(SMALL)
    assert number(run.summary["mean_population"]) in run._repr_html_()


def test_aggregate_pools_what_by_leaves_out_within_each_replicate(grid):
    table = grid.aggregate("mean_species", by="species.arrivals")
    assert list(table.columns) == ["species.arrivals", "mean", "low", "high", "n"]
    assert table["n"].tolist() == [3, 3]
    np.testing.assert_allclose(table["mean"], grid.summary.groupby("species.arrivals")["mean_species"].mean())


def test_a_baseline_can_be_a_value_of_an_axis(grid):
    table = grid.compare("mean_species", baseline={"climate.mean": 0}).set_index(list(grid.axes))
    means = grid.summary.groupby(list(grid.axes))["mean_species"].mean()
    assert len(table) == 4
    assert table["difference"][-0.2, 1000] == pytest.approx(means[-0.2, 1000] - means[0, 1000])


def test_a_grid_gets_curves_and_heat_maps_with_drift_marked(grid):
    found = pictures(grid)
    assert clashes(found["response-1"]) == clashes(found["heat-map-1"]) == []
    drifting = evosim.analysis.drift(grid.summary, list(grid.axes)).query("drifting")
    assert 0 < len(drifting) < 6
    assert "Not settled" in prose(grid)

    crosses = [line for line in plots.plot_response(grid, "mean_species").lines if line.get_marker() == "x"]
    assert sorted(np.concatenate([line.get_xdata() for line in crosses])) == sorted(drifting["climate.mean"])
    heat = plots.plot_heat_map(grid, "mean_species")
    assert len(heat.lines[0].get_xdata()) == len(drifting)
    means = grid.summary.pivot_table("mean_species", "species.arrivals", "climate.mean")
    np.testing.assert_allclose(heat.collections[0].get_array(), means)
    assert plots.plot_heat_map(grid, "collapsed").collections[0].get_array().tolist() == [[0, 0, 100]] * 2


def test_an_axis_of_lists_keeps_its_order():
    knocked = experiment(BARE | {"sweep": {"vary": {"species.disabled_traits": [["horns"], []]}}})
    labels = plots.plot_response(knocked, "mean_species").get_xticklabels()
    assert [label.get_text() for label in labels] == ["[horns]", "[]"]


def sampled(design, replicates=2):
    vary = {
        "species.arrivals": {"from": 100, "to": 5000, "log": True},
        "predation.reach": {"from": 4, "to": 6},
    }
    sweep = {"design": design, "samples": 16, "vary": vary}
    return experiment(
        BARE | {"rounds": 5, "species.carnivore_share": 0, "climate.amplitude": 0, "sweep": sweep},
        replicates=replicates,
    )


def test_a_sensitivity_design_names_the_setting_that_matters():
    results = sampled("sensitivity", replicates=4)
    # With no carnivores, their reach can do nothing.
    assert results.sensitivity("mean_population")["total"].tolist() == [pytest.approx(1, abs=0.3), 0]
    text = prose(results)
    assert "For mean population, the largest total index is that of species.arrivals" in text
    assert "carnivore_fraction does not vary" in text
    assert "For mean population, the largest total indices overlap" in prose(sampled("sensitivity"))
    assert clashes(pictures(results)["sensitivity"]) == []


def test_another_sampled_design_gets_a_reason_and_scatter_plots():
    results = sampled("latin_hypercube")
    text = prose(results)
    assert "gives no Sobol indices" in text
    assert "As species arrivals rose, mean population rose (rank correlation" in text
    assert "As predation reach rose, mean population showed no clear trend" in text
    assert "sensitivity" not in pictures(results)
    assert clashes(pictures(results)["response-1"]) == []


def test_folders_are_paired_only_if_their_seeds_match():
    first, same, other = (experiment(BARE | {"name": n}, seed=s) for n, s in (("a", 1), ("b", 1), ("c", 2)))
    paired, unpaired = table_rows([first, same, other], "Differences from a")
    assert (paired["Scenario"].detail, paired[POPULATION].detail) == ("", "0 to 0")
    assert unpaired["Scenario"].detail == "unpaired"
    assert "different seeds" in prose([first, other])
    assert "different seeds" not in prose([first, same])


def test_folders_that_cannot_be_compared_are_refused(scenarios, grid):
    for folders, message in (([scenarios, grid], "sweeps differ"), ([grid, grid], "given twice")):
        with pytest.raises(evosim.ConfigError, match=message):
            as_study(folders)


def test_events_and_introductions_are_measured_by_each_points_own_settings():
    hare = {"name": "hare", "diet": "herbivore", "body_size": 2, "round": 30, "population": 6, "count": 9}
    config = {
        "scale": 0.1,
        "record.tables": ["rounds", "introduced"],
        "climate": {"amplitude": 0, "events": [{"round": 22, "shift": 9}]},
        "introductions": [hare],
        "sweep": {"vary": {"climate.events.0.round": [22, 30]}},
    }
    study = as_study(experiment(config))
    rows = table_rows(study, "Resistance and recovery")
    assert [row["Event"].text for row in rows] == ["+9 for 1 round from 22", "+9 for 1 round from 30"]
    assert [row["Population: resistance"].text for row in rows] == ["0%", "0%"]
    assert rows[1]["Population: recovery (rounds)"].text == "never"
    ends = table_rows(study, "How each design ended")
    assert [row["Chance that any is alive at the end"].text for row in ends] == ["100%", "0%"]


def test_a_cap_on_the_runs_read_is_stated(scenarios, monkeypatch):
    monkeypatch.setattr("evosim.ecology.report.reading.MOST_RUNS_READ", 6)
    assert "the first 2 of 5 replicates" in prose(scenarios)


def test_a_model_without_sections_gets_the_general_ones(scenarios):
    study = as_study(scenarios)
    study.model = "not installed"
    findings, *_ = sections_of(study)
    assert "Mean species" in findings.parts[1].header
