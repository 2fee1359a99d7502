"""The report's guards against unfair or unsettled comparisons, and its sections on energy and changes."""

import pytest

import evosim
from evosim import plots
from evosim.report.style import off_screen
from evosim.report.words import number
from tests.report.looking import clashes, experiment, pictures, prose, table_rows

ROUNDS = {"record.tables": ["rounds"]}
#: Flat from cycle to cycle, and in one climate for all replicates.
FLAT = ROUNDS | {
    "scale": 0.1,
    "rounds": 600,
    "replicates": 10,
    "record.burn_in": 400,
    "climate": {"seed": 1, "period": 100, "terms": 100},
    "species.excluded_traits": ["hibernation", "migratory", "long_neck"],
}


@pytest.fixture(autouse=True)
def no_windows():
    with off_screen():
        yield


def test_a_swing_of_the_climate_is_not_taken_for_drift():
    results = experiment(FLAT)
    assert results.summary["species_drift"].mean() < -0.1
    assert "settled" not in prose(results)
    assert "settled" not in prose(experiment(FLAT | {"record.every": 4, "rounds": 603}))


def test_real_drift_is_still_found_between_whole_cycles():
    assert "Not settled" in prose(experiment(FLAT | {"climate.trend": 0.0005}))


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        ({"rounds": 550}, "the run is too short: two whole cycles take 200 rounds"),
        ({"record.tables": []}, "takes the rounds table"),
        ({"climate.noise.sd": 0.1}, "the same noise"),
    ],
)
def test_where_drift_cannot_be_told_the_report_says_why(more, reason):
    text = prose(experiment(FLAT | more))
    assert reason in text
    assert "Not settled" not in text


def test_a_spread_that_nobody_set_gets_a_warning():
    decays = ROUNDS | {
        "climate": {"period": 30, "terms": 14},
        "sweep.vary": {"climate.decay": [1.05, 1.3, 3]},
    }
    results = experiment(decays)
    low, _, high = results.aggregate("climate_sd")["mean"]
    assert f"was {number(low, digits=2)} in “decay 1.05” and {number(high, digits=2)} in “decay 3”" in prose(
        results
    )
    assert "Set climate.sd" in results._repr_html_()
    assert "Unequal" not in prose(experiment(decays | {"climate.sd": 0.3}))
    assert "Unequal" not in prose(experiment(ROUNDS | {"sweep.vary": {"climate.amplitude": [0, 0.5, 1]}}))
    assert "Unequal" not in prose(experiment(ROUNDS | {"sweep.vary": {"climate.trend": [0, 0.1]}}))


def test_the_realised_climate_is_given():
    noise = {"amplitude": 0, "mean": 0.2, "noise": {"sd": 0.1, "autocorrelation": 0.6}}
    results = experiment(ROUNDS | {"rounds": 5000, "climate": noise})
    (row,) = table_rows(results, "The climate that the runs got")
    found = [float(cell.text) for cell in list(row.values())[1:]]
    assert found == pytest.approx([0.2, 0.1, 0.6, results.summary["population_cv"].mean()], rel=0.04)


@pytest.mark.parametrize("tables", [["rounds"], []])
def test_a_population_that_lives_on_nothing_is_named_with_the_switch(tables):
    config = {"rounds": 200, "climate.amplitude": 0, "watering_hole.size": 0, "record.tables": tables}
    assert "set `energy: conserved`" in prose(experiment(config | {"energy": "free"}))
    assert "far above" not in prose(experiment(config | {"energy": "conserved"}))
    assert "far above" not in prose(experiment(config | {"watering_hole.size": 10**5}))


@pytest.fixture(scope="module")
def changed():
    scenarios = {
        "<culled>": {"changes": [{"round": 11, "remove": {"diet": "carnivore", "share": 0.5}}]},
        "control": {},
        "drier": {"changes": [{"round": 11, "set": {"watering_hole.size": 2000}, "over": 5}]},
        "free": {"energy": "free", "changes": [{"round": 5, "set": {"climate.mean": 0.1}}]},
    }
    return experiment({"energy": "conserved", "scale": 0.1, "scenarios": scenarios})


def test_the_response_is_against_the_scenario_without_the_changes(changed):
    culled, drier = table_rows(changed, "What the changes did")
    assert (culled["Against"].text, drier["Rounds"].text) == ("control", "26 to 30")
    means = changed.table("rounds").query("round >= 26").groupby("scenario")["population"].mean()
    assert drier["Population"].text == number(100 * (means["drier"] / means["control"] - 1), True) + "%"
    assert drier["Population"].strong
    assert "To measure what the changes do in free, add a scenario" in prose(changed)
    described = [row["Changes"].text for row in table_rows(changed, "What changes")]
    assert described[:2] == [
        "Round 11: remove 50% of carnivore species.",
        "Round 11: move watering hole size to 2000 over 5 rounds.",
    ]


def test_figures_mark_the_changes_and_are_legible(changed):
    found = pictures(changed)
    for name in ("changes", "energy", "curves", "deaths", "sizes", "traits"):
        picture = found[name]
        assert not clashes(picture), name
        assert any(list(line.get_xdata()) == [11, 11] for line in picture.draw().lines), name
    response = plots.plot_changes(changed, only="drier").lines[0].get_ydata()
    assert not response[:11].any()
    assert response[-1] < -50
    with pytest.raises(evosim.ConfigError, match="needs runs with changes and runs without"):
        plots.plot_changes(changed, only="free")


def test_the_energy_budget_is_that_of_the_table(changed):
    rows = table_rows(changed, "The energy budget")
    assert [row["Scenario"].text for row in rows] == ["<culled>", "control", "drier"]
    plants = changed.table("energy", scenarios="control").query("round > 0")["plants"].mean()
    assert rows[1]["Plants eaten"].text == number(plants)
