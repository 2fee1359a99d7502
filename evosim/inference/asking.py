"""What the three questions share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError, unknown
from evosim.config.kinds import Kind, Number, Whole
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
from evosim.model_base import Columns, Model, Outcome, Request

#: Beyond these sizes, squares overflow.
ANY_NUMBER, WIDTH = Number(-1e100, 1e100), Number(1e-300, 1e100)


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
        #: Of all the runs so far, by run number. A failed run's measures are missing.
        self.summary = pd.DataFrame()
        self.failures: list[dict[str, Any]] = []

    def add(self, chosen: Sequence[tuple[str, Sequence[Any]]]) -> pd.DataFrame:
        """Each is a scenario and the values of the varied settings. Gives `summary`."""
        plan, stored = self.plan, self.stored
        plan.chosen += chosen
        plan.runs = len(plan.chosen)
        if stored is None or set(range(plan.runs)) - {*stored.runs, *(one["run"] for one in stored.failures)}:
            # Failures stand, since later runs may have been chosen without them.
            self.stored = stored = self.job.step(plan, settled=plan.runs)[0]
        self.summary = summary_of(stored, plan).set_index("run").reindex(range(plan.runs))
        self.failures = [failure for failure in stored.failures if failure["run"] < plan.runs]
        return self.summary


def summary_of(stored: StoredRuns, plan: Plan) -> pd.DataFrame:
    return plan.model.with_derived(stored.summary.to_pandas())


def measures_of(plan: Plan) -> Columns:
    """The numbers that sum up a run, with their types."""
    stored = {name: kind for name, kind in plan.tables["summary"].items() if kind != "text"}
    return stored | dict.fromkeys(plan.model.proportions, "bool")


def mean_of(plan: Plan, measure: str) -> str:
    is_share = measures_of(plan)[measure].startswith("bool")
    return f"the share of {measure} runs" if is_share else f"the mean of {measure}"


def explained(plan: Plan, measures: Iterable[str]) -> list[str]:
    return list(plan.model.explain(set(measures), (plan.planned_case(n)[0] for n in range(plan.cases))))


def targets(plan: Plan, given: Any, kind: Kind, option: str) -> dict[str, float]:
    """Measures with a number each, checked before anything runs."""
    if not is_map(given) or not len(given):
        raise ConfigError(f"{option} should give a measure and a number, as in mean_species=50")
    known = measures_of(plan)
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
