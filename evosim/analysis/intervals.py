"""Means and proportions with their intervals, for one run's table or an experiment's."""

from collections.abc import Collection, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError, unknown

LEVEL = 0.95
Keys = str | Sequence[str]


def as_keys(frame: pd.DataFrame, keys: Keys) -> list[str]:
    """One or more column names as a list, each checked."""
    names = list(dict.fromkeys([keys] if isinstance(keys, str) else keys))
    for name in names:
        if name not in frame.columns:
            raise ConfigError(unknown("column", str(name), frame.columns))
    return names


def numbers(frame: pd.DataFrame, column: str) -> pd.Series:
    """A column as floats, with NaN for what is missing."""
    as_keys(frame, [column])
    if len(frame) and pd.api.types.is_string_dtype(frame[column].dropna()) and frame[column].notna().any():
        raise ConfigError(f"{column} holds text, so it has no mean")
    return frame[column].astype(float)


def grouped(data: Any, frame: pd.DataFrame, keys: Sequence[str]) -> Any:
    """`data` grouped by the frame's keys, in order of appearance. No keys make one group."""
    columns = [frame[key] for key in keys] or [pd.Series(0, frame.index, name="_all")]
    return data.groupby(columns, sort=False, dropna=False, observed=True)


def plain(table: pd.DataFrame) -> pd.DataFrame:
    """What `grouped` gave, with its keys as columns."""
    return table.reset_index().drop(columns="_all", errors="ignore")


def critical(freedom: Any, level: float = LEVEL) -> Any:
    """Student's t for a two-sided interval."""
    # Here, so that loading results doesn't wait for scipy.
    from scipy.special import stdtrit

    return stdtrit(freedom, (1 + level) / 2)


def margin(sd: Any, n: Any, level: float = LEVEL) -> Any:
    """Half the width of Student's interval for a mean; NaN for fewer than two values."""
    enough = np.where(np.asarray(n) > 1, n, np.nan)
    return critical(enough - 1, level) * sd / np.sqrt(enough)


def by_replicate(frame: pd.DataFrame, value: str, by: Sequence[str]) -> pd.DataFrame:
    """`by`, `replicate` and `_value`: each replicate's mean within each group."""
    keys = as_keys(frame, [*by, "replicate"])
    return grouped(numbers(frame, value).rename("_value"), frame, keys).mean().reset_index()


def aggregate(frame: pd.DataFrame, value: str, by: Keys = (), level: float = LEVEL) -> pd.DataFrame:
    """`by`, `mean`, `low`, `high` and `n`, the number of replicates that have a value.

    frame: a table with `replicate`. A group's rows of one replicate are averaged first, as they aren't
        independent.
    value: the column to average.
    by: the columns to group by; by default none.
    level: the chance that the interval covers the true mean.
    """
    keys = as_keys(frame, by)
    units = by_replicate(frame, value, keys)
    stats = grouped(units["_value"], units, keys).agg(["mean", "std", "count"])
    half = margin(stats["std"], stats["count"], level)
    return plain(
        stats[["mean"]].assign(low=stats["mean"] - half, high=stats["mean"] + half, n=stats["count"])
    )


def whole_replicates(runs: pd.DataFrame, by: Keys = ()) -> pd.DataFrame:
    """Leave out of each group the replicates that lack some of its runs, which would tilt its mean."""
    keys = as_keys(runs, by)
    sizes = grouped(runs["replicate"], runs, as_keys(runs, [*keys, "replicate"])).transform("size")
    return runs[sizes == grouped(sizes, runs, keys).transform("max")]


def wilson(successes: Any, trials: Any, level: float = LEVEL) -> tuple[Any, Any]:
    """Wilson's score interval, which stays honest at no successes and at all."""
    z, trials = NormalDist().inv_cdf((1 + level) / 2), np.where(np.asarray(trials) > 0, trials, np.nan)
    centre = (successes + z**2 / 2) / (trials + z**2)
    half = z * np.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return np.where(successes == 0, 0 * half, centre - half), np.where(successes == trials, 1, centre + half)


def proportion(frame: pd.DataFrame, value: str, by: Keys = ()) -> pd.DataFrame:
    """`by`, `mean`, `low`, `high` and `n` of a value from 0 to 1, with a binomial interval.

    A replicate is one trial. Where it has several rows or a part share, the interval errs on the wide side.
    `frame`, `value` and `by` are as for `aggregate`.
    """
    keys = as_keys(frame, by)
    units = by_replicate(frame, value, keys)
    if not units["_value"].dropna().between(0, 1).all():
        raise ConfigError(f"{value} is not between 0 and 1, so it is no proportion")
    stats = grouped(units["_value"], units, keys).agg(["mean", "sum", "count"])
    low, high = wilson(stats["sum"].to_numpy(), stats["count"].to_numpy())
    return plain(stats[["mean"]].assign(low=low, high=high, n=stats["count"]))


def replicates_needed(estimates: pd.DataFrame, within: float, relative: bool = False) -> pd.DataFrame:
    """Add `needed`, the replicates for a narrower interval, as forecast from the spread seen so far.

    estimates: what `aggregate` or `compare` gave.
    within: half the width that the interval should have.
    relative: whether that is a share of the estimate.
    """
    if not within > 0:
        raise ConfigError(f"within must be above 0, but is {within}")
    centre = estimates["difference" if "difference" in estimates else "mean"]
    sd = ((estimates["high"] - centre) / margin(1.0, estimates["n"])).to_numpy()
    wanted = within * np.abs(centre.to_numpy()) if relative else np.full(len(sd), within)
    with np.errstate(divide="ignore", invalid="ignore"):
        needed = np.maximum(2, np.ceil((critical(np.inf) * sd / wanted) ** 2))
    needed[~(needed < 1e15)] = np.nan
    # The normal answer is a few short of Student's.
    while (short := margin(sd, needed) > wanted * (1 + 1e-9)).any():
        needed += short
    return estimates.assign(needed=pd.array(needed, dtype="Int64"))


def with_runs(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `run` and `replicate` columns. A lone run's table has neither."""
    if "replicate" not in table:
        table = table.assign(replicate=table.get("run", 0))
    if "run" not in table:
        table = table.assign(
            run=table.groupby(["scenario", "replicate"] if "scenario" in table else "replicate").ngroup()
        )
    return table


def label_keys(table: pd.DataFrame, by: Keys | None, own: Collection[str]) -> list[str]:
    """`by`, or by default what an experiment adds to a table's `own` columns: scenario and swept keys."""
    as_keys(table, list(own))
    if by is not None:
        return as_keys(table, by)
    return [name for name in table.columns if name not in {*own, "run", "replicate"}]
