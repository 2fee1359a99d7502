import sys

import numpy as np
import pytest

import evosim
from evosim.ecosystem.explorer import notes

SMALL = {"rounds": 40, "scale": 0.02, "climate": {"period": 20, "terms": 4}}
SCENARIOS = SMALL | {"scenarios": {"mild": {}, "<b>hot": {"climate.mean": 0.4, "traits.venom.attack": 2}}}


@pytest.fixture
def explorer():
    return evosim.explore(overrides=SMALL, seed=3)


def drawn(lines):
    return np.asarray(lines["population"].y)


def said(explorer):
    return explorer.panel.status.value


def assert_repeats(explorer, folder):
    (folder / "explored.yaml").write_text(explorer.recipe.yaml, encoding="utf-8")
    for again in (
        evosim.simulate(explorer.config, replicate=explorer.replicate),
        evosim.simulate(folder / "explored.yaml", replicate=explorer.replicate),
        eval(explorer.recipe.call),
    ):
        assert again.rounds.equals(explorer.run.rounds)


def test_every_slider_reaches_the_model(explorer, tmp_path):
    for key, slider in explorer.sliders.items():
        before = explorer.run.rounds
        slider.value = "conserved" if key == "energy" else slider.value + 3 * slider.step
        assert not explorer.run.rounds.equals(before), key
    again = evosim.simulate(overrides=explorer.overrides, seed=3, replicate=3)
    assert again.rounds.equals(explorer.run.rounds)
    assert_repeats(explorer, tmp_path)


def test_a_slider_redraws_the_curves(explorer):
    explorer.sliders["watering_hole.size"].value = 2000
    expected = evosim.simulate(SMALL, {"watering_hole.size": 2000}, seed=3)
    np.testing.assert_array_equal(drawn(explorer.chart.current), expected.rounds["population"])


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
    explorer = evosim.explore(SMALL, {"species.file": "own.csv", "climate.series": series})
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
    assert notes.NO_SCENARIO in said(explorer)
    explorer.sliders["climate.mean"].value = -1
    explorer.sliders["descent.share"].value = 0.5
    explorer.panel.scenario.value = "<b>hot"
    expected = evosim.simulate(SCENARIOS, {"descent.share": 0.5}, scenario="<b>hot")
    assert explorer.run.rounds.equals(expected.rounds)
    assert [explorer.sliders[key].value for key in ("climate.mean", "traits.venom.attack")] == [0.4, 2]
    assert notes.NO_SCENARIO not in said(explorer)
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
    explorer.panel.reset.click()
    assert explorer.run.rounds.equals(first.rounds)
    assert (explorer.panel.scenario.value, explorer.sliders["replicate"].value) == ("<b>hot", 1)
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
        ({"config": {"model": "tabletop"}}, "for the ecosystem"),
    ],
)
def test_a_wrong_argument_is_explained(arguments, message):
    with pytest.raises(evosim.ConfigError, match=message):
        evosim.explore(**{"config": SMALL} | arguments)


def test_a_landscape_has_dispersal_and_a_map(tmp_path):
    landscape = {"energy": "conserved", "landscape.habitat": [[1, 0, 2], [1, 1, 1]]}
    explorer = evosim.explore(SMALL, landscape, threads=1)
    explorer.sliders["dispersal.chance"].value = 0.2
    assert explorer.run.rounds["dispersers"].sum() > 0
    grid = np.array(explorer.chart.map.z, float)
    assert np.argwhere(np.isnan(grid)).tolist() == [[0, 1]]
    assert np.nansum(grid) == explorer.run.summary["final_population"]
    assert_repeats(explorer, tmp_path)


def test_a_landscapes_sliders_come_and_go_with_its_scenario():
    config = SMALL | {"scenarios": {"strip": {"landscape.rows": 3}}}
    explorer = evosim.explore(config, scenario="strip")
    explorer.sliders["landscape.gradient"].value = 0.5
    explorer.scenario = None
    assert explorer.run.rounds.equals(evosim.simulate(SMALL).rounds)
    assert "landscape.gradient" not in explorer.sliders
    assert not explorer.chart.map.visible


def test_a_collapse_is_noted(explorer):
    assert "collapsed" not in said(explorer)
    explorer.controls["climate.mean"].readout.value = "9"
    assert f"collapsed in round {explorer.run.summary['collapse_round']:.0f}," in said(explorer)


def test_the_founders_spike_does_not_set_the_scale():
    explorer = evosim.explore(SMALL, {"rounds": 300, "species.initial": 100_000, "energy": "conserved"})
    species, axis = explorer.run.rounds["species"], explorer.chart.figure.layout.yaxis3
    assert species[31:].max() < axis.autorangeoptions.clipmax < species[0] / 5
    assert "spike" in said(explorer)


def test_a_kept_run_stays_until_it_is_forgotten(explorer):
    first = explorer.run.rounds["population"]
    assert explorer.panel.forget.disabled
    explorer.panel.keep.click()
    explorer.sliders["climate.mean"].value = 0.5
    np.testing.assert_array_equal(drawn(explorer.chart.kept), first)
    assert "climate.mean 0 → 0.5" in said(explorer)
    explorer.panel.forget.click()
    assert len(drawn(explorer.chart.kept)) == 0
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
