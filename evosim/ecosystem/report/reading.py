"""What several of the ecosystem's figures and findings read from its tables."""

from __future__ import annotations

import numpy as np
import pandas as pd

from evosim.ecosystem.analysis import survival
from evosim.report.plans import ever
from evosim.report.reading import Timeline, joined, pieces, timelines
from evosim.report.study import Case, Study

_AGES = 40


def sizes_over_time(study: Study) -> dict[int, Timeline]:
    """Each size's mean over the two diets, which is half its population."""
    return timelines(study, "sizes", ["population"], "body_size", coarse=True)


def survival_tables(study: Study) -> tuple[pd.DataFrame, pd.DataFrame]:
    """`kaplan_meier` and `trait_effects` by case. Empty if there was no species."""
    longest = max(study.setting(case, "rounds") for case in study.cases)
    ages = np.unique(np.geomspace(1, longest, _AGES).round().astype(np.int64))
    curves, lifespans = [], []
    for piece in pieces(study, "survival", survival.COLUMNS):
        curves.append(survival.run_curves(piece, ages, ["case"]))
        lifespans.append(survival.run_lifespans(piece, survival.HORIZON, ["case"]))
    if not curves:
        shared = ["case", "diet", "low", "high", "n"]
        effects = [*shared, "trait", "difference", "ratio"]
        return joined([], [*shared, "group", "age", "survival"]), joined([], effects)
    return survival.mean_curves(joined(curves), ["case"]), survival.mean_effects(joined(lifespans), ["case"])


def mean_kills(study: Study) -> pd.DataFrame:
    """`kills_per_round` by case, hunter and prey, over all rounds and replicates."""
    keys = ["case", "hunter_size", "prey_diet", "prey_size"]
    runs = joined(pieces(study, "kills", [*keys[1:], "kills"]), [*keys, "kills"])
    rounds = {case.number: study.setting(case, "rounds") for case in study.cases}
    rates = runs[keys].assign(kills_per_round=runs["kills"] / runs["case"].map(rounds))
    return rates.groupby(keys, as_index=False).mean()


def with_descent(study: Study) -> list[Case]:
    return [case for case in study.cases if any(ever(study.settings[case.number], "descent.share"))]
