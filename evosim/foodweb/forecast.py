"""Rough time, disk and memory for a run, from its settings alone."""

import math

from evosim.foodweb.settings import FoodWebSettings
from evosim.machine import show_bytes, spare_bytes
from evosim.model_base import Cost

#: For a living population's step, and its pass of dispersal; for a round of each species' room in a patch,
#: and of a patch.
_SECONDS_A_STEP, _SECONDS_A_PASS, _SECONDS_A_ROOM, _SECONDS_A_PATCH = 2e-8, 6e-8, 8e-9, 5e-6
#: The founders that a patch doesn't suit take about so many years to die out.
_FOUNDERS_YEARS = 15
#: Each species has room in every patch, alive or not. A cell of a table is held in up to three forms at once.
_BYTES_A_ROOM, _BYTES_A_SPECIES, _BYTES_A_PATCH, _BYTES_A_CELL, _DISK_A_CELL = 16, 800, 900, 24, 4


def forecast_cost(settings: FoodWebSettings) -> Cost:
    species, rounds, living = settings.species, settings.rounds - settings.first_round, _living(settings)
    rooms, years = settings.patches * settings.species_ever, rounds / settings.pace
    lightest = min([species.mass.ends[0] if species.pool else 1e5, *(one.mass for one in settings.designs)])
    steps = max(settings.steps, settings.pace, 1.3 * max(species.birth, species.death) * lightest**-0.25)
    moves = max(stage.dispersal.rate for stage in settings.stages) if settings.landscape else 0
    passes = settings.pace * math.ceil(2 * moves / settings.pace)
    lived = years * living + min(years, _FOUNDERS_YEARS) * (rooms - living)
    seconds = lived * (steps * _SECONDS_A_STEP + passes * _SECONDS_A_PASS)
    seconds += rounds * (settings.patches * _SECONDS_A_PATCH + rooms * _SECONDS_A_ROOM)
    stored, memory = 500 + _DISK_A_CELL * _cells(settings, False), sum(_memory(settings, False).values())
    return Cost(2e-3 + seconds, stored, memory, extra_seconds=seconds)


def memory_problem(settings: FoodWebSettings, detailed: bool) -> str | None:
    needs = _memory(settings, detailed)
    if (needed := sum(needs.values())) <= spare_bytes():
        return None
    return (
        f"one run needs about {show_bytes(needed)} of memory, and this machine can spare "
        f"{show_bytes(spare_bytes())}. {max(needs, key=needs.__getitem__)}"
    )


def _living(settings: FoodWebSettings) -> float:
    """The populations. A patch suits the optima within about 1.5 σ, and half of those last."""
    coldest, hottest = settings.optima
    suited = min(0.5, 1.5 * settings.species.breadth / max(hottest - coldest, 1e-9))
    return settings.patches * (settings.species.pool * suited + len(settings.designs))


def _cells(settings: FoodWebSettings, detailed: bool) -> float:
    """In all the tables that are kept."""
    species, kept, living = settings.species_ever, settings.recorded_rounds, _living(settings)
    times = {"run": 1, "round": kept, "survey": min(kept, settings.record.surveys + 1)}
    rows = {"species": species, "colonies": living, "patches": settings.patches, "kills": 250}
    rows |= dict.fromkeys(("ranges", "abundances"), min(species / 2, living) + len(settings.designs))
    rows["introduced"] = len(settings.introduced_names)
    return sum(
        rows.get(name, 1) * times[settings.TABLES[name].rows] * len(settings.columns(name))
        for name in {*settings.kept_tables(detailed), *settings.measured_tables}
    )


def _memory(settings: FoodWebSettings, detailed: bool) -> dict[str, float]:
    """In bytes, by what would lessen each part."""
    species, patches = settings.species_ever, settings.patches
    rooms = _BYTES_A_ROOM * species * patches + _BYTES_A_SPECIES * species + _BYTES_A_PATCH * patches
    tables = _BYTES_A_CELL * _cells(settings, detailed)
    return {
        f"Lower species.pool or the patches: {species:,} species have room in each of {patches:,}": rooms,
        "Lower rounds or spin_up": 300 * settings.rounds - 24 * settings.first_round,
        "Raise record.every, lower record.surveys or shorten record.tables": tables,
    }
