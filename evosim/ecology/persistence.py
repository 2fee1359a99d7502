"""Whether a community or an introduced species lasts, and whether a run has settled."""

from __future__ import annotations

from collections.abc import Iterable

import pandas as pd

from evosim.analysis.intervals import Keys, aggregate, as_keys, proportion
from evosim.analysis.units import label_keys, with_runs

#: With enough replicates any drift is clear of 0, but one below this moves no conclusion.
SMALLEST_DRIFT = 0.01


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
    """`by`, `risk`, `low`, `high` and `n`: the chance of a collapse (see `record.collapse_below`)."""
    as_keys(summary, ["collapse_round"])
    return proportion(with_collapsed(summary), "collapsed", by).rename(columns={"mean": "risk"})


def drift(summary: pd.DataFrame, by: Keys = ()) -> pd.DataFrame:
    """`by`, the `mean` of `species_drift`, `low`, `high`, `n` and `drifting`.

    `drifting` is true where the interval leaves out 0 and the mean is at least 1%. The number of species is
    then still changing when the runs end, so their means depend on `rounds`. Replicates that share one
    `climate.seed` share its swings too, which this can't tell from drift; the report goes by whole cycles.
    """
    table = aggregate(summary, "species_drift", by)
    clear = (table["low"] > 0) | (table["high"] < 0)
    return table.assign(drifting=clear & (table["mean"].abs() >= SMALLEST_DRIFT))


def chance_of_lasting(introduced: pd.DataFrame, by: Keys | None = None) -> pd.DataFrame:
    """`by`, `name`, `chance`, `low`, `high` and `n`: that any species of that name is alive at the end.

    `by` defaults to the scenario and swept keys.
    """
    keys = label_keys(introduced, by, ("round", "name", "species", "population"))
    table = with_runs(introduced)
    last = table[table["round"] == table.groupby("run")["round"].transform("max")]
    lasted = last.assign(_lasted=last["species"] > 0)
    return proportion(lasted, "_lasted", [*keys, "name"]).rename(columns={"mean": "chance"})
