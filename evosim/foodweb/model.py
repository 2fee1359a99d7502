"""The food web as a `Model`."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from evosim.ecology.model import EcologicalModel
from evosim.foodweb.engine import FoodWebRun
from evosim.foodweb.forecast import forecast_cost, memory_problem
from evosim.foodweb.kernel.dispersal import disperse
from evosim.foodweb.kernel.rounds import play_rounds
from evosim.foodweb.report.measures import HEADLINE
from evosim.foodweb.settings import FoodWebSettings, SpeciesSettings
from evosim.model_base import Cost, Model, Request


class FoodWeb(EcologicalModel[FoodWebSettings]):
    name = "foodweb"
    version = 1
    settings = FoodWebSettings
    headline = tuple(measure.column for measure in HEADLINE)
    measures = HEADLINE

    def begin(self, settings: FoodWebSettings, request: Request) -> FoodWebRun:
        return FoodWebRun(settings, request)

    def smallest_like(self, settings: FoodWebSettings | None) -> tuple[FoodWebSettings, Any]:
        return _smallest(disperses=bool(settings and settings.landscape and settings.disperses))

    def shares_course(self, settings: FoodWebSettings) -> bool:
        calm = not any(stage.species.noise or stage.plants.noise for stage in settings.stages)
        return calm and super().shares_course(settings)

    def cost(self, settings: FoodWebSettings) -> Cost:
        return forecast_cost(settings)

    def size_problem(self, settings: FoodWebSettings, detailed: bool) -> str | None:
        return memory_problem(settings, detailed)

    # Workers need none of what follows, so each imports its own.

    def sections(self, study: Any) -> Iterable[Any]:
        from evosim.foodweb.report.page import sections

        return sections(study)

    def methods(self, study: Any) -> Iterable[str]:
        from evosim.foodweb.report.methods import methods

        return methods(study)

    def in_words(self, key: str, value: Any) -> str | None:
        from evosim.foodweb.report.methods import in_words

        return in_words(key, value)

    def warnings(self, study: Any) -> Iterable[str]:
        from evosim.foodweb.report.warnings import beyond_the_pool

        return [*beyond_the_pool(study), *super().warnings(study)]

    def explorer_view(self, run: Any) -> Any:
        from evosim.foodweb.explorer import view_of

        return view_of(run)


@cache
def _smallest(disperses: bool) -> tuple[FoodWebSettings, Any]:
    moving: Any = {"landscape": {"rows": 1}, "dispersal": {"rate": 1}} if disperses else {}
    barren = FoodWebSettings(rounds=1, spin_up=0, species=SpeciesSettings(pool=1), **moving)
    return barren, disperse if disperses else play_rounds


MODEL: Model[Any] = FoodWeb()
