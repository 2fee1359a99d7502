"""Nine patterns that sum up a census, whether it is of a real community or of a run."""

import math
import warnings
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.errors import EvosimWarning
from evosim.inputs.censuses import Census, read_census

#: A species counts towards the Taylor exponent if it is seen so many times.
FEWEST_SIGHTINGS = 5
_A_STEP, _TWO_TIMES = "two times with individuals that are one step apart", "two times with individuals"
#: Each pattern, with what a census needs to have it.
PATTERNS = {
    **dict.fromkeys(("richness", "individuals", "species_seen", "dominance"), "some individuals"),
    "taylor_exponent": f"two species of unequal means whose counts vary, seen {FEWEST_SIGHTINGS} times each",
    "turnover": _A_STEP,
    "change": _A_STEP,
    "variability": _TWO_TIMES,
    "synchrony": f"{_TWO_TIMES}, and counts that vary",
}


def patterns(census: Any) -> pd.Series:
    """The nine patterns of a census, such as its `richness`, `taylor_exponent` and `turnover`.

    One that the census is too small for is NaN, with a warning.

    census: a table's path or a DataFrame, wide (a time column, then a column for each species) or long (time,
        species and count). "portal-rodents" names the census that comes with evosim.
    """
    read = read_census(census)
    found = patterns_of(read.counts.to_numpy(), read.one_step)
    for reason in notes_on(read, found):
        warnings.warn(reason, EvosimWarning, stacklevel=2)
    return pd.Series(found).rename_axis("pattern")


def notes_on(census: Census, found: Mapping[str, float]) -> Iterator[str]:
    if census.seems_split:
        yield (
            "Some of the census's times are only days apart, and turnover and change compare only those. "
            "If a survey took several days, give all its rows one date."
        )
    yield from why_undefined(found)


def why_undefined(found: Mapping[str, float]) -> Iterator[str]:
    for name in (name for name in found if math.isnan(found[name])):
        yield f"The census has no {name}, which needs {PATTERNS[name]}."


def patterns_of(counts: np.ndarray, one_step: np.ndarray) -> dict[str, float]:
    """`counts` is [time, species], and `one_step` is as in a `Census`."""
    found, counts = dict.fromkeys(PATTERNS, math.nan), counts[:, counts.any(axis=0)]
    lively = counts.sum(axis=1) > 0
    if (pairs := one_step & lively[:-1] & lively[1:]).any():
        before, after = counts[:-1][pairs], counts[1:][pairs]
        found["turnover"] = np.mean(((before > 0) != (after > 0)).sum(1) / (before + after > 0).sum(1))
        found["change"] = np.mean(np.abs(after - before).sum(1) / (before + after).sum(1))
    if len(counts := counts[lively]):
        totals = counts.sum(1)
        found["richness"], found["individuals"] = (counts > 0).sum(1).mean(), totals.mean()
        found["species_seen"], found["dominance"] = counts.shape[1], np.mean(counts.max(1) / totals)
    if len(counts) > 1:
        found["variability"] = totals.std(ddof=1) / totals.mean()
        if np.ptp(counts, axis=0).any():
            found["synchrony"] = totals.var(ddof=1) / counts.std(0, ddof=1).sum() ** 2
        x, y = np.log(means_and_variances(counts))
        if len(x) and np.ptp(x) > 1e-12:
            found["taylor_exponent"] = np.mean((x - x.mean()) * (y - y.mean())) / x.var()
    return {name: float(value) for name, value in found.items()}


def means_and_variances(counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of the species that count towards the Taylor exponent. `counts` has no time without individuals."""
    used = counts[:, ((counts > 0).sum(0) >= FEWEST_SIGHTINGS) & (np.ptp(counts, axis=0) > 0)]
    return used.mean(0), used.var(0, ddof=1)
