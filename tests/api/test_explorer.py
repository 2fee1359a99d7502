import sys

import numpy as np
import pytest

import evosim
from evosim.ecosystem.report.live import LiveCurves

SMALL = {"rounds": 40, "scale": 0.02, "climate": {"period": 20, "terms": 4}}


@pytest.fixture
def explorer():
    return evosim.explore(overrides=SMALL, seed=3)


def drawn(lines):
    return np.asarray(lines["population"].get_ydata())


def test_every_slider_reaches_the_model(explorer, monkeypatch):
    monkeypatch.setattr(LiveCurves, "picture", lambda *_: b"")
    for key, slider in explorer.sliders.items():
        before = explorer.run.rounds
        slider.value += 3 * slider.step
        assert not explorer.run.rounds.equals(before), key
    again = evosim.simulate(overrides=explorer.overrides, seed=3, replicate=3)
    assert again.rounds.equals(explorer.run.rounds)


def test_a_slider_redraws_the_curves(explorer):
    picture = bytes(explorer.image.value)
    explorer.sliders["watering_hole.size"].value = 2000
    expected = evosim.simulate(SMALL, {"watering_hole.size": 2000}, seed=3)
    np.testing.assert_array_equal(drawn(explorer.curves.current), expected.rounds["population"])
    assert picture.startswith(b"\x89PNG")
    assert bytes(explorer.image.value) != picture


def test_a_kept_run_stays_until_it_is_forgotten(explorer):
    first = explorer.run.rounds["population"]
    assert explorer.forget_button.disabled
    explorer.keep_button.click()
    explorer.sliders["climate.mean"].value = 0.5
    np.testing.assert_array_equal(drawn(explorer.curves.kept), first)
    assert "climate.mean" in explorer.status.value
    explorer.forget_button.click()
    assert len(drawn(explorer.curves.kept)) == 0
    assert "Kept run" not in explorer.status.value


def test_a_setting_that_cannot_run_is_explained_and_can_be_undone():
    # 19 traits fit a carnivore's pool, but not a herbivore's without foraging.
    species = {"carnivore_share": 1, "traits": 19, "excluded_traits": ["foraging"]}
    explorer = evosim.explore(SMALL, {"species": species})
    run = explorer.run
    explorer.sliders["species.carnivore_share"].value = 0.5
    assert "more than a herbivore" in explorer.status.value
    assert explorer.run is run
    explorer.sliders["species.carnivore_share"].value = 1
    assert "more than a herbivore" not in explorer.status.value


def test_a_warning_is_shown(explorer):
    explorer.sliders["climate.period"].value = 400
    assert "longer than the summarised rounds" in explorer.status.value


def test_sliders_start_at_the_configs_values_even_beyond_their_usual_range():
    slider = evosim.explore(SMALL, {"climate.amplitude": 7}).sliders["climate.amplitude"]
    assert (slider.value, slider.max) == (7, 7)


def test_a_game_is_refused():
    with pytest.raises(evosim.ConfigError, match="for the ecosystem"):
        evosim.explore({"model": "tabletop"})


def test_without_ipywidgets_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    with pytest.raises(ImportError, match=r'pip install -e "\.\[notebook\]"'):
        evosim.explore()
