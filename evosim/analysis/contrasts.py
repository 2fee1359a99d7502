"""Differences from a baseline, replicate by replicate."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from evosim.analysis.intervals import Keys, as_keys, by_replicate, critical, grouped, margin
from evosim.config.errors import ConfigError
from evosim.config.wording import first_few


def compare(frame: pd.DataFrame, value: str, baseline: Mapping[str, Any], by: Keys = ()) -> pd.DataFrame:
    """`by`, `difference`, `low`, `high`, `n`, `baseline_mean` and `paired`, for each group but the baseline.

    `baseline` gives a value to some columns, such as `{"scenario": "calm"}`, and each group is compared with
    the one that has those values and agrees with it on the rest of `by`. `n` counts the replicates that have
    a value on both sides. Groups with no replicate in common are independent: they get Welch's interval,
    `paired` is false, and `n` is the smaller side's. `frame`, `value` and `by` are as for `aggregate`.
    """
    keys = as_keys(frame, [*as_keys(frame, by), *baseline])
    units = by_replicate(frame, value, keys)
    is_baseline = matching(units, baseline)
    shared = [key for key in keys if key not in baseline]
    units["_match"] = grouped(units, units, shared).ngroup()
    units["_group"] = grouped(units, units, keys).ngroup()
    base, others = units[is_baseline], units[~is_baseline]

    partners = base[["_match", "replicate", "_value"]].rename(columns={"_value": "_base"}).assign(_met=1)
    pairs = others.merge(partners, on=["_match", "replicate"], how="left")
    pairs["_gap"] = pairs["_value"] - pairs["_base"]
    pairs["_base"] = pairs["_base"].where(pairs["_gap"].notna())
    groups = pairs.groupby("_group")
    table = pairs.drop_duplicates("_group").set_index("_group")
    gaps = _moments(groups["_gap"])
    paired = gaps.assign(half=margin(gaps["std"], gaps["count"]), base=groups["_base"].mean())
    theirs = _moments(base.groupby("_match")["_value"]).reindex(table["_match"]).set_axis(table.index)
    apart = (groups["_met"].count() == 0) & theirs["count"].notna()
    unpaired = _welch(_moments(groups["_value"]), theirs)
    chosen = {name: paired[name].mask(apart, unpaired[name]) for name in unpaired}
    return (
        table[keys]
        .assign(
            difference=chosen["mean"],
            low=chosen["mean"] - chosen["half"],
            high=chosen["mean"] + chosen["half"],
            n=chosen["count"].astype(int),
            baseline_mean=chosen["base"],
            paired=~apart,
        )
        .reset_index(drop=True)
    )


def matching(frame: pd.DataFrame, values: Mapping[str, Any]) -> pd.Series:
    """Which rows have all these values. A value that no row has is an error."""
    chosen = pd.Series(True, frame.index)
    for key, wanted in values.items():
        column = frame[key]
        equal = column.isna() if pd.isna(wanted) else (column == wanted).fillna(False).astype(bool)
        if not equal.any():
            shown = first_few(column.unique())
            raise ConfigError(f"no finished run has {key} = {wanted!r}. Stored: {shown or 'none'}")
        chosen &= equal
    return chosen


def _moments(groups: Any) -> pd.DataFrame:
    return groups.agg(["mean", "std", "count"]).astype(float)


def _welch(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    a, b = (side["std"] ** 2 / side["count"] for side in (ours, theirs))
    freedom = (a + b) ** 2 / (a**2 / (ours["count"] - 1) + b**2 / (theirs["count"] - 1))
    return pd.DataFrame(
        {
            "mean": ours["mean"] - theirs["mean"],
            "count": np.minimum(ours["count"], theirs["count"]),
            "half": (critical(freedom) * np.sqrt(a + b)).mask(a + b == 0, 0.0),
            "base": theirs["mean"],
        }
    )
