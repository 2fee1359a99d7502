"""What the questions share: a budget, an answer, and plans whose runs are chosen as they go."""

from __future__ import annotations

import hashlib
import json
import statistics
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError, Place, collecting, unknown
from evosim.config.files import InputFile
from evosim.config.kinds import Kind, Number, Whole
from evosim.config.layers import Layer
from evosim.config.nodes import from_python, is_map
from evosim.config.resolve import resolve
from evosim.config.schema import Settings
from evosim.config.wording import counted
from evosim.experiment.axes import Axis, Design, Span, Sweep, read_axis
from evosim.experiment.definition import MOST_RUNS, Definition, axes_that_scenarios_set
from evosim.experiment.job import Job
from evosim.experiment.manifest import Answer
from evosim.experiment.plan import Plan
from evosim.experiment.reader import StoredRuns
from evosim.experiment.tasks import MeasureFunctions
from evosim.model_base import Columns, Model, Outcome, Request

MOST_SETTINGS = 8
P = TypeVar("P", bound=Plan)
#: Beyond these sizes, squares overflow.
ANY_NUMBER, WIDTH = Number(-1e100, 1e100), Number(1e-300, 1e100)


def with_ranges(definition: Definition, vary: Mapping[str, Any], place: Place) -> Definition:
    """In place of its sweep. A range is (low, high) or (low, high, "log"), that with colons, or a map."""
    if not is_map(vary) or not 0 < len(vary) <= MOST_SETTINGS:
        raise ConfigError(
            f"give 1 to {MOST_SETTINGS} settings to vary, each with its range, as in climate.mean=0:2"
        )
    finder, axes = Layer(next(iter(definition.scenarios.values())).shape), []
    for key, given in vary.items():
        ends = given.split(":") if isinstance(given, str) else given
        if isinstance(ends, Sequence) and len(ends) in (2, 3) and list(ends[2:]) in ([], ["log"]):
            ends = {"from": ends[0], "to": ends[1], "log": len(ends) == 3}
        if not is_map(ends):
            finder.complain((key,), place, f"{given!r} should be a range: FROM:TO, or FROM:TO:log")
        elif found := finder.locate(str(key), place, (), finder.shape):
            with collecting(finder.problems):
                axes.append(read_axis(finder.shape, found[0], from_python(ends, place), sampled=True))
    problems = [*definition.problems, *finder.problems, *axes_that_scenarios_set(axes, definition.scenarios)]
    if problems:
        raise ConfigError(*problems)
    return with_axes(definition, axes)


def with_axes(definition: Definition, axes: Sequence[Axis]) -> Definition:
    """With these spans, if any, in place of its sweep."""
    design = Design(design="latin_hypercube", samples=2 ** len(axes)) if axes else Design()
    dropped = [axis.key for axis in definition.sweep.axes if axis.path not in [one.path for one in axes]]
    warnings = tuple(f"the config's sweep over {key} is left out" for key in dropped)
    sweep = Sweep(design, tuple(axes), definition.seed, corners=True)
    return replace(definition, warnings=warnings, replicates=1, sweep=sweep)


class ChosenPlan(Plan):
    """Each run is a case and a replicate of its own. `definition` is `with_ranges`."""

    def __init__(self, definition: Definition, functions: MeasureFunctions | None = None) -> None:
        super().__init__(definition, SummaryOnly(functions))
        self.spans = [axis for axis in self.sweep.axes if isinstance(axis, Span)]
        #: Each run's scenario and values.
        self.chosen: list[tuple[str, Sequence[Any]]] = []
        self.warnings += definition.warnings
        self.runs, self.tables = 0, {"summary": self.tables["summary"]}
        self.case = self._chosen_case  # type: ignore[assignment]

    def ask(self, question: Any, files: Sequence[InputFile] = ()) -> None:
        """`question` and the `files` are all else that decides the runs."""
        self.files, identity = files, [self.digest, question, [file.digest for file in files]]
        self.digest = hashlib.sha256(json.dumps(identity).encode()).hexdigest()

    def _chosen_case(self, run: int) -> tuple[Settings, dict[str, Any]]:
        scenario, values = self.chosen[run]
        layers = [*self.definition.base, self.definition.scenarios[scenario]]
        labels = {"scenario": scenario}
        for span, value in zip(self.spans, values, strict=True):
            layers.append(Layer(span.root, {span.path: value}, {span.path: span.place}))
            labels[span.key] = value
        return resolve(self.model.settings, layers), labels


