"""Where is the threshold? The value of one setting at which a measure's mean crosses a level."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError
from evosim.config.kinds import Number, Whole
from evosim.config.wording import counted
from evosim.experiment.definition import Definition
from evosim.experiment.job import Job
from evosim.experiment.manifest import Answer
from evosim.experiment.tasks import MeasureFunctions
from evosim.inference.asking import (
    ANY_NUMBER,
    ChosenPlan,
    Question,
    as_argument,
    shown,
    with_interval,
)
from evosim.inference.thresholds import SCAN_VALUES, Crossing, Range, search

#: For each scenario.
USUAL_BUDGET = 2000


class Find(Question[ChosenPlan]):
    def __init__(
        self,
        definition: Definition,
        functions: MeasureFunctions | None,
        where: Any,
        within: Any,
        max_runs: Any,
    ) -> None:
        plan = ChosenPlan(definition, functions)
        super().__init__(plan, max_runs, USUAL_BUDGET * len(plan.scenarios))
        levels = self.targets(where, ANY_NUMBER, "where")
        if len(plan.spans) > 1 or len(levels) > 1:
            raise ConfigError("find takes one setting to vary, and one measure with its level")
        (self.span,), ((self.measure, self.level),) = plan.spans, levels.items()
        if self.is_share(self.measure) and not 0 < self.level < 1:
            raise ConfigError(
                f"where {self.measure}: a share can cross only a level between 0 and 1, such as 0.5"
            )
        self.within = None if within is None else Number(0, ANY_NUMBER.high).argument("within", within)
        self.range = Range(
            self.span.low, self.span.high, self.span.log, isinstance(self.span.shape.kind, Whole)
        )
        plan.ask(["find", self.span.written, self.measure, self.level, self.within])

    def answer(self, job: Job) -> Answer:
        plan, typed = self.plan, int if self.range.whole else float
        searches = {name: search(self.range, self.level, self.within) for name in plan.scenarios}
        wishes = {name: next(one) for name, one in searches.items()}
        found = {name: so_far for name, (_, so_far) in wishes.items()}
        while wishes and plan.runs < self.budget:
            # In turns, so that the end of the budget is shared. A larger budget only adds to the list.
            wanted = sorted(
                (k, n, name, x) for n, (name, (xs, _)) in enumerate(wishes.items()) for k, x in enumerate(xs)
            )
            cut = len(wanted) > self.budget - plan.runs
            summary = self.add(job, [(name, [typed(x)]) for *_, name, x in wanted[: self.budget - plan.runs]])
            scenarios = np.array([name for name, _ in plan.chosen], object)
            values = np.array([x for _, (x,) in plan.chosen], float)
            measured = summary[self.measure].astype(float).to_numpy()
            for name in list(wishes):
                own = scenarios == name
                if cut and found[name].verdict == "unscanned" and own.sum() < 2 * SCAN_VALUES:
                    continue
                try:
                    wishes[name] = searches[name].send((values[own], measured[own]))
                    found[name] = wishes[name][1]
                except StopIteration as end:
                    found[name] = end.value
                    del wishes[name]
        rows = [
            (name, one.value, one.low, one.high, (scenarios == name).sum()) for name, one in found.items()
        ]
        table = pd.DataFrame(rows, columns=["scenario", "value", "low", "high", "runs"])
        differences = _differences(table)
        verdicts = [self._verdict(name, one, name in wishes) for name, one in found.items()]
        sentences = [sentence for sentence, _ in verdicts] + [*self._compared(differences)]
        arguments = [as_argument(self.span), "--where", f"{self.measure}={self.level!r}"]
        arguments += [] if self.within is None else ["--within", repr(self.within)]
        rising = [one.rising for one in found.values()]
        return self.conclude(
            [self.measure],
            {"estimates": table, "differences": differences},
            sentences=[*sentences, f"That took {counted(plan.runs, 'run')}."],
            reached=all(reached for _, reached in verdicts),
            arguments=[*arguments, "--max-runs", str(self.budget)],
            facts={"measure": self.measure, "level": self.level, "runs": plan.runs, "rising": rising},
        )

    def _verdict(self, scenario: str, found: Crossing, cut_short: bool) -> tuple[str, bool]:
        key, level, (low, high) = self.span.key, shown(self.level), (self.range.low, self.range.high)
        mean = self.mean_of(self.measure)
        mean = f"In {scenario}, {mean}" if len(self.plan.scenarios) > 1 else f"T{mean[1:]}"
        everywhere = f"from {key} = {shown(low)} to {shown(high)}"
        if found.verdict != "found":
            brackets = " and ".join(f"between {shown(a)} and {shown(b)}" for a, b in found.brackets)
            reasons = {
                "undefined": f"is undefined in every run {everywhere}, so it has no crossing.",
                "above": f"stays above {level} {everywhere}, so there is no crossing. Try a wider range.",
                "below": f"stays below {level} {everywhere}, so there is no crossing. Try a wider range.",
                "several": (
                    f"crosses {level} more than once: at {key} {brackets}. "
                    "Give a range that holds one crossing."
                ),
                "unclear": f"shows no clear crossing of {level} {everywhere}."
                + f" {self.spent} during the scan." * cut_short,
                "unscanned": f"wasn't scanned. {self.spent} first.",
            }
            return f"{mean} {reasons[found.verdict]}", False
        way = "rises" if found.rising else "falls"
        sentence = (
            f"{mean} {way} past {level} at {key} = "
            f"{with_interval(found.value, found.low, found.high, self.range.whole)}."
        )
        if cut_short and self.within is not None:
            return f"{sentence} {self.spent} before that was within ± {shown(self.within)}.", False
        return sentence, True

    def _compared(self, differences: pd.DataFrame) -> Iterator[str]:
        for row in differences.dropna().itertuples():
            gap = with_interval(row.difference, row.low, row.high, self.range.whole)
            yield f"The threshold in {row.scenario} less that in {self.plan.scenarios[0]} is {gap}."


def _differences(table: pd.DataFrame) -> pd.DataFrame:
    """From the first scenario. They share no draws, so the arms of their intervals add as squares."""
    base, rest = table.iloc[0], table[1:]
    gap = rest["value"] - base["value"]
    low = gap - np.hypot(rest["value"] - rest["low"], base["high"] - base["value"])
    high = gap + np.hypot(rest["high"] - rest["value"], base["value"] - base["low"])
    return pd.DataFrame({"scenario": rest["scenario"], "difference": gap, "low": low, "high": high})
