"""What the three questions share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError, unknown
from evosim.config.kinds import Kind, Whole
from evosim.config.nodes import is_map
from evosim.config.schema import Settings
from evosim.config.wording import counted
from evosim.experiment.axes import Span
from evosim.experiment.chosen import ChosenPlan
from evosim.experiment.definition import MOST_RUNS
from evosim.experiment.job import Job
from evosim.experiment.plan import Plan
from evosim.experiment.reader import StoredRuns
from evosim.experiment.tasks import MeasureFunctions
from evosim.model_base import Model, Outcome, Request


class SummaryOnly:
    """Runs without their tables, with the user's measures if there are any."""

    def __init__(self, functions: MeasureFunctions | None) -> None:
        self.functions, self.digests = functions, functions.digests if functions else {}

    def simulate(self, model: Model[Any], settings: Settings, request: Request) -> Outcome:
        if self.functions:
            return Outcome(self.functions.simulate(model, settings, request).summary)
        return Outcome(model.simulate(settings, replace(request, only=())).summary)


class Runs:
    """Does the runs that a question chooses. Those that the folder holds from before aren't done again."""

    def __init__(self, plan: ChosenPlan, job: Job) -> None:
        self.plan, self.job = plan, job
        self.stored: StoredRuns | None = None

    def add(self, chosen: Sequence[tuple[str, Sequence[Any]]]) -> pd.DataFrame:
        """The summary of all the runs so far, by run number. A failed run's measures are missing."""
        plan = self.plan
        plan.chosen += chosen
        plan.runs = len(plan.chosen)
        if self.stored is None or len(np.setdiff1d(np.arange(plan.runs), self._tried())):
            # Failures stand, since later runs may have been chosen without them.
            self.stored, _ = self.job.step(plan, settled=plan.runs)
        return summary_of(self.stored, plan).set_index("run").reindex(range(plan.runs))

    def _tried(self) -> list[int]:
        assert self.stored is not None
        return [*self.stored.runs, *(failure["run"] for failure in self.stored.failures)]

    @property
    def failures(self) -> list[dict[str, Any]]:
        return [
            failure
            for failure in (self.stored.failures if self.stored else ())
            if failure["run"] < self.plan.runs
        ]


def summary_of(stored: StoredRuns, plan: Plan) -> pd.DataFrame:
    return plan.model.with_derived(stored.summary.to_pandas())


def targets(plan: Plan, given: Any, kind: Kind, option: str) -> dict[str, float]:
    """Measures with a number each, checked before anything runs."""
    if not is_map(given) or not len(given):
        raise ConfigError(f"{option} should give a measure and a number, as in mean_species=50")
    columns = plan.tables["summary"]
    known = [*(name for name in columns if columns[name] != "text"), *plan.model.proportions]
    for name in given:
        if name not in known:
            raise ConfigError(f"{option}: {unknown('measure', str(name), known)}")
    return {name: kind.argument(f"{option} {name}", value) for name, value in given.items()}


def budget(asked: Any, usual: int) -> int:
    return usual if asked is None else int(Whole(1, MOST_RUNS).argument("max_runs", asked))


def losses(failures: Sequence[Mapping[str, Any]], undefined: int, what: str) -> Iterator[str]:
    if failures:
        reason = Counter(failure["error"] for failure in failures).most_common(1)[0][0]
        yield (
            f"{counted(len(failures), 'run')} failed and had no part in this; the commonest reason: {reason}."
        )
    if undefined:
        yield f"In {counted(undefined, 'run')}, {what} undefined, so the answer is about the others."


def as_argument(span: Span) -> str:
    return f"{span.key}={span.low!r}:{span.high!r}" + ":log" * span.log


def shown(value: float, width: float = 0.0) -> str:
    """With the digits that an interval of this width calls for."""
    decimals = max(0, 1 - int(np.floor(np.log10(width)))) if width > 0 else None
    text = f"{value:,.6g}" if decimals is None or decimals > 10 else f"{value:,.{decimals}f}"
    return text.replace("-", "−")


def with_interval(value: float, low: float, high: float, whole: bool = False) -> str:
    width = 10.0 if whole else high - low
    return f"{shown(value, width)} (95% interval: {shown(low, width)} to {shown(high, width)})"
