"""All of the model contract that follows from an ecological model's settings and its run."""

from abc import abstractmethod
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa

from evosim.compiled import draws
from evosim.compiled.jit import is_cold, is_loaded
from evosim.config.errors import ConfigError
from evosim.config.kinds import Whole
from evosim.ecology.settings import EcologicalSettings
from evosim.ecology.simulation import EcologicalRun
from evosim.model_base import Columns, Model, Outcome, Request

S = TypeVar("S", bound=EcologicalSettings)

_NEEDS = {"conserves_energy": "`energy: conserved`", "landscape": "a `landscape`", "has_descent": "descent"}


class EcologicalModel(Model[S]):
    proportions = ("collapsed",)
    releases_gil = True

    def __init__(self) -> None:
        tables = self.settings.TABLES
        self.on_request = tuple(name for name in tables if tables[name].on_request)
        self.table_hints = {
            **{name: f"It needs {_NEEDS[one.needs]}" for name, one in tables.items() if one.needs in _NEEDS},
            **dict.fromkeys(self.on_request, "Experiments keep it only if record.tables names it"),
            "species": "`simulate` keeps it unless record.species is false, and experiments if it is true",
            "ranges": "It needs a `landscape`, and is kept with `species` or if record.tables names it",
        }

    @abstractmethod
    def begin(self, settings: S, request: Request) -> EcologicalRun[S]: ...

    @abstractmethod
    def smallest_like(self, settings: S | None) -> tuple[S, Any]:
        """Settings for one round that calls the same compiled code, and the chief entry to that code."""

    def columns(self, settings: S) -> Mapping[str, Columns]:
        return {name: settings.columns(name) for name in ("summary", *settings.kept_tables(False))}

    def detailed_columns(self, settings: S) -> Mapping[str, Columns]:
        return {name: settings.columns(name) for name in settings.kept_tables(True)}

    def simulate(self, settings: S, request: Request) -> Outcome:
        run = self.begin(settings, request)
        run.play_to(settings.rounds, request.progress)
        return run.outcome(request.progress)

    def prepare(self, say: Callable[[str], None], settings: S | None = None) -> None:
        barren, entry = self.smallest_like(settings)
        if is_cold(entry):
            say("Compiling the kernel for this machine, which takes some seconds. Later runs reuse it.")
        if not is_loaded(entry):
            self.begin(barren, Request(only=())).play_to(1)

    def follow(self, settings: S, seed: int, replicate: int, ids: Sequence[Any]) -> Mapping[str, Any]:
        """A row for each round from a species' arrival to its death, where its population is 0."""
        if len(ids) and not (ever := settings.species_ever):
            raise ConfigError("this run has no species to follow")
        waiting = np.unique([Whole(0, ever - 1).argument("species id", one) for one in ids]).astype(np.int64)
        run, rows = self.begin(settings, Request(seed, replicate, only=())), [np.zeros((3, 0), np.int64)]
        while len(waiting) and run.round < settings.rounds:
            run.play_to(max(0, run.round + 1))
            arrived, populations, ended = run.populations_of(waiting)
            rows.append(np.stack([np.full_like(arrived, run.round), arrived, populations]))
            waiting = np.setdiff1d(waiting, ended, assume_unique=True)
        return dict(zip(("round", "id", "population"), np.hstack(rows), strict=True))

    def census_rounds(self, settings: S, census: Any) -> Sequence[int]:
        """A step is a round, unless the times are rounds already, or both they and the model have years."""
        times, pace = census.times - census.times[0], settings.rounds_per_year
        step = np.diff(times).min()
        factor = 1 if census.in_rounds else pace * census.years if pace and census.years else 1 / step
        rounds = settings.record.burn_in + 1 + np.floor(times * factor + 0.5)
        if not np.diff(rounds).all():
            needed = np.ceil(settings.pace / (step * factor) - 1e-6)
            census.file.refuse(
                "has two times that fall in one round. If they are one survey, give its rows one time"
                + f". If not, set rounds_per_year to {needed:.0f} or more" * bool(pace)
            )
        if rounds[-1] > settings.rounds:
            span = f"rounds {rounds[0]:,.0f} to {rounds[-1]:,.0f}"
            census.file.refuse(f"takes {span}, and the run ends at {settings.rounds:,}. Raise `rounds`")
        return [int(one) for one in rounds]

    def take_census(self, settings: S, request: Request, rounds: Sequence[int]) -> Outcome:
        run, surveys = self.begin(settings, replace(request, only=())), []
        for now in rounds:
            run.play_to(now)
            living = run.surveyed["abundances"](run)
            surveys.append(
                np.stack([np.full(len(living["id"]), now), living["id"], living["population"]], dtype=float)
            )
            request.progress(now / settings.rounds)
        run.play_to(settings.rounds, request.progress)
        when, ids, counts = np.hstack(surveys)
        if (detection := settings.record.detection) < 1:
            from scipy.stats import binom

            keys = draws.split_mix(run.keys[draws.DETECTION], when)
            counts = binom.ppf(draws.uniforms(keys, ids), counts, detection)
        table = pa.record_batch({"round": when.astype(int), "id": ids.astype(int), "count": counts})
        return Outcome(run.outcome(request.progress).summary, {"census": table})

    def own_measures(self, settings: S) -> Collection[str]:
        return settings.measures.keys()

    def in_every_round(self, settings: S) -> S:
        return settings.in_every_round()

    def shares_course(self, settings: S) -> bool:
        climates = [stage.climate for stage in settings.stages]
        random = any(one.has_cycle or one.noise.sd or one.shocks.chance for one in climates)
        return settings.climate.seed is not None or not random

    def as_config(self, settings: S) -> dict[str, Any]:
        return settings.as_config()

    # Workers need none of what follows, so each imports its own.

    def with_derived(self, summary: Any) -> Any:
        from evosim.ecology.persistence import with_collapsed

        return with_collapsed(summary)

    def explain(self, measures: Collection[str], cases: Iterable[S]) -> Iterable[str]:
        from evosim.ecology.persistence import collapse_rule

        if "collapsed" in measures or "collapse_round" in measures:
            yield collapse_rule(
                (one.record.burn_in + 1, one.rounds, one.record.collapse_below) for one in cases
            )

    def warnings(self, study: Any) -> Iterable[str]:
        from evosim.ecology.report.warnings import warnings_of

        return warnings_of(study)

    def plot(self, source: Any, ax: Any, **options: Any) -> Any:
        from evosim.ecology.report.curves import plot_curves

        return plot_curves(source, ax, **options)

    def to_xarray(self, study: Any, runs: Sequence[int], table: str | None) -> Any:
        from evosim.ecology.arrays import to_xarray

        return to_xarray(study, runs, table, self.settings.TABLES)
