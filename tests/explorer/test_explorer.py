import json
import sys
from types import SimpleNamespace
from typing import Annotated

import numpy as np
import pyarrow as pa
import pytest

import evosim
from evosim import models, plugin
from evosim.explorer.view import Panel, Slider, View

SMALL = {"rounds": 40, "scale": 0.02, "climate": {"period": 20, "terms": 4}}
SCENARIOS = SMALL | {"scenarios": {"mild": {}, "<b>hot": {"climate.mean": 0.4, "traits.venom.attack": 2}}}


@pytest.fixture
def explorer():
    return evosim.explore(overrides=SMALL, seed=3)


def drawn(explorer):
    """The values of each curve by its name, and those of the map as "lost" and "intact"."""
    traces = json.loads(explorer.canvas.state.value)["figure"]["data"]
    maps = (trace["z"] for trace in traces if "z" in trace)
    return {trace["name"]: trace["y"] for trace in traces if "y" in trace} | dict(
        zip(("lost", "intact"), maps, strict=False)
    )


def said(explorer):
    return explorer.status.value


def reopened(explorer):
    exec(explorer.recipe.reopen, names := {})
    return names["explorer"]


def assert_repeats(explorer, folder):
    (folder / "explored.yaml").write_text(explorer.recipe.yaml, encoding="utf-8")
    for again in (
        evosim.simulate(explorer.config, replicate=explorer.replicate),
        evosim.simulate(folder / "explored.yaml", replicate=explorer.replicate),
        eval(explorer.recipe.call),
        reopened(explorer).run,
    ):
        assert again.rounds.equals(explorer.run.rounds)


def test_every_slider_reaches_the_model(explorer, tmp_path):
    for key, slider in explorer.sliders.items():
        before = explorer.run.rounds
        slider.value = "free" if key == "energy" else slider.value + 3 * slider.step
        assert not explorer.run.rounds.equals(before), key
    again = evosim.simulate(overrides=explorer.overrides, seed=3, replicate=3)
    assert again.rounds.equals(explorer.run.rounds)
    assert_repeats(explorer, tmp_path)


def test_a_slider_redraws_the_curves(explorer):
    explorer.sliders["watering_hole.size"].value = 2000
    expected = evosim.simulate(SMALL, {"watering_hole.size": 2000}, seed=3)
    np.testing.assert_array_equal(drawn(explorer)["Population"], expected.rounds["population"])


def test_the_export_holds_the_preset_the_seed_and_the_replicate(tmp_path):
    explorer = evosim.explore("classic", seed=2**100, replicate=31)
    assert explorer.run.rounds.equals(evosim.simulate("classic", seed=2**100, replicate=31).rounds)
    assert_repeats(explorer, tmp_path)


def test_the_export_stands_without_the_configs_files(workspace):
    files = {
        "own.csv": "name,diet,body_size,count\nno,herbivore,3,9\n",
        "heat.csv": "t\n" + "0.1\n0.3\n" * 25,
    }
    for name, text in files.items():
        (workspace / name).write_text(text)
    series = {"file": "heat.csv", "column": "t"}
    explorer = evosim.explore(SMALL, {"species.file": "own.csv", "climate": {"series": series, "sd": 0.1}})
    explorer.sliders["climate.trend"].value = 0.00001
    for name in files:
        (workspace / name).unlink()
    assert_repeats(explorer, workspace)


@pytest.mark.parametrize(
    ("key", "typed", "value", "shown"),
    [
        ("watering_hole.size", "12,000", 12000, "12,000"),
        ("watering_hole.size", " 1 234 567.5", 1234567.5, "1,234,567.5"),
        ("climate.mean", "−0.40", -0.4, "−0.40"),
        ("climate.mean", "-.123", -0.123, "−0.123"),
        ("replicate", "1,000", 1000, "1,000"),
    ],
)
def test_a_typed_number_is_read_as_it_is_shown(explorer, key, typed, value, shown):
    explorer.controls[key].readout.value = typed
    assert (explorer.overrides | {"replicate": explorer.replicate})[key] == value
    assert (explorer.sliders[key].value, explorer.controls[key].readout.value) == (value, shown)


@pytest.mark.parametrize(("typed", "reason"), [("0,5", "write 0.5"), ("2", "out of range"), ("<i>", "&lt;i")])
def test_a_mistyped_number_is_refused_with_the_reason(explorer, typed, reason):
    run, readout = explorer.run, explorer.controls["descent.share"].readout
    readout.value = typed
    assert reason in said(explorer)
    assert (explorer.run, readout.value) == (run, "0.00")


def test_of_amplitude_and_spread_the_last_moved_counts():
    explorer = evosim.explore(SMALL, {"climate.amplitude": 0.7})
    explorer.sliders["climate.sd"].value = 0.1
    assert explorer.run.settings.climate.sd == 0.1
    assert "no effect" not in said(explorer)
    explorer.sliders["climate.amplitude"].value = 2
    assert explorer.run.rounds.equals(evosim.simulate(SMALL, {"climate.amplitude": 2}).rounds)
    assert explorer.controls["climate.sd"].readout.value == ""


