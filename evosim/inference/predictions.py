"""Scenarios over the draws of a fit's posterior."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError
from evosim.config.kinds import Whole
from evosim.config.nodes import is_map
from evosim.experiment.definition import MOST_RUNS, Definition, define
from evosim.experiment.tasks import MeasureFunctions
from evosim.inference.asking import ChosenPlan, measures_of, with_axes


def over_draws(
    fitted: Definition,
    functions: MeasureFunctions | None,
    posterior: pd.DataFrame,
    scenarios: Any,
    draws: Any,
) -> list[ChosenPlan]:
    """A plan for each scenario. A run's number is that of its draw and its replicate, which pairs them."""
    if not is_map(scenarios) or not len(scenarios):
        raise ConfigError("scenarios should give each one's settings by name, as in {'control': {}, ...}")
    if posterior.empty:
        raise ConfigError("this fit has no posterior to draw from")
    count = Whole(1, MOST_RUNS).argument("draws", draws)
    drawn = posterior.sample(
        count, replace=True, weights="weight", random_state=np.random.default_rng(fitted.seed)
    )
    given, plans = define({"model": fitted.model.name, "scenarios": scenarios}), []
    (own,), overrides = fitted.scenarios.values(), fitted.base[-1]
    for name, layer in given.scenarios.items():
        axes = [
            axis for axis in fitted.sweep.axes if not (layer.sets(axis.path) or overrides.sets(axis.path))
        ]
        one = replace(fitted, base=(fitted.base[0].under(own), overrides), scenarios={name: layer})
        one = replace(one, problems=fitted.problems + given.problems)
        plan = ChosenPlan(replace(with_axes(one, axes), warnings=()), functions)
        plan.chosen += [
            (name, values) for values in drawn[[axis.key for axis in axes]].to_numpy(object).tolist()
        ]
        plan.runs = count
        plans.append(plan)
    return plans


def ranges_of(runs: Mapping[str, pd.DataFrame], plan: ChosenPlan) -> pd.DataFrame:
    """`runs` has each scenario's summary, by draw."""
    values = {name: own.reindex(columns=measures_of(plan)).astype(float) for name, own in runs.items()}
    baseline, tables = next(iter(values.values())), {}
    for name, own in values.items():
        ends = [one.quantile([0.5, 0.025, 0.975]) for one in (own, own - baseline)]
        columns = ["median", "low", "high", "difference", "difference_low", "difference_high"]
        tables[name] = pd.concat(ends).set_axis(columns).T.assign(n=own.count())
    return pd.concat(tables, names=["scenario", "measure"]).reset_index()
