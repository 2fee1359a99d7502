"""A climate of a chosen spread, noise, and what counts as a collapse."""

import pytest

import evosim
from evosim.ecosystem.engine import simulation
from tests.ecosystem.designed import designed, herbivore

EMPTY = {"rounds": 256, "species.initial": 0, "species.arrivals": 0, "climate.period": 256}


def climate(overrides, **run):
    return evosim.simulate(EMPTY, overrides, **run).rounds["climate"]


@pytest.mark.parametrize("decay", [1.05, 1.3, 3])
def test_sd_is_the_spread_of_every_replicate(decay):
    for replicate in range(3):
        run = evosim.simulate(EMPTY, {"climate": {"sd": 0.3, "decay": decay}}, replicate=replicate)
        assert run.summary["climate_sd"] == pytest.approx(0.3, rel=1e-12)


def test_amplitude_beside_sd_is_a_warning_or_as_an_axis_an_error():
    with_sd = EMPTY | {"climate.sd": 0.3}
    for config, overrides in (
        (with_sd, {"climate.amplitude": 1.2}),
        (with_sd | {"climate.amplitude": 2}, {}),
    ):
        with pytest.warns(
            evosim.EvosimWarning, match="climate.amplitude has no effect while climate.sd is set"
        ):
            evosim.simulate(config, overrides)
    with pytest.raises(evosim.ConfigError, match=r"climate\.amplitude: has no effect while"):
        evosim.climates(with_sd, {"sweep.vary": {"climate.amplitude": [1, 2]}})


@pytest.mark.filterwarnings("error")
def test_sd_may_take_over_from_a_configs_amplitude():
    assert evosim.simulate(EMPTY | {"climate.amplitude": 2}, {"climate.sd": 0}).summary["climate_sd"] == 0


def test_noise_is_added_paired_and_fixed_by_the_climates_seed():
    cycle, weak, strong = (
        climate({"climate.noise": {"sd": sd, "autocorrelation": 0.5}}) for sd in (0, 0.1, 0.3)
    )
    assert (strong - cycle).tolist() == pytest.approx(3 * (weak - cycle))
    noisy = {"climate.amplitude": 0, "climate.noise.sd": 0.1}
    assert not climate(noisy).equals(climate(noisy, replicate=1))
    assert climate(noisy | {"climate.seed": 1}).equals(climate(noisy | {"climate.seed": 1}, replicate=1))
    assert climate(noisy | {"rounds": 5000})[:257].equals(climate(noisy))


def test_a_collapse_is_a_round_with_too_few_species():
    config = designed([herbivore(1, 1) | {"count": 3}], rounds=3, replicates=2)
    results = evosim.run_experiment(
        config, {"sweep.vary.record.collapse_below": [3, 4]}, out=False, quiet=True
    )
    assert results.summary["collapse_round"].fillna(0).tolist() == [0, 1, 0, 1]
    table = results.aggregate("collapsed")
    assert table["mean"].tolist() == [0, 1]
    assert (table["high"] > table["low"]).all()
    assert results.compare("collapsed")["difference"].tolist() == [1]


def test_the_rounds_before_the_first_species_are_no_collapse_unless_none_comes():
    late = designed([herbivore(1, 1) | {"round": 2}], rounds=4)
    assert evosim.simulate(late).summary.isna()["collapse_round"]
    assert evosim.simulate(late, {"watering_hole.size": 0}).summary["collapse_round"] == 2
    assert evosim.simulate(late, {"introductions": [], "record.burn_in": 2}).summary["collapse_round"] == 3


def test_a_run_stored_with_the_false_collapse_still_replays(monkeypatch):
    summarise = simulation.summarise
    with monkeypatch.context() as patch:
        patch.setattr(simulation, "summarise", lambda *run: summarise(*run) | {"collapse_round": 1})
        late = designed([herbivore(1, 1) | {"round": 2}], rounds=4, replicates=1)
        results = evosim.run_experiment(late, out=False, quiet=True)
    assert results.summary["collapse_round"].tolist() == [1]
    assert results.replay(0).summary.isna()["collapse_round"]