def test_scenarios_are_offered_and_a_slider_wins_over_one(tmp_path):
    explorer = evosim.explore(SCENARIOS)
    assert "Choose one under Scenario" in said(explorer)
    explorer.sliders["climate.mean"].value = -1
    explorer.sliders["descent.share"].value = 0.5
    explorer.menu.value = "<b>hot"
    expected = evosim.simulate(SCENARIOS, {"descent.share": 0.5}, scenario="<b>hot")
    assert explorer.run.rounds.equals(expected.rounds)
    assert [explorer.sliders[key].value for key in ("climate.mean", "traits.venom.attack")] == [0.4, 2]
    assert "Choose one under Scenario" not in said(explorer)
    explorer.sliders["climate.mean"].value = 0.1
    assert explorer.run.settings.climate.mean == 0.1
    assert evosim.simulate(SCENARIOS, explorer.overrides).rounds.equals(explorer.run.rounds)
    assert_repeats(explorer, tmp_path)
    explorer.sliders["traits.venom.attack"].value = 3
    explorer.scenario = "mild"
    assert "traits.venom.attack" not in explorer.sliders


def test_reset_goes_back_to_the_start_and_spares_the_kept_run():
    explorer = evosim.explore(SCENARIOS, replicate=1, scenario="<b>hot")
    first = explorer.run
    explorer.scenario = "mild"
    explorer.sliders["replicate"].value = 5
    explorer.keep()
    explorer.buttons["reset"].click()
    assert explorer.run.rounds.equals(first.rounds)
    assert (explorer.menu.value, explorer.sliders["replicate"].value) == ("<b>hot", 1)
    assert explorer.kept.replicate == 5


def test_the_user_chooses_the_sliders():
    wanted = {"exposure.severity": (0, 8, 2), "exposure.cold.heavy_fur": None, "exposure.rounding": None}
    explorer = evosim.explore(SMALL, sliders=wanted)
    assert list(explorer.sliders) == list(wanted)
    severity, fur, rounding = explorer.sliders.values()
    assert (severity.min, severity.max, severity.step, severity.value, fur.value) == (0, 8, 2, 5, 4)
    changes = dict(zip(wanted, (8, 0, "unbiased"), strict=True))
    severity.value, fur.value, rounding.value = changes.values()
    assert explorer.run.rounds.equals(evosim.simulate(SMALL, changes).rounds)
    again = reopened(explorer).sliders
    assert {key: slider.value for key, slider in again.items()} == changes
    assert (again["exposure.severity"].max, again["exposure.severity"].step) == (8, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sliders": ["climate.amplitud"]}, "Did you mean"),
        ({"sliders": ["climate.events"]}, "can't have a slider"),
        ({"sliders": {"climate.mean": (1, 0)}}, "from low to high"),
        ({"sliders": {"descent.share": (0, 2)}}, "out of range"),
        ({"scenario": "hot"}, "unknown scenario"),
        ({"threads": 0}, "threads"),
        ({"overrides": {"climat": 1}}, "Did you mean"),
        ({"config": {"model": "tabletop"}}, "tabletop has no explorer"),
    ],
)
def test_a_wrong_argument_is_explained(arguments, message):
    with pytest.raises(evosim.ConfigError, match=message):
        evosim.explore(**{"config": SMALL} | arguments)


def test_a_landscape_has_dispersal_and_a_map(tmp_path):
    landscape = {"landscape.habitat": [[1, 0, 2], [1, 1, 1]]}
    explorer = evosim.explore(SMALL, landscape, threads=1)
    explorer.sliders["dispersal.chance"].value = 0.2
    assert explorer.run.rounds["dispersers"].sum() > 0
    grid = np.array(drawn(explorer)["intact"], float)
    assert np.argwhere(np.isnan(grid)).tolist() == [[0, 1]]
    assert np.nansum(grid) == explorer.run.summary["final_population"]
    assert_repeats(explorer, tmp_path)


def test_patches_that_are_lost_during_the_run_are_not_mapped_as_they_last_stood():
    loss = {"round": 20, "set": {"landscape.loss": 1}}
    maps = drawn(evosim.explore(SMALL, {"landscape.habitat": [[1, 0, 2]], "changes": [loss]}))
    assert (maps["lost"], maps["intact"]) == ([[1, None, 1]], [[None] * 3])


def test_a_landscapes_sliders_come_and_go_with_its_scenario():
    config = SMALL | {"scenarios": {"strip": {"landscape.rows": 3}}}
    explorer = evosim.explore(config, scenario="strip")
    explorer.sliders["landscape.gradient"].value = 0.5
    explorer.scenario = None
    assert explorer.run.rounds.equals(evosim.simulate(SMALL).rounds)
    assert "landscape.gradient" not in explorer.sliders
    assert "intact" not in drawn(explorer)


