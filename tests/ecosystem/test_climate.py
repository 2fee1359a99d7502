import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as examples
from hypothesis import strategies as st

from evosim.environment.climate import Climate
from tests.ecosystem.runs import settings_of


def climate(rounds, seed=0, replicate=0, **settings):
    return Climate.of_run(settings_of({"climate": settings}), seed, replicate).at(np.array(rounds))


@examples(max_examples=40)
@given(
    seed=st.integers(0, 2**128 - 1),
    terms=st.sampled_from([1, 2, 100, 10**4]),
    decay=st.floats(0.01, 100),
    amplitude=st.floats(0, 100),
    mean=st.floats(-100, 100),
    period=st.integers(1, 10**6),
)
def test_it_repeats_exactly_and_stays_within_the_amplitude(seed, **settings):
    first = climate(range(30), seed, **settings)
    assert np.array_equal(first, climate(np.arange(30) + 9 * settings["period"], seed, **settings))
    assert (abs(first - settings["mean"]) <= settings["amplitude"] + 1e-12).all()


def test_one_term_is_a_cosine_of_the_full_amplitude():
    c = climate(range(8), terms=1, period=8, amplitude=0.7, mean=0.1) - 0.1
    assert np.hypot(c[:6], c[2:]) == pytest.approx([0.7] * 6)
    assert c[:4] == pytest.approx(-c[4:])


def test_a_period_need_not_be_whole():
    c = climate(range(40), period=7.5)
    assert np.array_equal(c[:25], c[15:])
    assert not np.allclose(c[:30], c[7:37], atol=0.01)


def test_the_default_standard_deviation_is_near_035():
    assert np.mean([climate(range(100), replicate=n).std() for n in range(100)]) == pytest.approx(
        0.35, abs=0.02
    )


def test_its_own_seed_alone_decides_the_climate_and_its_shocks():
    def under(climate_seed, seed, replicate, amplitude):
        settings = {"seed": climate_seed, "amplitude": amplitude, "shocks": {"chance": 0.3}}
        run = Climate.of_run(settings_of({"climate": settings}), seed, replicate)
        return tuple(run.at(np.arange(50)))

    for amplitude in (0, 1):
        assert under(0, 1, 2, amplitude) == under(0, 3, 4, amplitude) != under(1, 1, 2, amplitude)
        assert under(None, 1, 2, amplitude) != under(None, 1, 3, amplitude)


def test_a_trend_and_overlapping_events_add_up():
    events = [{"round": 1, "duration": 3, "shift": 10}, {"round": 3, "duration": 2, "shift": -4}]
    added = climate(range(6), trend=0.5, events=events) - climate(range(6))
    assert added == pytest.approx([0, 10.5, 11, 7.5, -2, 2.5])


def test_shocks_start_with_their_chance_and_are_as_often_hot_as_cold():
    c = climate(range(100_001), amplitude=0, terms=1, shocks={"chance": 0.2, "strength": 0.5})
    values, counts = np.unique(c[1:], return_counts=True)
    assert values.tolist() == [-0.5, 0, 0.5]
    assert counts / 100_000 == pytest.approx([0.1, 0.8, 0.1], abs=0.004)


def test_shocks_last_their_duration_and_add_up():
    starts, lasting = (
        climate(range(200), amplitude=0, shocks={"chance": 1, "strength": 1, "duration": duration})
        for duration in (1, 5)
    )
    assert starts[0] == 0
    assert np.array_equal(lasting, np.convolve(starts, np.ones(5))[:200])


def test_a_round_is_the_same_whichever_others_are_asked_for():
    settings = {"trend": 0.01, "terms": 3000, "shocks": {"chance": 0.3, "duration": 20}}
    whole = climate(range(130), **settings)
    for rounds in ([0], [129], [77, 5, 77], range(40, 100)):
        assert np.array_equal(climate(rounds, **settings), whole[list(rounds)])


def test_a_series_is_scaled_interpolated_and_added(tmp_path):
    (file := tmp_path / "series.csv").write_text("year,anomaly\n2000,0\n2001,4\n2002,2\n")
    series = {"file": str(file), "column": "anomaly", "scale": 0.5, "offset": -1, "rounds_per_row": 2}
    assert climate(range(5), series=series).tolist() == [-1, 0, 1, 0.5, 0]
    for cycle in ({"amplitude": 1.2}, {"sd": 0.1}):
        added = climate(range(5), series=series, **cycle) - climate(range(5), **cycle)
        assert added == pytest.approx([-1, 0, 1, 0.5, 0])


def test_over_a_series_a_cycle_starts_when_a_change_gives_it_and_its_shape_alone_is_idle():
    config = {"climate.series.values": [0, 0, 0, 0, 0], "climate.period": 4}
    assert "climate.period has no effect on a series" in " ".join(settings_of(config).cautions())
    changed = settings_of(config | {"changes": [{"round": 3, "set": {"climate.amplitude": 1}}]})
    assert "no effect" not in " ".join(changed.cautions())
    assert np.flatnonzero(Climate.of_run(changed, 0, 0).at(np.arange(5))).tolist() == [3, 4]
