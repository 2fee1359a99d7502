"""Where a response crosses a level: a scan, then runs that close in on the crossing.

The response is fitted by isotonic regression, which assumes only that it goes one way. The interval holds
the crossings that a likelihood-ratio test doesn't reject (Banerjee and Wellner), and each batch is spread
over the interval so far.
"""

import math
from bisect import bisect_left
from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from evosim.analysis.intervals import margin, wilson

SCAN_VALUES, FIRST_REPEATS, MOST_REPEATS = 9, 8, 128
#: A scanned value is clearly on one side if its interval at this level is.
CLEAR = 0.99
#: The test's usual 95% point is 2.29. Choosing runs and stopping by the interval itself takes more.
CRITICAL = 3.0
#: A batch is this share of the runs so far, spread over the interval and this much of it again either side.
GROWTH, SMALLEST_BATCH, MARGIN = 0.25, 24, 0.5

Verdict = Literal["found", "undefined", "unscanned", "above", "below", "unclear", "several"]
Array = Any


@dataclass(frozen=True)
class Crossing:
    verdict: Verdict
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    rising: bool = True
    #: For "several", the pairs of scanned values between which it crosses.
    brackets: tuple[tuple[float, float], ...] = ()


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    log: bool = False
    whole: bool = False

    def at(self, fractions: Array) -> Array:
        """Rounded, so that another machine's last digits choose the same runs."""
        low, high = self._scale(np.array([self.low, self.high]))
        values = low + (high - low) * np.round(np.clip(fractions, 0, 1), 9)
        values = np.exp(values) if self.log else values
        return np.clip(
            np.round(values) if self.whole else [float(f"{v:.12g}") for v in values], self.low, self.high
        )

    def fraction(self, values: Array) -> Array:
        low, high = self._scale(np.array([self.low, self.high]))
        return (self._scale(np.asarray(values, float)) - low) / (high - low)

    def _scale(self, values: Array) -> Array:
        return np.log(values) if self.log else values


def search(
    span: Range, level: float, within: float | None
) -> Generator[tuple[Array, Crossing], tuple[Array, Array], Crossing]:
    """Yields the values to run next, with the answer so far. Send it all the values and measures so far."""
    scan, repeats = np.unique(span.at(np.linspace(0, 1, SCAN_VALUES))), FIRST_REPEATS
    x, y = yield np.tile(scan, repeats), Crossing("unscanned")
    while (found := _scanned(x, y, level, repeats)).verdict == "unclear" and repeats < MOST_REPEATS:
        x, y = yield np.tile(scan, repeats), found
        repeats *= 2
    while found.verdict == "found":
        found = crossing(x, y, level, found.rising, span.whole)
        low, high = span.fraction(
            [found.low - span.whole, found.high] if found.low > span.low else [span.low, found.high]
        )
        arm = max(found.value - found.low, found.high - found.value)
        if arm == 0 or (high - low <= 0.02 and not span.whole if within is None else arm <= within):
            break
        count = max(SMALLEST_BATCH, int(GROWTH * len(x)))
        low, high = max(0, low - MARGIN * (high - low)), min(1, high + MARGIN * (high - low))
        # Golden-ratio steps are even however few of them the budget allows.
        steps = (np.arange(len(x), len(x) + count) * (math.sqrt(5) - 1) / 2) % 1
        x, y = yield span.at(low + (high - low) * steps), found
    return found


def is_binary(values: Array) -> bool:
    return bool(np.isin(values, (0, 1)).all())


def scan_means(x: Array, y: Array, level: float = 0.95) -> pd.DataFrame:
    """`mean`, `low`, `high` and `count` by value."""
    known = ~np.isnan(y)
    table = pd.Series(y[known]).groupby(x[known]).agg(["mean", "std", "count"])
    half = margin(table["std"], table["count"], level)
    low, high = table["mean"] - half, table["mean"] + half
    if is_binary(y[known]):
        low, high = wilson(
            np.round(table["mean"] * table["count"]).to_numpy(), table["count"].to_numpy(), level
        )
    return table.assign(low=low, high=high)