def test_a_collapse_is_noted():
    explorer = evosim.explore(SMALL, {"species.arrivals": 0, "climate.amplitude": 0})
    assert "collapsed" not in said(explorer)
    explorer.controls["climate.mean"].readout.value = "9"
    assert f"collapsed in round {explorer.run.summary['collapse_round']:.0f}," in said(explorer)


@pytest.mark.parametrize(("every", "words"), [(1, "in round 9,"), (5, "by round 10,")])
def test_a_collapse_in_the_burn_in_is_dated_by_the_curve(every, words):
    end = {"round": 9, "remove": {"share": 1}}
    settings = {"species.arrivals": 0, "changes": [end], "record": {"burn_in": 30, "every": every}}
    explorer = evosim.explore(SMALL, settings | {"climate.amplitude": 0})
    assert drawn(explorer)["Species"].index(0) == -(-9 // every)
    assert f"collapsed {words}" in said(explorer)
    assert "collapse_round is 31" in said(explorer)


def test_the_founders_spike_does_not_set_the_scale():
    explorer = evosim.explore(SMALL, {"rounds": 300, "species.initial": 100_000})
    species = explorer.run.rounds["species"]
    axis = json.loads(explorer.canvas.state.value)["figure"]["layout"]["yaxis3"]
    assert species[31:].max() < axis["autorangeoptions"]["clipmax"] < species[0] / 5
    assert "spike" in said(explorer)


def test_a_kept_run_stays_until_it_is_forgotten(explorer):
    first = explorer.run.rounds["population"]
    assert explorer.buttons["forget"].disabled
    explorer.buttons["keep"].click()
    explorer.sliders["climate.mean"].value = 0.5
    np.testing.assert_array_equal(drawn(explorer)["Population, kept"], first)
    assert "climate.mean 0 → 0.5" in said(explorer)
    explorer.buttons["forget"].click()
    assert "Population, kept" not in drawn(explorer)
    assert "Kept run" not in said(explorer)


def test_a_setting_that_cannot_run_is_explained_and_can_be_undone():
    # 19 traits fit a carnivore's pool, but not a herbivore's without foraging.
    species = {"carnivore_share": 1, "traits": 19, "excluded_traits": ["foraging"]}
    explorer = evosim.explore(SMALL, {"species": species})
    run = explorer.run
    explorer.sliders["species.carnivore_share"].value = 0.5
    assert "more than a herbivore" in said(explorer)
    assert explorer.run is run
    assert explorer.overrides["species.carnivore_share"] == 1
    explorer.sliders["species.carnivore_share"].value = 1
    assert "more than a herbivore" not in said(explorer)


def test_a_warning_is_shown(explorer):
    explorer.sliders["climate.period"].value = 400
    assert "longer than the summarised rounds" in said(explorer)


def test_sliders_start_at_the_configs_values_even_beyond_their_usual_range():
    slider = evosim.explore(SMALL, {"climate.amplitude": 7}).sliders["climate.amplitude"]
    assert (slider.value, slider.max) == (7, 7)


def test_a_users_names_stay_text():
    explorer = evosim.explore(SMALL, {"traits": {'<i>"venom': {"attack": 2}}})
    explorer.keep()
    explorer.sliders['traits.<i>"venom.attack'].value = 3

    def markup(widget):
        own = widget.value if type(widget).__name__ == "HTML" else ""
        return own + "".join(map(markup, getattr(widget, "children", ())))

    # Its title, its tooltip, the change, and both texts of the recipe.
    assert markup(explorer.widget).count("&lt;i&gt;&quot;venom") == 5
    assert "<i>" not in markup(explorer.widget)


@pytest.mark.parametrize("library", ["ipywidgets", "plotly", "anywidget"])
def test_without_a_library_it_says_what_to_install(monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(ImportError, match=rf'needs {library}.*pip install -e "\.\[notebook\]"'):
        evosim.explore()


class PondSettings(plugin.Settings):
    growth: Annotated[float, plugin.Number(0, 3)] = plugin.setting(1.0, "A factor in each round")


class Pond(plugin.Model):
    name, version, settings = "pond", 1, PondSettings

    def columns(self, settings):
        return {"summary": {}, "rounds": {"round": "int", "algae": "float"}}

    def simulate(self, settings, request):
        rounds = {"round": range(4), "algae": settings.growth ** np.arange(4)}
        return plugin.Outcome({}, {"rounds": pa.record_batch(rounds)})

    def explorer_view(self, run):
        return View({"Life": [Slider("growth", "Growth", 0, 3)]}, [Panel("Biomass\n(g)", {"algae": "Algae"})])


def test_another_model_declares_its_own_sliders_and_curves(monkeypatch, tmp_path):
    monkeypatch.setitem(models.MODELS, "pond", "pond")
    monkeypatch.setitem(sys.modules, "pond", SimpleNamespace(MODEL=Pond()))
    explorer = evosim.explore(overrides={"model": "pond"})
    assert list(explorer.sliders) == ["growth", "replicate"]
    explorer.sliders["growth"].value = 0.5
    assert drawn(explorer) == {"Algae": [1, 0.5, 0.25, 0.125]}
    assert_repeats(explorer, tmp_path)
