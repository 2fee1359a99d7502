"""How long species last, from the `survival` table.

A species that died at age a came through a rounds and not the next. One censored at age a came through a
rounds and was never tried in the next, so it is not among those at risk of dying at that age.
"""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from evosim.analysis.intervals import Keys, grouped, label_keys, margin, plain, with_runs
from evosim.config.errors import ConfigError

COLUMNS = ("diet", "group", "age", "died", "censored")
HORIZON = 100


def kaplan_meier(
    survival: pd.DataFrame, by: Keys | None = None, ages: Iterable[int] | None = None
) -> pd.DataFrame:
    """`by`, `diet`, `group`, `age`, `survival`, `low`, `high`, `n`: the chance of lasting `age` rounds.

    Each run gets its own Kaplan–Meier curve, and these are averaged. Past the oldest survivor it is missing.

    survival: that table, of a run or an experiment.
    by: the columns to group by; by default the scenario and swept keys.
    ages: those to give; by default every age at which a curve changes.
    """
    keys, table = label_keys(survival, by, COLUMNS), with_runs(survival)
    if ages is None:
        ages = np.union1d([0], table["age"] + (table["died"] > 0))
    return mean_curves(run_curves(table, np.fromiter(ages, np.int64), keys), keys)


def trait_effects(survival: pd.DataFrame, by: Keys | None = None, horizon: int = HORIZON) -> pd.DataFrame:
    """What a trait does to a life, against the species of the same diet that were dealt another.

    `with_trait` and `without_trait` are the mean rounds survived out of the first `horizon`, by Kaplan–Meier.
    Also `by`, `diet`, `trait`, `difference` (`low`, `high`), `ratio` (`ratio_low`, `ratio_high`) and `n`.
    It is cause and effect only while traits are dealt at random, which they are not under descent.
    `survival` and `by` are as for `kaplan_meier`.
    """
    if horizon < 1:
        raise ConfigError(f"horizon must be at least 1 round, but is {horizon}")
    keys = label_keys(survival, by, COLUMNS)
    return mean_effects(run_lifespans(with_runs(survival), horizon, keys), keys)


def is_trait(groups: pd.Series) -> pd.Series:
    return (groups != "all") & ~groups.str.startswith("size_")


def run_curves(table: pd.DataFrame, ages: np.ndarray, keys: Sequence[str]) -> pd.DataFrame:
    """A row for each run, diet and group, with its `oldest` age and a column for each of `ages`."""
    curve, labels = _numbered(table, keys)
    span = int(max(np.max(table["age"].to_numpy(), initial=0), ages.max(initial=0))) + 1
    places = curve * span + table["age"].to_numpy(np.int64)
    order = np.argsort(places, kind="stable")
    places, curve = places[order], curve[order]
    died, censored = (table[name].to_numpy(np.int64)[order] for name in ("died", "censored"))
    starts = np.searchsorted(curve, np.arange(len(labels) + 1))
    gone = np.cumsum(died + censored)
    at_risk = gone[starts[1:] - 1][curve] - gone + died
    after = pd.Series(1 - died / np.maximum(at_risk, 1)).groupby(curve).cumprod().to_numpy()
    younger = np.searchsorted(places, np.arange(len(labels))[:, None] * span + ages)
    chances = np.where(younger > starts[:-1, None], after[younger - 1], 1.0)
    oldest = (places % span + (died > 0))[starts[1:] - 1]
    return pd.concat([labels.assign(oldest=oldest), pd.DataFrame(chances, columns=ages)], axis=1)


