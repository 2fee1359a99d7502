"""Rough time, disk and memory for a run, from its settings alone."""

from __future__ import annotations

from evosim.ecosystem.settings import EcosystemSettings
from evosim.machine import memory_bytes, show_bytes
from evosim.model_base import Cost

BYTES_PER_LIVING_SPECIES = 100
#: Tallies, Arrow columns and a DataFrame can all exist at once.
_MEMORY_PER_ROUND = {"rounds": 560, "energy": 350, "traits": 22 * 90, "sizes": 12 * 100}
_MEMORY_PER_SPECIES = 160
_DISK_PER_ROUND = {"rounds": 55, "energy": 20, "traits": 60, "sizes": 30}
_DISK_PER_SPECIES = 8


def typical_seats(settings: EcosystemSettings) -> float:
    """Newcomers last a few rounds, and the hole feeds about one more species for every four food."""
    crowd = max(4.5 * s.arriving_species + s.watering_hole.size * s.scale / 4 for s in settings.stages)
    return min(settings.species_ever, crowd + settings.initial_species / 20)


def forecast_cost(settings: EcosystemSettings) -> Cost:
    tables = settings.kept_tables(detailed=False)
    per_seat = 22e-9 + 0.8e-9 * settings.predation.encounters
    per_round = 3e-6 + 12e-9 * settings.climate.terms + per_seat * typical_seats(settings)
    stored = 150 + sum(_DISK_PER_ROUND.get(table, 0) for table in tables) * settings.recorded_rounds
    stored += ("survival" in tables) * 60 * min(settings.rounds, 300) + ("lifetimes" in tables) * 1000
    stored += ("species" in tables) * _DISK_PER_SPECIES * settings.species_ever
    stored += 20_000 * len({"lineages", "combinations"} & set(tables))
    return Cost(1e-3 + settings.rounds * per_round + 5e-8 * stored, stored)


def memory_problem(settings: EcosystemSettings, detailed: bool) -> str | None:
    tables = settings.kept_tables(detailed)
    per_round = sum(_MEMORY_PER_ROUND.get(table, 0) for table in tables) * settings.recorded_rounds
    per_round += ("introduced" in tables) * 100 * len(settings.introductions) * settings.recorded_rounds
    species = ("species" in tables) * _MEMORY_PER_SPECIES * settings.species_ever
    living = BYTES_PER_LIVING_SPECIES * (settings.initial_species + settings.arriving_species)
    needed, available = per_round + species + living, 0.75 * memory_bytes()
    if needed <= available:
        return None
    fewer_tables = "" if detailed else " or shorten record.tables"
    remedies = {
        species: f"Set record.species to false: that table would list {settings.species_ever:,} species",
        per_round: f"Raise record.every{fewer_tables}: {settings.recorded_rounds:,} rounds would be kept",
        living: "Lower scale",
    }
    return (
        f"one run needs about {show_bytes(needed)} of memory, and this machine can spare "
        f"{show_bytes(available)}. {remedies[max(remedies)]}"
    )
