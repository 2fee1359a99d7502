"""How fast a series swings, and how far it lags behind another.

A series is [run, round], evenly spaced. Periods and lags are in its steps. Each run's linear trend is taken
out first, and a run that has no swings left gets NaN.
"""

import numpy as np

FEWEST_ROUNDS = 16
#: A correlation must fall this far below 0 for its place to count as a lag.
WEAKEST_TROUGH = 0.3
_BANDS_PER_OCTAVE = 3
_AS_DEEP = 0.9


def spectrum(series: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Periods, and for each run the share of its variance per octave at each.

    It is a periodogram under a Hann window, averaged in bands. Against the logarithm of the period, equal
    areas are equal shares of the variance.
    """
    # NumPy's transform, since scipy.signal takes over a second to import.
    length = series.shape[1]
    power = np.abs(np.fft.rfft(_swings(series) * np.hanning(length + 1)[:-1])[:, 1:]) ** 2
    # Every frequency but the highest of an even length stands for its negative too.
    power[:, : (length - 1) // 2] *= 2
    cycles = np.arange(1, power.shape[1] + 1)
    per_octave = np.log(2) * cycles * power / power.sum(axis=1, keepdims=True)
    bands = np.round(_BANDS_PER_OCTAVE * np.log2(cycles))
    _, firsts, sizes = np.unique(bands, return_index=True, return_counts=True)
    return length * sizes / np.add.reduceat(cycles, firsts), np.add.reduceat(per_octave, firsts, 1) / sizes


def cross_correlation(driver: np.ndarray, response: np.ndarray, reach: int) -> np.ndarray:
    """[run, lag] for lags from −`reach` to `reach`: Pearson's r of the driver and the response that later."""
    x, y, length = _swings(driver), _swings(response), driver.shape[1]
    lags = np.arange(-reach, reach + 1)
    pairs = length - np.abs(lags)

    def sums(values: np.ndarray, firsts: np.ndarray) -> np.ndarray:
        running = np.pad(values.cumsum(axis=1), ((0, 0), (1, 0)))
        return np.asarray(running[:, firsts + pairs] - running[:, firsts])

    # Over the overlap alone: the usual estimate shrinks with the lag, which pulls a trough towards 0.
    x_from, y_from = np.maximum(-lags, 0), np.maximum(lags, 0)
    x_sum, y_sum = sums(x, x_from), sums(y, y_from)
    x_waves, y_waves = np.fft.rfft(np.nan_to_num([x, y]), 2 * length)
    products = np.fft.irfft(y_waves * x_waves.conj())[:, lags]
    spreads = (sums(x**2, x_from) - x_sum**2 / pairs) * (sums(y**2, y_from) - y_sum**2 / pairs)
    return np.asarray((products - x_sum * y_sum / pairs) / np.sqrt(np.where(spreads > 0, spreads, np.nan)))


def trough_lags(correlations: np.ndarray) -> np.ndarray:
    """For each run of `cross_correlation`, the lag of its lowest value. NaN if that is shallow or at an end.

    A cycle repeats its trough, so of those that are about as deep, the one nearest to 0 counts. A parabola
    places it between two steps, since a lag is often shorter than one.
    """
    reach, lags = correlations.shape[1] // 2, np.full(len(correlations), np.nan)
    for run, curve in enumerate(correlations):
        if curve.min() <= -WEAKEST_TROUGH:
            deep = np.flatnonzero(curve <= _AS_DEEP * curve.min())
            troughs = np.split(deep, np.flatnonzero(np.diff(deep) > 1) + 1)
            lag = min((places[curve[places].argmin()] - reach for places in troughs), key=abs)
            if abs(lag) < reach:
                before, lowest, after = curve[reach + lag - 1 : reach + lag + 2]
                lags[run] = lag + (before - after) / (2 * (before - 2 * lowest + after))
    return lags


def died_out(population: np.ndarray) -> np.ndarray:
    """The runs with no one alive in the last tenth of the rounds. That one fall would drown their swings."""
    return np.asarray(~population[:, -max(1, population.shape[1] // 10) :].any(axis=1))


def _swings(series: np.ndarray) -> np.ndarray:
    time = np.arange(series.shape[1]) - (series.shape[1] - 1) / 2
    centred = series - series.mean(axis=1, keepdims=True)
    swings = centred - np.outer(centred @ time / (time @ time), time)
    # What rounding leaves of a constant or a straight line is no swing.
    swings[swings.std(axis=1) <= 1e-9 * np.abs(series).max(axis=1)] = np.nan
    return np.asarray(swings)
