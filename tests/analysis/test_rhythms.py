"""Spectra and lags, against series whose periods and lags are known."""

import numpy as np
import pytest
from scipy.signal import detrend, periodogram

from evosim.ecosystem.analysis.rhythms import cross_correlation, died_out, spectrum, trough_lags

TIME = np.arange(1024)


def wave(period, lag=0):
    return np.sin(2 * np.pi * (TIME - lag) / period)[None]


def test_two_waves_on_a_trend_have_their_periods_and_their_shares_of_the_variance():
    periods, (power,) = spectrum(500 + 0.3 * TIME + 2 * wave(32) + wave(8))
    assert periods[power.argmax()] == pytest.approx(32, rel=0.03)
    for period, share in ((32, 0.8), (8, 0.2)):
        assert power[np.abs(periods - period).argmin()] / 3 == pytest.approx(share, rel=0.08)


def test_white_noise_has_half_its_variance_in_the_shortest_octave():
    periods, power = spectrum(np.random.default_rng(1).normal(size=(400, 1024)))
    short = periods < 30
    np.testing.assert_allclose(power.mean(axis=0)[short], 2 * np.log(2) / periods[short], rtol=0.06)


def test_the_cross_correlation_is_pearsons_on_the_overlap():
    x, y = detrend(np.random.default_rng(2).normal(size=(2, 3, 60)).cumsum(axis=2))
    found = cross_correlation(x + 7, y + np.arange(60), 5)
    for run in range(3):
        assert found[run, 5 + 4] == pytest.approx(np.corrcoef(x[run, :-4], y[run, 4:])[0, 1])
        assert found[run, 5 - 2] == pytest.approx(np.corrcoef(x[run, 2:], y[run, :-2])[0, 1])


@pytest.mark.parametrize("lag", [0, 0.4, 3, 6.5, -2])
def test_a_known_lag_is_found_though_the_cycle_repeats_it(lag):
    noise = np.random.default_rng(3).normal(0, 0.1, (1, len(TIME)))
    correlations = cross_correlation(wave(20), 100 - wave(20, lag) + noise, 25)
    assert trough_lags(correlations) == pytest.approx([lag], abs=0.05)


def test_there_is_no_lag_between_unrelated_series_or_beyond_the_reach():
    x, y = np.random.default_rng(4).normal(size=(2, 20, 400))
    assert np.isnan(trough_lags(cross_correlation(x, y, 25))).all()
    assert np.isnan(trough_lags(cross_correlation(wave(200), -wave(200, 30), 10))).all()


def test_a_constant_or_a_straight_line_has_no_swings_and_spoils_no_other_run():
    series = np.vstack([0 * TIME, 0 * TIME + 0.3, 0.1 + 0.001 * TIME, wave(32)])
    assert np.isnan(spectrum(series)[1]).all(axis=1).tolist() == [True, True, True, False]
    lags = trough_lags(cross_correlation(series, -wave(32, 2).repeat(4, axis=0), 8))
    np.testing.assert_allclose(lags, [np.nan, np.nan, np.nan, 2], atol=0.02)


def test_a_run_that_recovers_has_not_died_out():
    population = np.ones((3, 100))
    population[0, 80:] = population[1, 40:60] = population[2, 98:] = 0
    assert died_out(population).tolist() == [True, False, False]


@pytest.mark.parametrize("length", [16, 17])
def test_the_spectrum_is_scipys_periodogram(length):
    series = np.random.default_rng(length).normal(size=(2, length))
    power = periodogram(detrend(series), window="hann", detrend=False)[1][:, 1:]
    per_octave = np.log(2) * np.arange(1, 9) * power / power.sum(axis=1, keepdims=True)
    # The first bands hold one frequency each.
    assert spectrum(series)[1][:, :4] == pytest.approx(per_octave[:, :4])
