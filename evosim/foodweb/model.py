"""The food web as a `Model`."""

from functools import cache
from typing import Any

import numpy as np

from evosim.ecology.model import EcologicalModel
from evosim.foodweb.engine import FoodWebRun
from evosim.foodweb.kernel.rounds import play_rounds
from evosim.foodweb.settings import FoodWebSettings, SpeciesSettings
from evosim.machine import show_bytes, spare_bytes
from evosim.model_base import Cost, Model, Request

_SECONDS_A_STEP, _SECONDS_A_SCAN = 2e-8, 2e-9
#: Each species has room in every patch, alive or not. A row of a table is held in up to three forms at once.
_BYTES_A_POPULATION, _BYTES_A_SPECIES, _BYTES_A_PATCH, _BYTES_A_CELL = 16, 800, 900, 24


class FoodWeb(EcologicalModel[FoodWebSettings]):
    name = "foodweb"
    version = 1
    settings = FoodWebSettings
    headline = (
        "mean_established",
        "mean_population",
        "mean_herbivore_biomass",
        "mean_carnivore_biomass",
        "lost_share",
    )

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
        rounds, rooms = settings.rounds - settings.first_round, settings.patches * settings.species_ever
        species, lightest = (
            settings.species,
            min([settings.species.mass.ends[0], *(one.mass for one in settings.designs)]),
        )
        steps = max(settings.steps, settings.pace, 1.3 * max(species.birth, species.death) * lightest**-0.25)
        seconds = rounds * (1e-5 * settings.patches + rooms * _SECONDS_A_SCAN)
        seconds += rounds / settings.pace * steps * _living(settings) * _SECONDS_A_STEP
        cells = sum(_cells(settings, detailed=False).values())
        return Cost(
            2e-3 + seconds, 500 + 5 * cells, sum(_memory(settings, detailed=False).values()), 2 * seconds
        )

    def size_problem(self, settings: FoodWebSettings, detailed: bool) -> str | None:
        needs = _memory(settings, detailed)
        if (needed := sum(needs.values())) <= spare_bytes():
            return None
        return (
            f"one run needs about {show_bytes(needed)} of memory, and this machine can spare "
            f"{show_bytes(spare_bytes())}. {max(needs, key=needs.__getitem__)}"
        )


def _living(settings: FoodWebSettings) -> float:
    """Roughly, the populations. A patch suits the optima within about 1.5 σ, and half of those last."""
    coldest, hottest = settings.optima
    suited = min(0.5, 1.5 * settings.species.breadth / max(hottest - coldest, 1e-9))
    return settings.patches * (settings.species.pool * suited + len(settings.designs))


def _cells(settings: FoodWebSettings, detailed: bool) -> dict[str, float]:
    """Roughly, in each table that is kept."""
    species, kept = settings.species_ever, settings.recorded_rounds
    times = {"run": 1, "round": kept, "survey": min(kept, settings.record.surveys + 1)}
    rows = dict.fromkeys(("species", "ranges", "abundances"), float(species))
    rows |= {"colonies": _living(settings), "patches": settings.patches, "introduced": len(settings.designs)}
    tables = {
        name: settings.TABLES[name] for name in {*settings.kept_tables(detailed), *settings.measured_tables}
    }
    return {
        name: rows.get(name, 1) * times[table.rows] * len(table.columns) for name, table in tables.items()
    }


def _memory(settings: FoodWebSettings, detailed: bool) -> dict[str, float]:
    """In bytes, by what would lessen each part."""
    species, patches = settings.species_ever, settings.patches
    populations = (
        _BYTES_A_POPULATION * species * patches + _BYTES_A_SPECIES * species + _BYTES_A_PATCH * patches
    )
    return {
        f"Lower species.pool or the patches: {species:,} species have room in {patches:,}": populations,
        "Lower rounds or spin_up": 300 * settings.rounds - 24 * settings.first_round,
        "Raise record.every, lower record.surveys or shorten record.tables": _BYTES_A_CELL
        * np.sum([*_cells(settings, detailed).values()]),
    }


@cache
def _smallest() -> FoodWebSettings:
    return FoodWebSettings(rounds=1, spin_up=0, species=SpeciesSettings(pool=1))


MODEL: Model[Any] = FoodWeb()
