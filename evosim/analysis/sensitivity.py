"""Sobol indices: how much of an output's variance each swept setting explains."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from evosim.analysis.intervals import as_keys, critical, numbers

COLUMNS = ("first", "first_low", "first_high", "total", "total_low", "total_high", "noise_floor")
_RESAMPLES = 400
_VALUES_AT_ONCE = 2_000_000


def sobol_indices(runs: pd.DataFrame, value: str, axes: Sequence[str], samples: int | None) -> pd.DataFrame:
    """`setting`, the `first`-order and `total` index with their intervals, `noise_floor`, `n` and `reason`.

    runs: a summary with `point` and `replicate`. The points are A, B, and A with each axis in turn from B.
    value: the output's column. A point's is its mean over the `n` replicates that cover the whole design.
    axes: the swept keys, in the design's order.
    samples: those of Saltelli's design, or None for any other design.

    Intervals allow for the choice of both points and replicates. `noise_floor`, which takes two replicates,
    is the total index of a setting that only stirs the random draws. `reason` says why any are missing.
    """
    as_keys(runs, ["point", "replicate"])
    values = numbers(runs, value)
    table = pd.DataFrame({"setting": list(axes) or ""}, index=range(max(1, len(axes)))).assign(
        **dict.fromkeys(COLUMNS, np.nan)
    )
    if samples is None:
        return table.assign(n=0, reason="Sobol indices need a sweep with `design: sensitivity`")
    points = samples * (len(axes) + 2)
    whole = runs.groupby("replicate")["point"].transform("nunique") == points
    if not whole.any():
        return table.assign(n=0, reason=f"the design is unfinished: no replicate has all {points:,} points")
    order = np.lexsort([runs["point"][whole], runs["replicate"][whole]])
    outputs = values[whole].to_numpy()[order].reshape(-1, len(axes) + 2, samples)
    if undefined := int(np.isnan(outputs).sum()):
        return table.assign(n=0, reason=f"{value} is undefined in {undefined:,} of the runs")
    means = outputs.mean(axis=0)
    if np.ptp(means[:2]) <= 1e-12 * np.abs(means).max():
        return table.assign(n=0, reason=f"{value} does not vary over the sampled points")

    estimates = _indices(means[None])[0]
    half = np.hypot(_margin_from_points(means), _margin_from_replicates(outputs))
    for name, index, margin in zip(("first", "total"), estimates, half, strict=True):
        table[name], table[f"{name}_low"], table[f"{name}_high"] = index, index - margin, index + margin
    return table.assign(noise_floor=_noise(outputs) / means[:2].var(), n=len(outputs), reason=None)


def _indices(designs: np.ndarray) -> np.ndarray:
    """From [design, block, sample] to [design, (first, total), axis]."""
    from scipy import stats

    # scipy centres its arguments in place.
    blocks = designs.transpose(1, 0, 2).copy()
    with np.errstate(divide="ignore", invalid="ignore"):
        found = stats.sobol_indices(
            func={"f_A": blocks[0], "f_B": blocks[1], "f_AB": blocks[2:]}, n=designs.shape[-1]
        )
    return np.stack([np.reshape(x, (len(designs), -1)) for x in (found.first_order, found.total_order)], 1)


def _margin_from_points(means: np.ndarray) -> np.ndarray:
    """By the bootstrap. It takes the samples as independent, so for a Sobol sequence it errs wide."""
    rng, samples = np.random.default_rng(0), means.shape[-1]
    at_once = min(_RESAMPLES, max(1, _VALUES_AT_ONCE // means.size))
    resampled = [
        _indices(means[:, rng.integers(samples, size=(at_once, samples))].transpose(1, 0, 2))
        for _ in range(0, _RESAMPLES, at_once)
    ]
    return critical(samples - 1) * np.concatenate(resampled).std(axis=0, ddof=1)


def _margin_from_replicates(outputs: np.ndarray) -> np.ndarray | float:
    """By the jackknife, since resampling a few replicates would add to the very noise that is measured."""
    n = len(outputs)
    if n < 2:
        return 0.0
    left_out = _indices((outputs.sum(axis=0) - outputs) / (n - 1))
    return critical(n - 1) * np.sqrt((n - 1) * left_out.var(axis=0))


def _noise(outputs: np.ndarray) -> float:
    """The variance of a point's mean that is chance. What shifts a whole replicate alike cancels out."""
    if len(outputs) < 2:
        return np.nan
    centred = outputs - outputs.mean(axis=(1, 2), keepdims=True)
    return float(centred.var(axis=0, ddof=1).mean() / len(outputs))
