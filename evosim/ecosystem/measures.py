"""A user's own measures, from tables that have every round."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evosim.config.kinds import fold
from evosim.ecosystem.columns import COLUMNS
from evosim.ecosystem.kernel.state import Array
from evosim.ecosystem.measure_settings import MeasureSettings
from evosim.ecosystem.traits import TraitTable


def measured(
    measure: MeasureSettings, table: pa.RecordBatch, first: int, last: int, traits: TraitTable
) -> float | None:
    """None if it is undefined. Rounds in which the column is undefined are left out."""
    if first > last:
        return None
    for key, written in measure.chosen.items():
        value = traits.rows[fold(written)].name if key == "trait" else written
        table = table.filter(pc.equal(table[key].cast(pa.scalar(value).type), value))
    rounds, values = table["round"].to_numpy(), np.zeros(len(table))
    # A run that lacks a feature has no columns for it. Its counts are 0.
    if measure.column in table.schema.names:
        values = table[measure.column].to_numpy(zero_copy_only=False)
    elif COLUMNS[measure.table][measure.column] == "float":
        return None
    totals = np.bincount(rounds, values, last + 1)[first : last + 1].astype(float)
    if np.isnan(totals).all():
        return None
    result = float(_STATISTICS[measure.statistic](totals))
    return result if math.isfinite(result) else None


def autocorrelation(values: Array) -> float:
    """The correlation of each value with the next."""
    pairs = np.stack([values[:-1], values[1:]])
    pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
    return float(np.corrcoef(pairs)[0, 1]) if pairs.size and np.ptp(pairs, axis=1).all() else math.nan


def _slope(values: Array) -> float:
    """Per round, by least squares."""
    rounds = np.flatnonzero(~np.isnan(values))
    centred = rounds - rounds.mean()
    return centred @ values[rounds] / (centred @ centred) if len(rounds) > 1 else math.nan


_STATISTICS: Mapping[str, Callable[[Array], Any]] = {
    "mean": np.nanmean,
    "min": np.nanmin,
    "max": np.nanmax,
    "sd": np.nanstd,
    "cv": lambda values: np.nanstd(values) / (np.nanmean(values) or math.nan),
    "last": lambda values: values[-1],
    "slope": _slope,
    "autocorrelation": autocorrelation,
}