def mean_curves(curves: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    names = [*keys, "diet", "group"]
    ages = [age for age in curves.columns if not isinstance(age, str)]
    units = grouped(curves[["oldest", *ages]], curves, [*names, "replicate"]).mean().reset_index()
    groups = grouped(units[["oldest", *ages]], units, names)
    counts, oldest = groups.size(), groups["oldest"].max().to_numpy()[:, None]
    mean, sd = (moment[ages].to_numpy(float) for moment in (groups.mean(), groups.std()))
    mean = np.where((np.array(ages) > oldest) & (mean > 0), np.nan, mean)
    half = margin(sd, counts.to_numpy()[:, None])
    table = counts.rename("n").reset_index().loc[lambda rows: rows.index.repeat(len(ages))]
    return (
        table[names]
        .reset_index(drop=True)
        .assign(
            age=np.tile(ages, len(counts)),
            survival=mean.ravel(),
            low=np.clip(mean - half, 0, 1).ravel(),
            high=np.clip(mean + half, 0, 1).ravel(),
            n=table["n"].to_numpy(),
        )
    )


def run_lifespans(table: pd.DataFrame, horizon: int, keys: Sequence[str]) -> pd.DataFrame:
    """`with_trait` and `without_trait` for each run, diet and trait."""
    curve, labels = _numbered(table, keys)
    age, died, censored = (table[name].to_numpy(np.int64) for name in ("age", "died", "censored"))
    oldest = pd.Series(age).groupby(table["run"].to_numpy()).max()
    horizon = min(horizon, int(np.max(age, initial=0)))
    # Whatever came after the horizon, such a species was alive at it.
    beyond = age >= horizon
    died, censored = np.where(beyond, 0, died), np.where(beyond, died + censored, censored)
    counts = np.stack(
        [
            np.bincount(
                curve * (horizon + 1) + np.minimum(age, horizon), weights, len(labels) * (horizon + 1)
            )
            .astype(np.int32)
            .reshape(len(labels), horizon + 1)
            for weights in (died, censored)
        ]
    )
    everyone = labels.loc[labels["group"] == "all", ["run", "diet"]].reset_index(names="_all")
    traits = labels[is_trait(labels["group"])].reset_index(names="_own").merge(everyone, on=["run", "diet"])
    if traits.empty and is_trait(labels["group"]).any():
        raise ConfigError("trait effects need the rows whose group is 'all', to know who lacks a trait")
    own, limits = counts[:, traits["_own"]], oldest[traits["run"]].to_numpy()
    return (
        traits.drop(columns=["_own", "_all"])
        .rename(columns={"group": "trait"})
        .assign(
            with_trait=_restricted_mean(own, limits),
            without_trait=_restricted_mean(counts[:, traits["_all"]] - own, limits),
        )
    )


def mean_effects(lifespans: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    names, sides = [*keys, "diet", "trait"], ["with_trait", "without_trait"]
    both = lifespans.dropna(subset=sides)
    units = grouped(both[sides], both, [*names, "replicate"]).mean().reset_index()
    groups = grouped(units[sides], units, names)
    relative = units[sides] / groups.transform("mean")
    gaps = pd.DataFrame(
        {"rounds": units[sides[0]] - units[sides[1]], "log": relative[sides[0]] - relative[sides[1]]}
    )
    table, n, sd = groups.mean(), groups.size(), grouped(gaps, units, names).std()
    difference, half = table[sides[0]] - table[sides[1]], margin(sd["rounds"], n)
    # The ratio's interval is by the delta method, on the logarithm.
    ratio, factor = table[sides[0]] / table[sides[1]].where(table[sides[1]] > 0), np.exp(margin(sd["log"], n))
    return plain(
        table.assign(difference=difference, low=difference - half, high=difference + half).assign(
            ratio=ratio, ratio_low=ratio / factor, ratio_high=ratio * factor, n=n
        )
    )


def _numbered(table: pd.DataFrame, keys: Sequence[str]) -> tuple[np.ndarray, pd.DataFrame]:
    """Each row's curve, numbered in order of appearance, and a row of labels for each curve."""
    curve = table.groupby(["run", "diet", "group"], sort=False).ngroup().to_numpy(np.int64)
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(curve), prepend=-1))
    names = list(dict.fromkeys([*keys, "run", "replicate", "diet", "group"]))
    return curve, table[names].iloc[firsts].reset_index(drop=True)


def _restricted_mean(counts: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """From [(died, censored), curve, age], the area under each curve as far as its run could see."""
    died, censored = counts
    left = np.cumsum((died + censored)[:, ::-1], axis=1)[:, ::-1]
    lasting = np.cumprod(1 - died / np.maximum(left - censored, 1), axis=1)[:, :-1]
    area = lasting.sum(axis=1, where=np.arange(lasting.shape[1]) < limits[:, None])
    return np.where(left[:, 0] > 0, area, np.nan)
