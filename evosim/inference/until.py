"""How many replicates? More are added until every interval is narrow enough (Chow and Robbins's rule)."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evosim.analysis.contrasts import compare
from evosim.analysis.intervals import aggregate, margin, numbers, proportion, wilson
from evosim.config.errors import ConfigError
from evosim.config.wording import counted
from evosim.experiment.definition import MOST_RUNS
from evosim.experiment.job import Job
from evosim.experiment.manifest import Answer
from evosim.experiment.plan import Plan
from evosim.inference.asking import WIDTH, Question, shown, with_interval
from evosim.inference.thresholds import is_binary

FEWEST_REPLICATES, USUAL_BUDGET = 10, 10_000


def next_count(replicates: int, excess: float) -> int:
    """`excess` is the widest interval over what is wanted. It is rough, so the count at most doubles."""
    return max(replicates + 2, math.ceil(replicates * min(2, 1.1 * min(2, excess) ** 2)))


class Until(Question[Plan]):
    def __init__(self, plan: Plan, until: Any, max_runs: Any) -> None:
        super().__init__(plan, max_runs, USUAL_BUDGET)
        self.widths = self.targets(until, WIDTH, "until")
        if self.budget < plan.cases:
            raise ConfigError(f"max_runs is {self.budget:,}, but one replicate takes {plan.cases:,} runs")

    def answer(self, job: Job) -> Answer:
        plan, most = self.plan, self.budget // self.plan.cases
        replicates, settled = min(max(FEWEST_REPLICATES, plan.definition.replicates), most), 0
        keys = ["scenario", *(axis.key for axis in plan.sweep.axes)]
        baseline = {"scenario": plan.scenarios[0]} if len(plan.scenarios) > 1 else {}
        while True:
            plan.definition = replace(plan.definition, replicates=replicates)
            plan.runs = replicates * plan.cases
            runs = self.read(job.step(settled)[0], replicates)
            known = self.widths if runs["scenario"].eq(plan.scenarios[0]).any() else {}
            tables = [estimates(runs, name, keys, baseline).assign(measure=name) for name in known]
            empty = pd.DataFrame(columns=[*keys, "estimate", "low", "high", "n", "measure"])
            table = pd.concat(tables or [empty])
            excess = arms(table) / table["measure"].map(self.widths)
            reached = bool(len(table) and (excess <= 1).all() and replicates >= FEWEST_REPLICATES)
            if reached or replicates == most or not table["n"].any():
                break
            replicates, settled = min(most, next_count(replicates, excess.fillna(2).max())), plan.runs
        arguments = [part for name, width in self.widths.items() for part in ("--until", f"{name}={width!r}")]
        return self.conclude(
            list(self.widths),
            {"estimates": table[["measure", *table.columns[:-1]]]},
            sentences=list(self._sentences(table, replicates)),
            reached=reached,
            arguments=[*arguments, "--max-runs", str(self.budget)],
        )

    def _sentences(self, table: pd.DataFrame, replicates: int) -> Iterator[str]:
        done, (first, *others) = counted(replicates, "replicate"), self.plan.scenarios
        for name, width in self.widths.items():
            own, what = table[table["measure"] == name], self.mean_of(name)
            if others:
                what = f"every difference from {first} in {what.removeprefix('the mean of ')}"
            if not len(own) or arms(own).isna().any():
                yield f"After {done}, {name} is defined too seldom to give an interval."
            elif (widest := arms(own).max()) > width:
                needed = math.ceil(replicates * min(widest / width, 1e9) ** 2)
                more = f"about {needed:,}" if needed <= MOST_RUNS else "more runs than are allowed"
                yield f"{self.spent} at {done}, with {what} known to ± {shown(widest, widest)}."
                yield f"± {shown(width)} would take {more}."
            else:
                value = f": it is {with_interval(*own.iloc[0][['estimate', 'low', 'high']])}"
                yield f"With {done}, {what} is known to within ± {shown(width)}{value * (len(own) == 1)}."
        if replicates < FEWEST_REPLICATES:
            yield f"{self.spent} at {done}, and fewer than {FEWEST_REPLICATES} are too few to trust."


def estimates(
    runs: pd.DataFrame, measure: str, keys: Sequence[str], baseline: Mapping[str, Any]
) -> pd.DataFrame:
    """`keys`, `estimate`, `low`, `high` and `n`: differences from the baseline, or means without one."""
    share = is_binary(numbers(runs, measure).dropna())
    if not baseline:
        table = (proportion if share else aggregate)(runs, measure, keys).rename(columns={"mean": "estimate"})
        return table[[*keys, "estimate", "low", "high", "n"]]
    table = compare(runs, measure, baseline, keys).rename(columns={"difference": "estimate"})
    if share:
        table["low"], table["high"] = _newcombe(table)
    return table[[*keys, "estimate", "low", "high", "n"]]


def _newcombe(table: pd.DataFrame) -> tuple[Any, Any]:
    """Newcombe's interval for paired shares: the two Wilson intervals, joined through their correlation."""
    n, theirs = table["n"].to_numpy(), table["baseline_mean"].to_numpy()
    ours = np.clip(theirs + table["estimate"].to_numpy(), 0, 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        # The variance of the pairs' differences, from Student's interval.
        gaps = ((table["high"] - table["estimate"]).to_numpy() / margin(1.0, n)) ** 2 * (n - 1) / n
        spreads = ours * (1 - ours), theirs * (1 - theirs)
        covariance = (sum(spreads) - gaps) / 2
        # With his correction for continuity, so that a few agreeing pairs don't look certain.
        covariance = np.where(covariance > 0, np.maximum(covariance - 0.5 / n, 0), covariance)
        link = np.where(spreads[0] * spreads[1] > 1e-18, covariance / np.sqrt(spreads[0] * spreads[1]), 0)
    (low, high), (their_low, their_high) = (wilson(np.round(share * n), n) for share in (ours, theirs))

    def joined(one: Any, other: Any) -> Any:
        return np.sqrt(np.maximum(one**2 - 2 * link * one * other + other**2, 0))

    gap = ours - theirs
    return gap - joined(ours - low, their_high - theirs), gap + joined(high - ours, theirs - their_low)


def arms(table: pd.DataFrame) -> pd.Series:
    """The longer side of each interval."""
    return np.maximum(table["high"] - table["estimate"], table["estimate"] - table["low"])
