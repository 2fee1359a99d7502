"""The ecosystem as a `Model`."""

from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

from evosim.ecology.model import EcologicalModel
from evosim.ecosystem.engine.forecast import forecast_cost, memory_problem
from evosim.ecosystem.engine.landscape import Landscape
from evosim.ecosystem.engine.simulation import EcosystemRun, LoneHole
from evosim.ecosystem.kernel.landscape import play_phases
from evosim.ecosystem.kernel.rounds import play_rounds
from evosim.ecosystem.outputs.columns import ZERO_WHERE_ABSENT
from evosim.ecosystem.report.measures import HEADLINE
from evosim.ecosystem.settings import EcosystemSettings, SpeciesSettings
from evosim.environment.landscape import LandscapeSettings
from evosim.model_base import Cost, Model, Request


class Ecosystem(EcologicalModel[EcosystemSettings]):
    name = "ecosystem"
    version = 1
    settings = EcosystemSettings
    measures = HEADLINE
    headline = tuple(measure.column for measure in HEADLINE)
    zero_where_absent = ZERO_WHERE_ABSENT
    #: How far from 0 the climate leaves no plants, for `evosim climate`.
    dry_at = 1

    def begin(self, settings: EcosystemSettings, request: Request) -> EcosystemRun:
        return (Landscape if settings.landscape else LoneHole)(settings, request)

    def smallest_like(self, settings: EcosystemSettings | None) -> tuple[EcosystemSettings, Any]:
        return _smallest(on_a_landscape=bool(settings and settings.landscape))

    def corrected_columns(self, settings: EcosystemSettings) -> Collection[str]:
        # The rounds before the first species came used to count as a collapse.
        founded_late = settings.initial_species + settings.arriving_species == 0
        return ("collapse_round",) if founded_late else ()

    def cost(self, settings: EcosystemSettings) -> Cost:
        return forecast_cost(settings)

    def size_problem(self, settings: EcosystemSettings, detailed: bool) -> str | None:
        return memory_problem(settings, detailed)

    # Workers need none of what follows, so each imports its own.

    def sections(self, study: Any) -> Iterable[Any]:
        from evosim.ecosystem.report.page import sections

        return sections(study)

    def methods(self, study: Any) -> Iterable[str]:
        from evosim.ecosystem.report.methods import methods

        return methods(study)

    def in_words(self, key: str, value: Any) -> str | None:
        from evosim.ecosystem.report.methods import in_words

        return in_words(key, value)

    def warnings(self, study: Any) -> Iterable[str]:
        from evosim.ecosystem.report.warnings import free_food

        return [*free_food(study), *super().warnings(study)]

    def explorer_view(self, run: Any) -> Any:
        from evosim.ecosystem.explorer import view_of

        return view_of(run)


@cache
def _smallest(on_a_landscape: bool) -> tuple[EcosystemSettings, Any]:
    landscape = LandscapeSettings(rows=1) if on_a_landscape else None
    barren = EcosystemSettings(rounds=1, species=SpeciesSettings(initial=1), landscape=landscape)
    return barren, play_phases if on_a_landscape else play_rounds


MODEL: Model[Any] = Ecosystem()
