"""Which settings fit my data? Approximate Bayesian computation, with priors that are even over the ranges."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from evosim.config.errors import ConfigError
from evosim.config.kinds import Whole
from evosim.config.schema import Settings
from evosim.config.wording import counted
from evosim.experiment.definition import Definition
from evosim.experiment.job import Job
from evosim.experiment.manifest import Answer
from evosim.experiment.plan import Plan
from evosim.experiment.tasks import MeasureFunctions
from evosim.inference.asking import ChosenPlan, Question, SummaryOnly, as_argument, shown, with_interval
from evosim.inference.observed import Observed
from evosim.inference.posteriors import FEWEST_DRAWS, FITTED_RUNS, Posterior, failing, sample
from evosim.model_base import Model, Outcome, Request

USUAL_BUDGET = 3000
#: A setting whose posterior keeps this share of the prior's standard deviation is not narrowed.
UNNARROWED = 0.75
_MOST_NAMED = 5


class WithStatistics(SummaryOnly):
    """Adds them to a run's summary. The runs that are `shown` also keep what they were worked out from."""

    def __init__(self, functions: MeasureFunctions | None, observed: Observed, shown: range) -> None:
        super().__init__(functions)
        self.observed, self.shown = observed, shown

    def simulate(self, model: Model[Any], settings: Settings, request: Request) -> Outcome:
        if not self.observed.tables:
            return super().simulate(model, settings, request)
        run, data = self.observed.observe(model, settings, request)
        summary = (super().simulate(model, settings, request) if self.functions else run).summary
        stored = {"fitted": pa.record_batch(data)} if request.replicate in self.shown else {}
        return Outcome(summary | dict(self.observed.statistics(data)), stored)


class Fit(Question[ChosenPlan]):
    def __init__(
        self,
        definition: Definition,
        functions: MeasureFunctions | None,
        read: Callable[[Plan], Observed],
        max_runs: Any,
    ) -> None:
        if len(definition.scenarios) > 1:
            names = ", ".join(definition.scenarios)
            raise ConfigError(f"data is compared with one scenario; choose it with --scenario from {names}")
        plan = ChosenPlan(definition, functions)
        super().__init__(plan, max_runs, USUAL_BUDGET)
        self.functions, self.observed = functions, read(plan)
        data = self.observed.data
        self.statistics = pd.Series(dict(self.observed.statistics(data)))
        if self.observed.tables:
            plan.tables["summary"] |= dict.fromkeys(self.statistics.index, "float")
            plan.tables["fitted"] = {name: "int" if name == "round" else "float" for name in data}
        self.data_path = f"inputs/{self.observed.file.digest[:12]}/{self.observed.file.name}"
        question = [
            type(self).__name__.lower(),
            [span.written for span in plan.spans],
            sorted(self.observed.held_out),
        ]
        plan.ask(question, [self.observed.file])

    def answer(self, job: Job) -> Answer:
        plan, observed, names = self.plan, self.observed, list(self.statistics.index)
        used = self.statistics.drop(list(observed.held_out))
        fitted: list[int] = []

        def simulate(scores: np.ndarray, from_posterior: bool) -> np.ndarray:
            checking = range(plan.runs, plan.runs + len(scores) * from_posterior)
            plan.functions = WithStatistics(self.functions, observed, checking[: observed.runs_shown])
            chosen = [(plan.scenarios[0], row) for row in self._values(scores)]
            fitted.extend(checking)
            return squeezed(self.add(job, chosen).tail(len(chosen))[used.index])

        rng = np.random.default_rng(plan.definition.seed)
        posterior = sample(simulate, squeezed(used), len(plan.spans), self.budget, rng)
        complete = self.summary.set_index("run")[names].astype(float).dropna()
        latest = complete[complete.index.isin(fitted[-FITTED_RUNS:])]
        (estimates, draws), checked = self._estimates(posterior), check(self.statistics, latest, complete)
        enough = posterior is not None and min(posterior.effective_draws, len(latest)) >= FEWEST_DRAWS
        held = checked["statistic"].isin(observed.held_out)
        options = [word for name in sorted(observed.held_out) for word in ("--hold-out", name)]
        return self.conclude(
            names,
            {"estimates": estimates, "statistics": checked, "posterior": draws, "data": observed.data},
            sentences=[
                *self._sentences(posterior, estimates, checked[~held], len(latest)),
                *_predictions(checked[held]),
                *observed.notes,
            ],
            reached=enough and not checked["fails"][~held].any(),
            arguments=[
                *map(as_argument, plan.spans),
                *options,
                "--max-runs",
                str(self.budget),
                observed.option,
            ],
            facts={
                "curves": observed.curves,
                "statistics": list(used.index),
                "fitted_runs": fitted[-FITTED_RUNS:],
                "data": self.data_path,
            },
        )

    def _values(self, scores: np.ndarray) -> list[list[Any]]:
        from scipy.special import ndtr

        return [
            [span.value(at) for span, at in zip(self.plan.spans, row, strict=True)]
            for row in ndtr(scores).round(9).tolist()
        ]

    def _estimates(self, posterior: Posterior | None) -> tuple[pd.DataFrame, pd.DataFrame]:
        """And the draws that they sum up."""
        keys = [span.key for span in self.plan.spans]
        table = pd.DataFrame(
            {"setting": keys} | dict.fromkeys(("median", "low", "high", "spread_kept"), np.nan)
        )
        if posterior is None:
            return table, pd.DataFrame(columns=[*keys, "weight"], dtype=float)
        table[["median", "low", "high"]] = np.transpose(
            self._values(posterior.quantiles([0.5, 0.025, 0.975]))
        )
        draws = pd.DataFrame(self._values(posterior.scores), columns=keys).assign(weight=posterior.weights)
        return table.assign(spread_kept=posterior.spread_kept), draws

    def _sentences(
        self, posterior: Posterior | None, estimates: pd.DataFrame, checked: pd.DataFrame, fitted: int
    ) -> Iterator[str]:
        runs, narrowed = counted(self.plan.runs, "run"), estimates["spread_kept"] < UNNARROWED
        if posterior is None:
            yield f"There is no fit: too few of the {runs} gave statistics to compare with the data."
            return
        if len(failed := checked[checked["fails"]]):
            named = [
                f"{row.statistic} is {shown(row.observed, width)}, against {shown(row.low, width)} to "
                f"{shown(row.high, width)}"
                for row in failed[:_MOST_NAMED].itertuples()
                for width in [min(row.high - row.low, abs(row.observed - row.median))]
            ] + [f"and {len(failed) - _MOST_NAMED} more"] * (len(failed) > _MOST_NAMED)
            yield (
                f"Nothing in these ranges fits. The data is unlike the fitted runs in {len(failed)} of "
                f"{counted(len(checked), 'statistic')}: {'; '.join(named)}. "
                "The estimates only say where the model comes nearest."
            )
        else:
            values = ("; " if narrowed.sum() > 2 else " and ").join(
                f"{row.setting} = "
                + with_interval(row.median, row.low, row.high, isinstance(span.shape.kind, Whole))
                for span, row in zip(self.plan.spans, estimates.itertuples(), strict=True)
                if narrowed[row.Index]
            )
            if values:
                yield f"The data is {'fitted by' if len(checked) else 'nearest to'} {values}."
            if not narrowed.all():
                yield f"The data did not narrow {' or '.join(estimates['setting'][~narrowed])}."
            if len(checked):
                inside = checked["observed"].between(checked["low"], checked["high"]).sum()
                yield (
                    f"It lies in the fitted runs' 95% range in {inside} of "
                    f"{counted(len(checked), 'statistic')}, and no statistic fails the check."
                )
            else:
                yield f"This is unchecked, since {counted(fitted, 'fitted run')} can't show whether it fits."
        draws = f"{posterior.effective_draws:,.0f} effective draws"
        if posterior.effective_draws < FEWEST_DRAWS:
            yield f"{self.spent} with only {draws}, so this is rough."
        else:
            yield f"That took {runs}, which give {draws}."
        yield "A fit to a stylised model is not a forecast."


