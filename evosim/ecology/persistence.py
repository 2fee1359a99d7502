"""Whether a community or an introduced species lasts, whether a run has settled, and how it meets events."""

import math
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from evosim.analysis.intervals import (
    LEVEL,
    Keys,
    aggregate,
    as_keys,
    by_replicate,
    grouped,
    label_keys,
    numbers,
    proportion,
    with_runs,
)

#: With enough replicates any drift is clear of 0, but one below this moves no conclusion.
SMALLEST_DRIFT = 0.01
ROUNDS_BEFORE = 20
RECOVERED_AT = 0.95


def with_collapsed(summary: pd.DataFrame) -> pd.DataFrame:
    """With the measure `collapsed`: 1 for a run that has a `collapse_round`, else 0."""
    if "collapse_round" not in summary or "collapsed" in summary:
        return summary
    return summary.assign(collapsed=summary["collapse_round"].notna().astype("int64"))


def collapse_rule(cases: Iterable[tuple[int, int, int]]) -> str:
    """In words, from each case's first and last summarised round and its `record.collapse_below`."""
    keys = ("record.burn_in + 1", "rounds", "record.collapse_below")
    first, last, fewest = (
        f"{values[0]:,}" if len(set(values)) == 1 else f"{key} ({min(values):,} to {max(values):,} here)"
        for key, values in zip(keys, zip(*cases, strict=True), strict=True)
    )
    left = "no" if fewest == "1" else f"fewer than {fewest}"
    return f"A run counts as collapsed if any round from {first} to {last} ends with {left} species."


def collapse_risk(summary: pd.DataFrame, by: Keys = ()) -> pd.DataFrame:
    """`by`, `risk`, `low`, `high` and `n`: the chance of a collapse in each group of a `summary`'s rows."""
    as_keys(summary, ["collapse_round"])
    return proportion(with_collapsed(summary), "collapsed", by).rename(columns={"mean": "risk"})


def drift(summary: pd.DataFrame, by: Keys = ()) -> pd.DataFrame:
    """`by`, the `mean` of `species_drift`, `low`, `high`, `n` and `drifting`, from a `summary`.

    `drifting` is true where the interval leaves out 0 and the mean is at least 1%. The number of species is
    then still changing when the runs end, so their means depend on `rounds`. Replicates that share one
    `climate.seed` share its swings too, which this can't tell from drift; the report goes by whole cycles.
    """
    table = aggregate(summary, "species_drift", by)
    clear = (table["low"] > 0) | (table["high"] < 0)
    return table.assign(drifting=clear & (table["mean"].abs() >= SMALLEST_DRIFT))


def chance_of_lasting(introduced: pd.DataFrame, by: Keys | None = None) -> pd.DataFrame:
    """`by`, `name`, `chance`, `low`, `high` and `n`: that any species of that name is alive at the end.

    `introduced` is that table, and `by` defaults to its scenario and swept keys.
    """
    keys = label_keys(introduced, by, ("round", "name", "species", "population"))
    table = with_runs(introduced)
    last = table[table["round"] == table.groupby("run")["round"].transform("max")]
    lasted = last.assign(_lasted=last["species"] > 0)
    return proportion(lasted, "_lasted", [*keys, "name"]).rename(columns={"mean": "chance"})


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
    `recovery` is the median of the rounds from the event's last until the value is back to 95% of that mean,
    and its interval needs six replicates. `recovered` counts the runs that got back.

    rounds: that table, of a run or an experiment.
    start, duration: the event's first round, and how many it lasts.
    value: the column to measure.
    by: the columns to group by; by default the scenario and swept keys.
    until: a run that isn't back before this round, or by its end, counts as infinitely slow.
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
