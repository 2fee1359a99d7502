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
from validation.checks import Check, Finding, fits
from validation.environment import AMPLITUDE, mean_amplitudes, watering_hole
from validation.faults import FAULTS, misses, notices_its_fault
from validation.losses import chain_lifetimes, lifetimes
from validation.questions import find_coverage
from validation.randomness import pairing, streams


@pytest.mark.filterwarnings("ignore::evosim.EvosimWarning")
@pytest.mark.parametrize("name", ["browser", "hole", "spectrum", "exposure", "prey", "lifetimes", "walk"])
def test_a_quick_study_passes_and_notices_a_fault(name):
    assert notices_its_fault(name)


def test_a_harmless_change_is_not_noticed(monkeypatch):
    monkeypatch.setitem(FAULTS, "hole", (watering_hole, {"predation.reach": 1}, ""))
    assert not notices_its_fault("hole")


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