def _predictions(held_out: pd.DataFrame) -> Iterator[str]:
    for row in held_out.itertuples():
        where = "inside" if row.low <= row.observed <= row.high else "outside"
        predicted = with_interval(row.median, row.low, row.high)
        yield (
            f"Held out of the fit, {row.statistic} is predicted as {predicted}, "
            f"and the data's {shown(row.observed, row.high - row.low)} is {where} that."
        )


def squeezed(statistics: Any) -> np.ndarray:
    """Like a logarithm for large counts, whose noise grows with them, but defined at 0 and below."""
    return np.arcsinh(statistics.astype(float).to_numpy())


def compared(observed: pd.Series, runs: pd.DataFrame) -> pd.DataFrame:
    """Each statistic beside the median and the 95% range of the runs that have it."""
    table = pd.DataFrame({"statistic": observed.index, "observed": observed.to_numpy()})
    table[["median", "low", "high"]] = runs.quantile([0.5, 0.025, 0.975]).to_numpy().T
    return table


def check(observed: pd.Series, fitted: pd.DataFrame, every_run: pd.DataFrame) -> pd.DataFrame:
    """As `compared`, with whether each statistic `fails`. It is empty if the fitted runs are too few."""
    if len(fitted) < FEWEST_DRAWS:
        return pd.DataFrame(columns=["statistic", "observed", "median", "low", "high", "fails"]).astype(bool)
    target = squeezed(observed)
    # A statistic that hardly varies shouldn't fail for the rounding of the data, or for a trifle.
    floor = np.maximum(0.01 * squeezed(every_run).std(axis=0), 0.001 * np.clip(np.abs(target), 1e-6, 1))
    return compared(observed, fitted).assign(fails=failing(squeezed(fitted), target, floor))
