"""The ecosystem as a `Model`."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, ClassVar

from evosim.ecosystem.as_config import as_config
from evosim.ecosystem.columns import SPATIAL_COUNTS
from evosim.ecosystem.follow import follow
from evosim.ecosystem.forecast import forecast_cost, memory_problem
from evosim.ecosystem.kernel.jit import is_cold
from evosim.ecosystem.kernel.land.patches import play_patches
from evosim.ecosystem.kernel.rounds import play_rounds
from evosim.ecosystem.landscape_settings import LandscapeSettings
from evosim.ecosystem.outcome import begin, in_every_round, outcome_of
from evosim.ecosystem.record_settings import ON_REQUEST
from evosim.ecosystem.report.measures import COLLAPSE, HEADLINE
from evosim.ecosystem.settings import EcosystemSettings, SpeciesSettings
from evosim.ecosystem.simulation import Simulation
from evosim.ecosystem.summary import summary_columns
from evosim.ecosystem.tables import columns_of
from evosim.model_base import Columns, Cost, Model, Outcome, Request


class Ecosystem(Model[EcosystemSettings]):
    name = "ecosystem"
    version = 1
    settings = EcosystemSettings
    headline = tuple(measure.column for measure in HEADLINE)
    proportions = (COLLAPSE.column,)
    table_hints: ClassVar[Mapping[str, str]] = {
        "species": "`simulate` keeps it unless record.species is false, and experiments only if it is true",
        "energy": "It needs `energy: conserved`",
        **dict.fromkeys(("patches", "occupancy"), "It needs a `landscape`"),
        "ranges": "It needs a `landscape`, and is kept with `species` or if record.tables names it",
        **dict.fromkeys(ON_REQUEST, "Experiments keep it only if record.tables names it"),
    }
    on_request = ON_REQUEST
    releases_gil = True
    zero_where_absent = frozenset({"deaths_removed", "removed_share", "dispersal_share", *SPATIAL_COUNTS})

    def columns(self, settings: EcosystemSettings) -> Mapping[str, Columns]:
        return {"summary": {**summary_columns(settings), **dict.fromkeys(settings.measures, "float")}} | {
            name: columns_of(name, settings) for name in settings.kept_tables(False)
        }

    def detailed_columns(self, settings: EcosystemSettings) -> Mapping[str, Columns]:
        return {name: columns_of(name, settings) for name in settings.kept_tables(True)}

    def simulate(self, settings: EcosystemSettings, request: Request) -> Outcome:
        tables = settings.kept_tables(request.detailed) if request.only is None else request.only
        run = begin(settings, request.seed, request.replicate, tables, request.threads)
        run.play_to(settings.rounds, request.progress)
        return outcome_of(run, tables, request.progress)

    def own_measures(self, settings: EcosystemSettings) -> Collection[str]:
        return settings.measures.keys()

    def in_every_round(self, settings: EcosystemSettings) -> EcosystemSettings:
        return in_every_round(settings)

    def shares_course(self, settings: EcosystemSettings) -> bool:
        climates = [stage.climate for stage in settings.stages]
        random = any(one.has_cycle or one.noise.sd or one.shocks.chance for one in climates)
        return settings.climate.seed is not None or not random

    def corrected_columns(self, settings: EcosystemSettings) -> Collection[str]:
        # The rounds before the first species came used to count as a collapse.
        founded_late = settings.initial_species + settings.arriving_species == 0
        return ("collapse_round",) if founded_late else ()

    def cost(self, settings: EcosystemSettings) -> Cost:
        return forecast_cost(settings)

    def size_problem(self, settings: EcosystemSettings, detailed: bool) -> str | None:
        return memory_problem(settings, detailed)

    def prepare(self, say: Callable[[str], None], settings: EcosystemSettings | None = None) -> None:
        landscape = LandscapeSettings(rows=1) if settings and settings.landscape else None
        entry, what = (play_patches, "landscapes") if landscape else (play_rounds, "the kernel")
        if is_cold(entry):
            say(f"Compiling {what} for this machine, which takes 10 to 20 seconds. Later runs reuse it.")
        if not getattr(entry, "signatures", True):
            barren = EcosystemSettings(rounds=1, species=SpeciesSettings(initial=1), landscape=landscape)
            Simulation(barren, 0, 0).play_to(0)

    def follow(
        self, settings: EcosystemSettings, seed: int, replicate: int, ids: Sequence[Any]
    ) -> Mapping[str, Any]:
        return follow(settings, seed, replicate, ids)

    def as_config(self, settings: EcosystemSettings) -> dict[str, Any]:
        return as_config(settings)

    # Workers need none of what follows, so each imports its own.

    def with_derived(self, summary: Any) -> Any:
        from evosim.ecosystem.analysis.persistence import with_collapsed

        return with_collapsed(summary)

    def sections(self, study: Any) -> Iterable[Any]:
        from evosim.ecosystem.report.page import sections

        return sections(study)

    def methods(self, study: Any) -> Iterable[str]:
        from evosim.ecosystem.report.methods import methods

        return methods(study)

    def in_words(self, key: str, value: Any) -> str | None:
        from evosim.ecosystem.report.methods import in_words

        return in_words(key, value)

    def explain(self, measures: Collection[str], cases: Iterable[EcosystemSettings]) -> Iterable[str]:
        from evosim.ecosystem.analysis.persistence import collapse_rule

        if "collapsed" in measures or "collapse_round" in measures:
            yield collapse_rule(
                (one.record.burn_in + 1, one.rounds, one.record.collapse_below) for one in cases
            )

    def warnings(self, study: Any) -> Iterable[str]:
        from evosim.ecosystem.report.cautions import cautions

        return cautions(study)

    def plot(self, source: Any, ax: Any, **options: Any) -> Any:
        from evosim.ecosystem.report.curves import plot_curves

        return plot_curves(source, ax, **options)

    def explorer_view(self, run: Any) -> Any:
        from evosim.ecosystem.explorer import view_of

        return view_of(run)

    def to_xarray(self, study: Any, runs: Sequence[int], table: str | None) -> Any:
        from evosim.ecosystem.arrays import to_xarray

        return to_xarray(study, runs, table)


MODEL: Model[Any] = Ecosystem()
