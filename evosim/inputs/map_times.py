"""A map's time axis, in any calendar, as years with fractions; and its layers as rounds."""

import math
from typing import Any

import numpy as np

from evosim.inputs.map_windows import overlaps
from evosim.inputs.maps import Grid

_SHORTEST_MONTH = 27.5


def layer_edges(times: Any) -> Grid:
    """Where each layer starts and the last one ends. `times` is a sorted DataArray of dates, or of years.

    Files date a month or a year by any day in it, so those layers go by their month or year alone.
    """
    if times.dtype.kind in "iuf":
        counts, yearly = 12 * np.floor(times.values), True
    else:
        days = np.diff(times.values).astype("timedelta64[s]") / np.timedelta64(1, "D")
        if (step := float(np.median(days))) < _SHORTEST_MONTH:
            _check_steps(times, days, (days <= 0) | (days > 1.5 * step))
            starts = (times.dt.floor("D") if step >= 1 else times).dt.decimal_year.values
            return np.append(starts, starts[-1] + step / int(times.dt.days_in_year[-1]))
        yearly = step > 350
        counts = 12 * times.dt.year.values + (0 if yearly else times.dt.month.values - 1)
    steps = np.diff(counts)
    months = steps[steps > 0].min(initial=12 if not steps.any() else steps.max())
    _check_steps(times, steps, steps != months)
    months_in = 0 if yearly else counts[0] % months
    if months == 3:
        # A season need not be a calendar quarter. Its date is its first day, its middle or its last day.
        months_in = round((int(times.dt.day[0]) - 1) / 15)
    return (np.append(counts, counts[-1] + months) - months_in) / 12


def _check_steps(times: Any, steps: Grid, wrong: Any) -> None:
    if wrong.any():
        before, after = (str(one)[:10] for one in times.values[wrong.argmax() :][:2])
        if steps[wrong.argmax()] == 0:
            raise ValueError(f"has two layers for {before}; keep one")
        raise ValueError(
            f"has a gap in time between {before} and {after}. Fill it, or take the part on one side"
        )


def whole_years(times: Grid) -> range:
    leeway = 0.75 * min(np.diff(times).min(), 1 / 12)
    return range(math.ceil(times[0] - leeway), math.floor(times[-1] + leeway))


def in_rounds(layers: Grid, times: Grid, rounds_per_year: int) -> Grid:
    """[round, ...]: the mean of the layers over each round of the whole years."""
    years = whole_years(times)
    edges = years.start + np.arange(len(years) * rounds_per_year + 1) / rounds_per_year
    # The first and last layers stand in for the hours by which they may miss New Year.
    times = np.concatenate([[min(times[0], edges[0])], times[1:-1], [max(times[-1], edges[-1])]])
    shared = overlaps(times, edges)
    shared.data /= shared.sum(axis=1)[shared.row]
    return (shared.tocsr() @ layers.reshape(len(layers), -1)).reshape(-1, *layers.shape[1:])
