"""Which settings fit my data? Approximate Bayesian computation, with priors that are even over the ranges."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from evosim.config.errors import ConfigError
from evosim.config.kinds import Whole
from evosim.config.wording import counted
from evosim.experiment.answers import Answer
from evosim.experiment.chosen import ChosenPlan
from evosim.experiment.definition import Definition
from evosim.experiment.job import Job
from evosim.experiment.tasks import MeasureFunctions
from evosim.inference.asking import Runs, SummaryOnly, as_argument, budget, losses, with_interval
from evosim.inference.observed import Statistics, as_input, read_observed
from evosim.inference.posteriors import MISFIT, Posterior, misfit, sample

USUAL_BUDGET, CHECKS = 3000, 60
#: An answer from fewer effective draws is too rough to trust.
FEWEST_DRAWS = 25
#: A setting whose posterior keeps this share of the prior's standard deviation is not narrowed.
UNNARROWED = 0.75


class Fit:
    def __init__(
        self, definition: Definition, functions: MeasureFunctions | None, to: Any, max_runs: Any
    ) -> None:
        if len(definition.scenarios) > 1:
            raise ConfigError(
                f"a fit is of one scenario; choose it with --scenario from {', '.join(definition.scenarios)}"
            )
        self.plan = plan = ChosenPlan(definition, SummaryOnly(functions))
        self.file, self.budget = as_input(to), budget(max_runs, USUAL_BUDGET)
        self.checks = min(CHECKS, self.budget // 5)
        corners = [plan.planned_case(case)[0] for case in range(plan.cases)]
        rounds = plan.model.detailed_columns(corners[0]).get("rounds", {})
        last_round = min(getattr(settings, "rounds", 10**7) for settings in corners)
        self.data = read_observed(self.file, rounds, plan.tables["summary"], last_round)
        self.curves = all(map(plan.model.shares_course, corners))
        plan.functions = self.statistics = Statistics(
            self.data, self.curves, self.budget - self.checks, functions
        )
        if "round" in self.data:
            plan.tables["summary"] |= dict.fromkeys(self.statistics.observed, "float")
            plan.tables["fitted"] = {"round": "int"} | dict.fromkeys(self.statistics.known, "float")
        plan.ask(["fit", [span.written() for span in plan.spans], self.budget], [self.file])

    def answer(self, job: Job) -> Answer:
        plan, runs, names = self.plan, Runs(self.plan, job), list(self.statistics.observed)
        observed, rng = (
            np.array(list(self.statistics.observed.values())),
            np.random.default_rng(plan.definition.seed),
        )
        everything = np.zeros((0, len(names)))

        def simulate(scores: np.ndarray) -> np.ndarray:
            nonlocal everything
            summary = runs.add([(plan.scenarios[0], row) for row in self._values(scores)])
            everything = summary[names].astype(float).to_numpy()
            return everything[-len(scores) :]

        posterior = sample(simulate, observed, len(plan.spans), self.budget - self.checks, rng)
        keys, ratio = [span.key for span in plan.spans], math.nan
        draws = pd.DataFrame(columns=[*keys, "weight"], dtype=float)
        table = pd.DataFrame(
            {"setting": keys} | dict.fromkeys(("median", "low", "high", "spread_kept"), math.nan)
        )
        if posterior is not None:
            draws = pd.DataFrame(self._values(posterior.scores), columns=keys).assign(
                weight=posterior.weights
            )
            table[["median", "low", "high"]] = np.array(
                self._values(posterior.quantiles([0.5, 0.025, 0.975]))
            ).T
            table["spread_kept"] = posterior.spread_kept
            fitted = simulate(rng.choice(posterior.scores, self.checks, p=posterior.weights))
            if len(fitted := fitted[np.isfinite(fitted).all(axis=1)]) > 2:
                ratio = misfit(fitted, observed, np.maximum(0.01 * np.nanstd(everything, axis=0), 1e-9))
        undefined = int((~np.isfinite(everything).all(axis=1)).sum()) - len(runs.failures)
        enough = posterior is not None and posterior.effective_draws >= FEWEST_DRAWS
        return Answer(
            question="fit",
            sentences=[
                *self._sentences(posterior, table, ratio),
                *losses(runs.failures, undefined, "a statistic is"),
            ],
            reached=enough and ratio <= MISFIT,
            arguments=[*map(as_argument, plan.spans), "--max-runs", str(self.budget), "--to"],
            tables={
                name: Answer.columns_of(one)
                for name, one in (("estimates", table), ("posterior", draws), ("data", self.data))
            },
            facts={"curves": self.curves, "statistics": names, "misfit": None if math.isnan(ratio) else ratio}
            | {
                "first_fitted": self.budget - self.checks,
                "data": f"inputs/{self.file.digest[:12]}/{self.file.name}",
            },
        )

    def _values(self, scores: np.ndarray) -> list[list[Any]]:
        from scipy.special import ndtr

        return [
            [span.value(at) for span, at in zip(self.plan.spans, row, strict=True)]
            for row in ndtr(scores).round(9).tolist()
        ]

    def _sentences(self, posterior: Posterior | None, table: pd.DataFrame, ratio: float) -> Iterator[str]:
        runs = counted(self.plan.runs, "run")
        if posterior is None:
            yield f"There is no fit: too few of the {runs} gave statistics to compare with the data."
            return
        values = [
            f"{row.setting} = "
            f"{with_interval(row.median, row.low, row.high, isinstance(span.shape.kind, Whole))}"
            for span, row in zip(self.plan.spans, table.itertuples(), strict=True)
            if row.spread_kept < UNNARROWED
        ]
        if ratio > MISFIT:
            yield (
                f"Nothing in these ranges fits: the data is {ratio:,.1f} times "
                "as far from the fitted runs as they "
                "are from each other. The estimates only say where the model comes nearest."
            )
        else:
            if values:
                yield f"The data is fitted by {' and '.join(values)}."
            if unnarrowed := list(table["setting"][table["spread_kept"] >= UNNARROWED]):
                yield f"The data did not narrow {' or '.join(unnarrowed)}."
        if posterior.effective_draws < FEWEST_DRAWS:
            yield (
                f"The budget of {runs} ran out with only {posterior.effective_draws:.0f} "
                "effective draws, so this is rough."
            )
        else:
            yield f"That took {runs}, which give {posterior.effective_draws:,.0f} effective draws."
        yield "A fit to a stylised model is not a forecast."
