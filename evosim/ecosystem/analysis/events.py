"""How deep a climate event cuts, and how long the community takes to come back."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from evosim.analysis.intervals import LEVEL, Keys, aggregate, as_keys, by_replicate, grouped, numbers
from evosim.analysis.units import with_runs

ROUNDS_BEFORE = 20
RECOVERED_AT = 0.95


def event_response(
    rounds: pd.DataFrame,
    start: int,
    duration: int = 1,
    value: str = "population",
    by: Keys | None = None,
    until: float = math.inf,
) -> pd.DataFrame:
    """`by`, `resistance`, `low`, `high`, `recovery`, `recovery_low`, `recovery_high`, `recovered` and `n`.

    `resistance` is the lowest value during the event over the mean of the 20 rounds before, so 1 is no dip.
    `recovery` is the median of the rounds from the event's last until the value is back to 95% of that mean.
    A run that isn't back by its end, or before round `until`, counts as infinitely slow; `recovered` counts
    the others. The median's interval needs six replicates. `by` defaults to the scenario and swept keys.
    """
    table = with_runs(rounds)
    if by is None:
        # An experiment puts its labels ahead of a table's own columns.
        labels = rounds.columns[: rounds.columns.get_loc(as_keys(rounds, "round")[0])]
        by = [name for name in labels if name not in ("run", "replicate")]
    keys = as_keys(table, by)
    return mean_response(run_responses(table, start, duration, value, keys, until), keys)


def run_responses(
    rounds: pd.DataFrame, start: int, duration: int, value: str, keys: Sequence[str], until: float = math.inf
) -> pd.DataFrame:
    """`resistance` and `recovery` of each run; missing if none lived before, or no row is in the event."""
    values, now, run, last = numbers(rounds, value), rounds["round"], rounds["run"], start + duration - 1
    earlier = values.where((start - ROUNDS_BEFORE <= now) & (now < start)).groupby(run)
    before = earlier.mean().where(earlier.last() > 0)
    resistance = values.where(now.between(start, last)).groupby(run).min() / before
    back = (now >= last) & ((now < until) | (now == last)) & (values >= RECOVERED_AT * run.map(before))
    recovery = (now.where(back).groupby(run).min() - last).fillna(math.inf).where(resistance.notna())
    runs = rounds.drop_duplicates("run")[list(dict.fromkeys([*keys, "run", "replicate"]))]
    return runs.assign(resistance=runs["run"].map(resistance), recovery=runs["run"].map(recovery))


def mean_response(responses: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    table = aggregate(responses, "resistance", keys).rename(columns={"mean": "resistance"})
    units = by_replicate(responses, "recovery", keys)
    place = grouped(units, units, keys).ngroup()
    medians = [_median(times.dropna().to_numpy()) for _, times in units["_value"].groupby(place)]
    recovery = pd.DataFrame(medians, columns=["recovery", "recovery_low", "recovery_high", "recovered"])
    return pd.concat([table.drop(columns="n"), recovery, table["n"]], axis=1)


def _median(times: np.ndarray) -> tuple[float, float, float, int]:
    """The interval is between two of the values themselves, chosen by the sign test."""
    from scipy.special import bdtr

    times, n = np.sort(times), len(times)
    outside = int((bdtr(np.arange(n), n, 0.5) <= (1 - LEVEL) / 2).sum())
    low, high = (times[outside - 1], times[n - outside]) if outside else (math.nan, math.nan)
    return float(np.median(times)) if n else math.nan, low, high, int(np.isfinite(times).sum())