class SummaryOnly:
    """Runs without their tables, with the user's measures if there are any."""

    def __init__(self, functions: MeasureFunctions | None) -> None:
        self.functions, self.digests = functions, functions.digests if functions else {}

    def simulate(self, model: Model[Any], settings: Settings, request: Request) -> Outcome:
        if self.functions:
            return Outcome(self.functions.simulate(model, settings, request).summary)
        return Outcome(model.simulate(settings, replace(request, only=())).summary)


def measures_of(plan: Plan) -> Columns:
    """The numbers that sum up a run, with their types."""
    stored = {name: kind for name, kind in plan.tables["summary"].items() if kind != "text"}
    return stored | dict.fromkeys(plan.model.proportions, "bool")


class Question(Generic[P]):
    """Has runs done within a budget, and accounts for them in its answer."""

    def __init__(self, plan: P, max_runs: Any, usual: int) -> None:
        self.plan = plan
        self.budget = usual if max_runs is None else int(Whole(1, MOST_RUNS).argument("max_runs", max_runs))
        self.spent = f"The budget of {counted(self.budget, 'run')} ran out"
        self.stored: StoredRuns | None = None
        #: Of the runs that were asked for and finished. The folder may hold more.
        self.summary = pd.DataFrame()

    def targets(self, given: Any, kind: Kind, option: str) -> dict[str, float]:
        """Measures with a number each, checked before anything runs."""
        if not is_map(given) or not len(given):
            raise ConfigError(f"{option} should give a measure and a number, as in mean_species=50")
        for name in given:
            if name not in (known := measures_of(self.plan)):
                raise ConfigError(f"{option}: {unknown('measure', str(name), known)}")
        return {name: kind.argument(f"{option} {name}", value) for name, value in given.items()}

    def is_share(self, measure: str) -> bool:
        return measures_of(self.plan)[measure].startswith("bool")

    def mean_of(self, measure: str) -> str:
        return f"the share of {measure} runs" if self.is_share(measure) else f"the mean of {measure}"

    def read(self, stored: StoredRuns, replicates: int) -> pd.DataFrame:
        summary = self.plan.model.with_derived(stored.summary.to_pandas())
        self.stored, self.summary = stored, summary[summary["replicate"] < replicates]
        return self.summary

    def add(
        self: Question[ChosenPlan], job: Job, chosen: Sequence[tuple[str, Sequence[Any]]]
    ) -> pd.DataFrame:
        """Do runs of these scenarios and values, and give all so far by number, with gaps for failed ones."""
        plan, stored = self.plan, self.stored
        plan.chosen += chosen
        plan.runs = len(plan.chosen)
        if stored is None or set(range(plan.runs)) - {*stored.runs, *(one["run"] for one in stored.failures)}:
            # Failures stand, since later runs may have been chosen without them.
            stored, _ = job.step(settled=plan.runs)
        return self.read(stored, plan.runs).set_index("run").reindex(range(plan.runs))

    def conclude(self, measures: list[str], tables: dict[str, pd.DataFrame], **fields: Any) -> Answer:
        """The answer, with what its `measures` mean and which runs it had to do without."""
        assert self.stored is not None
        plan, answer = self.plan, Answer.of(tables, question=type(self).__name__.lower(), **fields)
        cases = (plan.planned_case(case)[0] for case in range(plan.cases))
        answer.facts["definitions"] = list(plan.model.explain(measures, cases))
        answer.sentences += answer.facts["definitions"]
        if errors := [failure["error"] for failure in self.stored.failures if failure["run"] < plan.runs]:
            failed, reason = counted(len(errors), "run"), statistics.mode(errors)
            answer.sentences.append(
                f"{failed} failed and had no part in this; the commonest reason: {reason}."
            )
        if (gaps := self.summary[measures].isna()).any(axis=None):
            runs, names = counted(gaps.any(axis=1).sum(), "run"), gaps.columns[gaps.any()]
            what = names[0] if len(names) == 1 else f"{names[0]} or another measure"
            answer.sentences.append(f"In {runs}, {what} is undefined, so the answer is about the others.")
        return answer


def as_argument(span: Span) -> str:
    return f"{span.key}={span.low!r}:{span.high!r}" + ":log" * span.log


def shown(value: float, width: float = 0.0) -> str:
    """With the digits that an interval of this width calls for."""
    decimals = max(0, 1 - int(np.floor(np.log10(width)))) if width > 0 else None
    text = f"{value:,.6g}" if decimals is None or decimals > 10 else f"{value:,.{decimals}f}"
    return text.replace("-", "−")


def with_interval(value: float, low: float, high: float, whole: bool = False) -> str:
    width = 10.0 if whole else min(high - low, 10 * low if low > 0 else np.inf)
    return f"{shown(value, width)} (95% interval: {shown(low, width)} to {shown(high, width)})"
