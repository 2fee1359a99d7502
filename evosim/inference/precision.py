"""How closely some replicates pin down a measure."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evosim.analysis.contrasts import compare
from evosim.analysis.intervals import aggregate, margin, numbers, proportion, wilson
from evosim.inference.thresholds import is_binary


def estimates(
    runs: pd.DataFrame, measure: str, keys: Sequence[str], baseline: Mapping[str, Any]
) -> pd.DataFrame:
    """`keys`, `estimate`, `low`, `high` and `n`: differences from the baseline, or means without one."""
    share = is_binary(numbers(runs, measure).dropna())
    if not baseline:
        table = (proportion if share else aggregate)(runs, measure, keys).rename(columns={"mean": "estimate"})
        return table[[*keys, "estimate", "low", "high", "n"]]
    table = compare(runs, measure, baseline, keys).rename(columns={"difference": "estimate"})
    if share:
        table["low"], table["high"] = _newcombe(table)
    return table[[*keys, "estimate", "low", "high", "n"]]


def _newcombe(table: pd.DataFrame) -> tuple[Any, Any]:
    """Newcombe's interval for paired shares: the two Wilson intervals, joined through their correlation."""
    n, theirs = table["n"].to_numpy(), table["baseline_mean"].to_numpy()
    ours = np.clip(theirs + table["estimate"].to_numpy(), 0, 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        # The variance of the pairs' differences, from Student's interval.
        gaps = ((table["high"] - table["estimate"]).to_numpy() / margin(1.0, n)) ** 2 * (n - 1) / n
        spreads = ours * (1 - ours), theirs * (1 - theirs)
        covariance = (sum(spreads) - gaps) / 2
        # With his correction for continuity, so that a few agreeing pairs don't look certain.
        covariance = np.where(covariance > 0, np.maximum(covariance - 0.5 / n, 0), covariance)
        link = np.where(spreads[0] * spreads[1] > 1e-18, covariance / np.sqrt(spreads[0] * spreads[1]), 0)
    (low, high), (their_low, their_high) = (wilson(np.round(share * n), n) for share in (ours, theirs))

    def joined(one: Any, other: Any) -> Any:
        return np.sqrt(np.maximum(one**2 - 2 * link * one * other + other**2, 0))

    return ours - theirs - joined(ours - low, their_high - theirs), ours - theirs + joined(
        high - ours, theirs - their_low
    )


def arms(table: pd.DataFrame) -> pd.Series:
    """The longer side of each interval."""
    return np.maximum(table["high"] - table["estimate"], table["estimate"] - table["low"])
