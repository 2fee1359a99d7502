"""The studies pass on the real model, here at a smaller size, and each notices a fault."""

import math
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

import evosim
from evosim.compiled.draws import STREAMS, split_mix, stream_keys
from evosim.inference import thresholds
from validation.__main__ import main
from validation.balance import littles_law, sketches
from validation.browser import browser_simulator
from validation.checks import Check, Finding, fits
from validation.environment import AMPLITUDE, climate_spectrum, mean_amplitudes, noise, watering_hole
from validation.losses import chain_lifetimes, exposure, lifetimes, prey_frequencies
from validation.questions import find_coverage
from validation.randomness import pairing, streams
from validation.space import displacement, separate_patches, synchrony


def misses(finding):
    return [check.name for check in finding.checks if not check.passed]


def faulty(fault):
    def simulate(config, overrides=None, **arguments):
        return evosim.simulate(config, (overrides or {}) | fault, **arguments)

    return simulate


#: A study, a fault, and a word from the check that must notice it.
STUDIES = {
    "browser": (partial(browser_simulator, replicates=25), {"watering_hole.size": 130}, "food supply"),
    "hole": (watering_hole, {"watering_hole.draws": 11}, "variance"),
    "spectrum": (partial(climate_spectrum, replicates=50), {"climate.decay": 1.32}, "mean amplitudes"),
    "noise": (partial(noise, replicates=100), {"climate.noise.autocorrelation": 0.85}, "autocorrelations"),
    "sketches": (partial(sketches, replicates=12), {"watering_hole.pasture": 0.4}, "calm: species"),
    "little": (littles_law, {"changes": [{"round": 7000, "set": {"watering_hole.size": 8500}}]}, "Little"),
    "exposure": (partial(exposure, count=1500), {"exposure.rounding": "unbiased"}, "floor"),
    "prey": (prey_frequencies, {"predation.horns_pass": 0.28}, "prey frequencies"),
    "lifetimes": (partial(lifetimes, count=5000), {"exposure.severity": 5.05}, "lifetimes"),
    "walk": (displacement, {"dispersal": {"chance": 0.95, "steps": 4}}, "steps = 4"),
    "patches": (partial(separate_patches, runs=30), {"dispersal.chance": 0.1}, "species"),
    "synchrony": (partial(synchrony, rounds=6000), {"landscape": {"rows": 3, "columns": 4}}, "0.8"),
}


@pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")
@pytest.mark.parametrize("name", STUDIES)
def test_a_study_passes_and_notices_a_fault(name):
    study, fault, word = STUDIES[name]
    assert misses(study(evosim.simulate)) == []
    assert any(word in miss for miss in misses(study(faulty(fault))))


def test_a_search_that_is_too_sure_of_itself_is_missed(monkeypatch):
    monkeypatch.setattr(thresholds, "CRITICAL", 0.5)
    assert len(misses(find_coverage(repeats=40))) >= 3


def test_pairing_is_missed_when_scenarios_have_their_own_seeds():
    def unpaired(config, overrides, replicate):
        (value,) = overrides.values()
        return evosim.simulate(config, overrides, seed=int(10 * value), replicate=replicate)

    assert misses(pairing(evosim.simulate, replicates=10)) == []
    assert len(misses(pairing(unpaired, replicates=10))) == 2


@pytest.mark.parametrize(
    ("draw", "keys_of", "words"),
    [
        (split_mix, stream_keys, []),
        (split_mix, lambda seed, replicate: stream_keys(seed, replicate // 2), ["replicates"]),
        (split_mix, lambda seed, replicate: stream_keys(seed // 2, replicate), ["seeds"]),
        (split_mix, lambda *run: stream_keys(*run)[[*range(len(STREAMS) - 1), 0]], ["purposes"]),
        (lambda key, n: key + n.astype(np.uint64) * 0x9E3779B97F4A7C15, stream_keys, ["rounds", "seats"]),
        (lambda key, n: split_mix(key, n) >> 1, stream_keys, ["upper bits"]),
    ],
    ids=["sound", "replicates", "seeds", "purposes", "no mixing", "a lost bit"],
)
def test_the_streams_pass_and_poor_ones_dont(draw, keys_of, words):
    missed = " ".join(misses(streams(draw, keys_of, runs=4)))
    assert bool(missed) == bool(words)
    assert all(word in missed for word in words)


def test_the_theory_on_cases_worked_out_on_paper():
    assert mean_amplitudes().sum() == pytest.approx(AMPLITUDE, rel=1e-5)
    # From 2, a loss of 1 is made good and a loss of 2 is the end.
    assert chain_lifetimes(1.25, start=2, cap=6, rounds=2) == pytest.approx([1 / 4, 3 / 16, 9 / 16])


def test_no_data_and_impossible_data_miss():
    assert not Check("undefined", math.nan, high=1).passed
    assert not fits("nothing", [0, 0], [1, 1]).passed
    assert not fits("impossible", [500, 500, 1], [1, 1, 0]).passed
    assert fits("possible", [500, 500, 0], [1, 1, 0]).passed


def test_a_miss_is_printed_and_sets_the_exit_status(capsys):
    good, bad = (partial(Finding, [Check("height", value, high=1)], []) for value in (1, 1.5))
    assert main([], [good]) == 0
    assert main([], [good, bad]) == 1
    assert "| height | 1.500  | ≤ 1       | MISS |\n\n1 of 2 checks pass." in capsys.readouterr().out


def test_the_figure_has_each_studys_panel_with_its_curves(tmp_path):
    path, panels = Path(tmp_path, "images", "validation.png"), []
    studies = [partial(lifetimes, evosim.simulate, count=500), partial(Finding, [], [panels.append])]
    assert main(["--figure", str(path)], studies) == 0
    figure = panels[0].figure
    # Theory and measurement, for six sizes.
    assert [(ax.get_xlabel(), len(ax.lines)) for ax in figure.axes] == [("Age", 12), ("", 0)]
    assert imread(path).shape[1] == pytest.approx(150 * figure.get_figwidth(), abs=1)