def _scanned(x: Array, y: Array, level: float, repeats: int) -> Crossing:
    if np.isnan(y).all():
        return Crossing("undefined")
    table = scan_means(x, y, CLEAR)
    sides = (table["low"] > level).astype(int) - (table["high"] < level)
    clear = sides[sides != 0]
    turns = np.flatnonzero(np.diff(clear))
    if len(turns) > 1:
        return Crossing("several", brackets=tuple((clear.index[n], clear.index[n + 1]) for n in turns))
    if len(turns):
        return Crossing("found", rising=bool(clear.iloc[0] < 0))
    sure = len(clear) == len(table) or repeats >= 4 * FIRST_REPEATS
    if sure and (table["mean"] > level).all():
        return Crossing("above")
    return Crossing("below" if sure and (table["mean"] < level).all() else "unclear")


def response(x: Array, y: Array, rising: bool) -> tuple[Array, Array, Array, Array]:
    """The distinct values, with their runs, their mean measures and the isotonic fit."""
    from scipy.optimize import isotonic_regression

    values, place, counts = np.unique(x[~np.isnan(y)], return_inverse=True, return_counts=True)
    means = np.bincount(place, y[~np.isnan(y)]) / counts
    return values, counts, means, isotonic_regression(means, weights=counts, increasing=rising).x


def crossing(x: Array, y: Array, level: float, rising: bool, whole: bool) -> Crossing:
    from scipy.optimize import isotonic_regression
    from scipy.special import rel_entr

    x, y = x[~np.isnan(y)], y[~np.isnan(y)]
    binary = is_binary(y) and 0 < level < 1
    if not rising:
        y, level = (1 - y, 1 - level) if binary else (-y, -level)
    values, counts, means, fit = response(x, y, True)
    past = int(np.clip(np.searchsorted(fit, level), 1, len(values) - 1))
    variance = _variance_near(x, y, values[past - 1 : past + 1].mean())

    def deviance(fitted: Array) -> float:
        if binary:
            return float(2 * counts @ (rel_entr(means, fitted) + rel_entr(1 - means, 1 - fitted)))
        return float(counts @ (means - fitted) ** 2 / variance)

    def allowed(split: int) -> bool:
        """Whether the crossing may lie just before this value."""
        before, after = (
            isotonic_regression(means[s], weights=counts[s]).x for s in (np.s_[:split], np.s_[split:])
        )
        return (
            deviance(np.concatenate([np.minimum(before, level), np.maximum(after, level)])) <= best + CRITICAL
        )

    best = deviance(fit)
    first = 1 + bisect_left(range(1, past), True, key=allowed)
    last = past + bisect_left(range(past + 1, len(values)), True, key=lambda split: not allowed(split))
    low, high = values[first - 1] + whole, values[last]
    if whole:
        return Crossing("found", values[past], low, high, rising)
    # A line between the centres of the flat stretches on either side.
    sides = [fit == fit[past - 1], fit == fit[past]]
    centres = [np.average(values[side], weights=counts[side]) for side in sides]
    value = np.interp(level, fit[past - 1 : past + 1], centres)
    return Crossing(
        "found", float(np.clip(value, low + (high - low) / 4, high - (high - low) / 4)), low, high, rising
    )


def _variance_near(x: Array, y: Array, centre: float) -> float:
    """From the differences between neighbouring runs, in which a smooth response cancels."""
    distance = np.abs(x - centre)
    near = np.flatnonzero(distance <= np.quantile(distance, 0.3))
    steps = np.diff(y[near[np.argsort(x[near], kind="stable")]])
    return max(float(np.mean(steps**2) / 2), 1e-24 * (1 + float(np.mean(y**2))))
