"""Defaults, file, overrides, scenario and axis: later ones win, maps merge and lists replace."""

from pathlib import Path

import numpy as np
import pytest

from evosim.experiment.definition import define
from evosim.experiment.plan import Plan
from tests.config.reading import mistake_in, plan_of, settings_of

pytestmark = pytest.mark.usefixtures("workspace")

WOLF = "introductions: [{name: wolf, diet: carnivore, body_size: 3, count: 2}]\n"


def test_each_layer_wins_over_those_before_it():
    text = """
        climate: {decay: 2, amplitude: 2, mean: 2, trend: 2}
        scenarios: {only: {climate.mean: 4}}
        sweep: {vary: {climate.trend: [5]}}
    """
    climate = settings_of(text, assignments=["climate={amplitude: 3, mean: 3, trend: 3}"]).climate
    assert (climate.terms, climate.decay, climate.amplitude, climate.mean, climate.trend) == (100, 2, 3, 4, 5)


def test_flags_win_over_the_file_unless_they_are_unset():
    definition = plan_of("seed: 1\nreplicates: 2", flags={"seed": 0, "replicates": None}).definition
    assert (definition.seed, definition.replicates) == (0, 2)


def test_maps_merge_and_lists_replace():
    text = "exposure.cold: {horns: 2}\nspecies.disabled_traits: [horns, climbing]"
    read = settings_of(text, assignments=["exposure.cold.heavy_fur=0", "species.disabled_traits=[ambush]"])
    assert read.exposure.cold == {
        "burrowing": 1,
        "heavy_fur": 0,
        "hibernation": 1,
        "migratory": 1,
        "horns": 2,
    }
    assert read.species.disabled_traits == ("ambush",)


@pytest.mark.parametrize(
    "text",
    [
        "exposure: {cold: {heavy_fur: 9}}",
        "exposure.cold: {heavy_fur: 9}",
        "exposure: {cold.heavy_fur: 9}",
        "scenarios: {a: {exposure.cold.heavy_fur: 9}}",
        "scenarios.a.exposure: {cold.heavy_fur: 9}",
        "sweep: {vary: {exposure: {cold: {heavy_fur: [9]}}}}",
        "sweep.vary.exposure.cold.heavy_fur: [9]",
    ],
)
def test_nested_and_dotted_keys_mean_the_same_everywhere(text):
    assert settings_of(text) == settings_of("exposure.cold.heavy_fur: 9") != settings_of("")


def test_a_dotted_key_reaches_into_a_list_without_changing_other_scenarios():
    plan = plan_of(WOLF + "scenarios: {many: {introductions.0.count: 9}, few: {}}")
    assert [plan.case(cell)[0].introductions[0].count for cell in (0, 1)] == [9, 2]
    assert settings_of("species.body_size_weights.5: 1").species.body_size_weights[4:] == (0.089, 1)


def test_a_dotted_key_past_the_end_of_a_list_is_a_mistake():
    assert "there is no item 1: the list has 1" in mistake_in(WOLF, assignments=["introductions.1.count=3"])


@pytest.mark.parametrize(
    ("value", "meant"),
    [("[horns, ambush]", ("horns", "ambush")), ("horns,ambush", ("horns", "ambush")), ("none", ()), ("", ())],
)
def test_a_list_of_names_can_be_set_without_brackets(value, meant):
    read = settings_of(
        "species.disabled_traits: [climbing]", assignments=[f"species.disabled_traits={value}"]
    )
    assert read.species.disabled_traits == meant


@pytest.mark.parametrize(
    ("assignment", "message"),
    [("rounds", "'rounds' should be KEY=VALUE"), ("record.tables=[a", "record.tables: is not valid YAML")],
)
def test_a_broken_assignment_is_named(assignment, message):
    assert mistake_in("", assignments=[assignment]).startswith(f"--set: {message}")


def test_numpy_values_are_taken_as_overrides():
    read = settings_of("", overrides={"rounds": np.int64(200), "species.body_size_weights": np.ones(6)})
    assert (read.rounds, read.species.body_size_weights) == (200, (1,) * 6)


def test_an_override_that_is_undone_is_named_in_a_warning():
    text = WOLF + "scenarios: {a: {}, b: {climate.mean: 1, species.disabled_traits: []}}"
    overrides = ["climate.mean=2", "scale=2", "species.disabled_traits=horns,ambush", "rounds=200"]
    assert plan_of(text, assignments=overrides, axes=["scale=1,3"]).warnings == [
        "--set climate.mean is overridden by scenario 'b'",
        "--set scale is overridden by the axis scale",
        "--set species.disabled_traits is overridden by scenario 'b'",
    ]


def test_an_axis_on_an_item_of_an_overridden_list_is_named_too():
    plan = plan_of("", assignments=[WOLF.replace(": ", "=", 1)], axes=["introductions.0.count=1,3"])
    assert plan.warnings == ["--set introductions.0.count is overridden by the axis introductions.0.count"]


def test_an_axis_on_a_key_that_a_scenario_sets_is_a_mistake():
    found = mistake_in("scenarios: {hot: {climate: {mean: 1}}}", axes=["climate.mean=0,1"])
    assert found.startswith("command line: climate.mean: scenario 'hot' sets this too")


def test_a_path_is_relative_to_the_file_that_gives_it():
    Path("study").mkdir()
    Path("study/t.csv").write_text("t\n1\n2\n")
    Path("t.csv").write_text("t\n3\n4\n")
    Path("study/my.yaml").write_text("climate.series: {file: t.csv, column: t}")

    def shifts(*assignments):
        return (
            Plan(define("study/my.yaml", assignments=assignments)).case(0)[0].climate.series.shifts.tolist()
        )

    assert shifts() == [1, 2]
    assert shifts("climate.series.file=t.csv") == [3, 4]
