"""The food web as a `Model`."""

from functools import cache
from typing import Any

from evosim.ecology.model import EcologicalModel
from evosim.foodweb.engine import FoodWebRun
from evosim.foodweb.forecast import forecast_cost, memory_problem
from evosim.foodweb.kernel.rounds import play_rounds
from evosim.foodweb.report.measures import HEADLINE
from evosim.foodweb.settings import FoodWebSettings, SpeciesSettings
from evosim.model_base import Cost, Model, Request


class FoodWeb(EcologicalModel[FoodWebSettings]):
    name = "foodweb"
    version = 1
    settings = FoodWebSettings
    headline = tuple(measure.column for measure in HEADLINE)

    def begin(self, settings: FoodWebSettings, request: Request) -> FoodWebRun:
        return FoodWebRun(settings, request)

    def smallest_like(self, settings: FoodWebSettings | None) -> tuple[FoodWebSettings, Any]:
        return _smallest(), play_rounds

    def species_ever(self, settings: FoodWebSettings) -> int:
        return settings.species_ever

    def shares_course(self, settings: FoodWebSettings) -> bool:
        calm = not any(stage.species.noise or stage.plants.noise for stage in settings.stages)
        return calm and super().shares_course(settings)

    def cost(self, settings: FoodWebSettings) -> Cost:
        return forecast_cost(settings)

    def size_problem(self, settings: FoodWebSettings, detailed: bool) -> str | None:
        return memory_problem(settings, detailed)

    # Workers need none of what follows, so each imports its own.

    def explorer_view(self, run: Any) -> Any:
        from evosim.foodweb.explorer import view_of

        return view_of(run)


@cache
def _smallest() -> FoodWebSettings:
    return FoodWebSettings(rounds=1, spin_up=0, species=SpeciesSettings(pool=1))


MODEL: Model[Any] = FoodWeb()
