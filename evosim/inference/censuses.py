"""In which ways do runs look like a census? Each run is counted at the census's times."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from evosim.analysis.censuses import PATTERNS, notes_on, patterns_of, why_undefined
from evosim.config.errors import ConfigError
from evosim.config.kinds import Choice
from evosim.config.schema import Settings
from evosim.config.wording import counted
from evosim.experiment.definition import Definition
from evosim.experiment.job import Job
from evosim.experiment.manifest import Answer
from evosim.experiment.plan import Plan
from evosim.inference.asking import with_axes
from evosim.inference.fit import Fit, WithStatistics, compared
from evosim.inference.observed import Array, Observed
from evosim.inputs.censuses import read_census
from evosim.model_base import Model, Outcome, Request

USUAL_REPLICATES = 100
#: With fewer runs, even the lowest and the highest span less than a 95% range.
_ENOUGH_RUNS = 39


class ObservedCensus(Observed):
    """Its `data` has the `count` of each `species` at each `time`."""

    option, runs_shown = "--census", 1

    def __init__(self, source: Any, held_out: str | Iterable[str], plan: Plan) -> None:
        self.census = census = read_census(source)
        self.times, self.one_step = census.times, census.one_step
        found = patterns_of(census.counts.to_numpy(), self.one_step)
        self.defined = [name for name in found if np.isfinite(found[name])]
        names = [held_out] if isinstance(held_out, str) else held_out
        held = {Choice(tuple(PATTERNS), "pattern").argument("hold_out", name) for name in names}
        for reason in why_undefined({name: found[name] for name in sorted(held)}):
            raise ConfigError(f"hold_out: {reason}")
        if held == set(self.defined):
            raise ConfigError("hold_out leaves no pattern to fit")
        data = census.counts.stack(future_stack=True).rename("count").reset_index()
        data = data[(data["count"] > 0) | ~data["time"].duplicated()]
        super().__init__(census.file, data, held, ("census",), notes=list(notes_on(census, found)))
        for case in range(plan.cases):
            plan.model.census_rounds(plan.planned_case(case)[0], census)

    def observe(
        self, model: Model[Any], settings: Settings, request: Request
    ) -> tuple[Outcome, Mapping[str, Array]]:
        run = model.take_census(settings, request, rounds := model.census_rounds(settings, self.census))
        when, ids, counts = (run.tables["census"][name].to_numpy() for name in ("round", "id", "count"))
        return run, {"time": self.times[np.searchsorted(rounds, when)], "species": 1.0 * ids, "count": counts}

    def statistics(self, data: Mapping[str, Array]) -> Iterator[tuple[str, float]]:
        species, columns = np.unique(data["species"], return_inverse=True)
        counts = np.zeros((len(self.times), len(species)))
        counts[np.searchsorted(self.times, data["time"]), columns] = data["count"]
        found = patterns_of(counts, self.one_step)
        return ((name, found[name]) for name in self.defined)


class Patterns(Fit):
    """The check that ends a fit, for a config's settings as they stand."""

    def __init__(self, definition: Definition, census: Any) -> None:
        def read(plan: Plan) -> Observed:
            return ObservedCensus(census, (), plan)

        super().__init__(with_axes(definition, ()), None, read, definition.replicates)

    def answer(self, job: Job) -> Answer:
        names, runs = list(self.statistics.index), range(self.budget)
        self.plan.functions = WithStatistics(None, self.observed, runs[:1])
        found = self.add(job, [(self.plan.scenarios[0], ())] * len(runs))[names].astype(float)
        table = compared(self.statistics, found)
        inside = table["observed"].between(table["low"], table["high"])
        sentences = [
            f"The census lies in the 95% range of {counted(len(self.summary), 'run')} in {inside.sum()} of "
            f"{counted(len(table), 'pattern')}."
        ]
        for word, sign, end in (("higher", 1, "high"), ("lower", -1, "low")):
            if len(beyond := table["statistic"][sign * (table["observed"] - table[end]) > 0]):
                sentences.append(f"It is {word} than the runs in {', '.join(beyond)}.")
        if lacking := int(found.isna().any(axis=1).sum()):
            sentences.append(
                f"Some ranges leave out up to {counted(lacking, 'run')} with too few individuals or species."
            )
        if len(self.summary) < _ENOUGH_RUNS:
            sentences.append(f"The ranges are too narrow with fewer than {_ENOUGH_RUNS} replicates.")
        return self.conclude(
            names,
            {"statistics": table, "data": self.observed.data},
            sentences=sentences + self.observed.notes,
            reached=bool(found.notna().any(axis=None)),
            arguments=["--replicates", str(len(runs))],
            facts={"fitted_runs": [0], "data": self.data_path},
        )
