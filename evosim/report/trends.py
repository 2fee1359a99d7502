"""What the runs can tell apart: which cases lead, and which way a sweep goes."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from evosim.analysis.contrasts import compare
from evosim.analysis.intervals import LEVEL, by_replicate, margin, whole_replicates
from evosim.report.estimates import ROUNDING, beyond_rounding
from evosim.report.parts import Finding
from evosim.report.study import Study
from evosim.report.words import Measure, as_words, listed, number, quoted, setting_name

_MOST_AXES, _MOST_SCENARIOS = 4, 3


def leaders(runs: pd.DataFrame, column: str, by: str, lowest: bool = False) -> list[Any]:
    """The value of `by` with the highest mean, then those that tie with it or can't be told from it."""
    means = runs.groupby(by)[column].mean().dropna().sort_values(ascending=lowest, kind="stable")
    if len(means) < 2:
        return list(means.index)
    gaps = beyond_rounding(compare(runs, column, {by: means.index[0]}, by)).set_index(by).loc[means.index[1:]]
    # One replicate gives no interval, and the report warns of that.
    apart = (gaps["low"] > 0) | (gaps["high"] < 0) | (gaps["low"].isna() & (gaps["difference"].abs() > 0))
    return [means.index[0], *gaps.index[~apart]]


def contenders(ranked: pd.DataFrame, column: str) -> pd.DataFrame:
    """The first estimate, and those that it leads by no more than the margins of both, combined."""
    above, below = ((ranked[end] - ranked[column]).fillna(0) for end in ("high", "low"))
    return ranked[(ranked[column] - ranked[column].iloc[0]).abs() <= np.hypot(below.iloc[0], above)]


def trend_findings(study: Study, measures: Sequence[Measure]) -> Iterator[Finding]:
    """For each swept number. A `sensitivity` design has its indices instead."""
    summary = study.summary
    numeric = summary[list(study.axes)].select_dtypes("number")
    keys = [key for key in numeric if numeric[key].nunique() > 1 and study.design != "sensitivity"]
    groups = {"": summary}
    if 1 < len(study.scenarios) <= _MOST_SCENARIOS:
        groups = {f" in {quoted(name)}": runs for name, runs in summary.groupby("scenario", sort=False)}
    pooled = ["the scenarios"] * (len(study.scenarios) > _MOST_SCENARIOS)
    pooled += ["the other swept settings"] * (len(study.axes) > 1 and not study.sampled)
    trend = _sampled_trend if study.sampled else _grid_trend
    for key in keys[:_MOST_AXES]:
        low, high = map(as_words, numeric[key].agg(["min", "max"]).tolist())
        rise = "rose" if study.sampled else f"went from {low} to {high}"
        sentences = [
            f"As {setting_name(key)} {rise}{where}, {', and '.join(trends)}."
            for where, runs in groups.items()
            if (trends := [f"{m.name.lower()} {text}" for m in measures if (text := trend(runs, m, key))])
        ]
        if sentences:
            yield Finding(" ".join(sentences) + f" These are averaged over {listed(pooled)}." * bool(pooled))


def _grid_trend(runs: pd.DataFrame, measure: Measure, key: str) -> str:
    units = by_replicate(whole_replicates(runs.dropna(subset=key), key), measure.column, [key])
    table = units.pivot(index="replicate", columns=key, values="_value").dropna(axis=1, how="all")
    if table.shape[1] < 2:
        return ""
    means, (first, last) = table.mean(), table.columns[[0, -1]]
    # A peak is picked from all the values, so it has to clear a wider interval.
    level = 1 - (1 - LEVEL) / (table.shape[1] - 1)

    def is_above(one: Any, other: Any) -> bool:
        gaps = (table[one] - table[other]).dropna()
        chance = margin(gaps.std(), len(gaps), level) if len(table) > 1 else 0
        return bool(gaps.mean() > chance + ROUNDING * abs(means[other]))

    shown, peak, trough = means.map(measure.show), means.idxmax(), means.idxmin()
    start, end = shown[first], shown[last]
    if is_above(peak, first) and is_above(peak, last):
        return f"rose from {start} to {shown[peak]} (at {as_words(peak)}), then fell to {end}"
    if is_above(first, trough) and is_above(last, trough):
        return f"fell from {start} to {shown[trough]} (at {as_words(trough)}), then rose to {end}"
    if is_above(last, first) or is_above(first, last):
        reached = table.columns[-shown[::-1].eq(end).cummin().sum()]
        early = f" (already at {as_words(reached)})" * bool(reached != last and start != end)
        return f"{'rose' if means[last] > means[first] else 'fell'} from {start} to {end}{early}"
    return "showed no clear trend"


def _sampled_trend(runs: pd.DataFrame, measure: Measure, key: str) -> str:
    """The points are the units here, since the other settings differ between them."""
    from scipy.stats import spearmanr

    points = runs.groupby("point")[[key, measure.column]].mean().dropna().astype(float)
    if len(points) > 4 and (points.max() - points.min() > ROUNDING * points.abs().max()).all():
        correlation, chance = spearmanr(points[key], points[measure.column])
        if chance < 1 - LEVEL:
            way = "rose" if correlation > 0 else "fell"
            return f"{way} (rank correlation {number(correlation, digits=2)})"
    return "showed no clear trend"
