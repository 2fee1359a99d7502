"""Rough time, disk and memory for a run, from its settings alone."""

from __future__ import annotations

import math
from collections.abc import Collection

from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.settings.sections import MOST_LIVING_SPECIES
from evosim.machine import show_bytes, spare_bytes
from evosim.model_base import Cost

BYTES_PER_LIVING_SPECIES = 100
_FOR_THE_LIVING = ("abundances", "catches")
#: Tallies, Arrow columns and a DataFrame can all exist at once.
_MEMORY_PER_ROUND = {"rounds": 560, "energy": 350, "traits": 22 * 90, "sizes": 12 * 100}
_MEMORY_PER_SPECIES = 160
_MEMORY_PER_SEAT, _DISK_PER_SEAT = 80, 2
_DISK_PER_ROUND = {"rounds": 55, "energy": 20, "traits": 60, "sizes": 30}
_DISK_PER_SPECIES = 8
_MEMORY_PER_MAPPED, _DISK_PER_MAPPED = 150, 12


def typical_seats(settings: EcosystemSettings) -> float:
    """Newcomers last a few rounds, and the hole feeds about one more species for every four food."""
    crowd = max(4.5 * s.arriving_species + s.watering_hole.size * s.scale / 4 for s in settings.stages)
    patches, spreads = settings.patches, settings.disperses
    introduced = sum(entry.count * (1 if entry.patch else patches) for entry in settings.designs)
    most = settings.species_ever * (patches if spreads else 1) + introduced * (patches > 1)
    return min(most, MOST_LIVING_SPECIES, (crowd + settings.initial_species / 20) * patches + introduced)


def most_seats(settings: EcosystemSettings) -> float:
    """The mean over a run in which all that can feed themselves pile up. Else the plants set the limit."""
    if settings.energy == "conserved":
        return typical_seats(settings)
    lasting = 1 if settings.has_descent or settings.species.traits > 4 else 0.5
    founders = settings.initial_species * settings.patches
    piling = min(1, _rounds_between_purges(settings) / settings.rounds)
    return max(
        typical_seats(settings), lasting * (founders + piling * (settings.species_ever - founders) / 2)
    )


def _rounds_between_purges(settings: EcosystemSettings) -> float:
    """A harsh cycle clears the pile, unless descent breeds species that bear it."""
    climate, weights = settings.climate, settings.climate.decay_weights
    spread = climate.amplitude * math.sqrt((weights**2).sum() / 2) / weights.sum()
    harsh = settings.exposure.severity * (spread if climate.sd is None else climate.sd) > 1.4
    return 3 * climate.period if harsh and not (settings.has_descent or settings.changes) else math.inf


def forecast_cost(settings: EcosystemSettings) -> Cost:
    tables, seats = settings.kept_tables(detailed=False), typical_seats(settings)
    per_seat = 22e-9 + 0.8e-9 * max(stage.predation.encounters for stage in settings.stages)
    per_round = 3e-6 + 12e-9 * settings.climate.terms + per_seat * seats
    if settings.landscape:
        per_round += 1e-4 + 2e-6 * settings.patches + per_seat * seats / 2
    stored = 150 + sum(_DISK_PER_ROUND.get(table, 0) for table in tables) * settings.recorded_rounds
    stored += ("survival" in tables) * 60 * min(settings.rounds, 300) + ("lifetimes" in tables) * 1000
    stored += ("species" in tables) * _DISK_PER_SPECIES * settings.species_ever
    stored += int(_DISK_PER_SEAT * len({*_FOR_THE_LIVING} & {*tables}) * seats * settings.recorded_rounds)
    stored += 20_000 * len({"lineages", "combinations"} & set(tables))
    stored += int(_DISK_PER_MAPPED * _mapped_rows(settings, tables))
    return Cost(
        seconds=1e-3 + settings.rounds * per_round + 5e-8 * stored,
        stored_bytes=stored,
        memory_bytes=sum(_memory(settings, tables)) + BYTES_PER_LIVING_SPECIES * seats,
        extra_seconds=settings.rounds * per_seat * (most_seats(settings) - seats),
    )


def _mapped_rows(settings: EcosystemSettings, tables: Collection[str]) -> float:
    seats = typical_seats(settings)
    rows = {"patches": settings.patches, "colonies": seats, "ranges": min(seats / 2, settings.species_ever)}
    each = sum(rows.get(table, 0) for table in tables)
    return each * min(settings.recorded_rounds, settings.record.surveys + 1)


def _memory(settings: EcosystemSettings, tables: Collection[str]) -> tuple[int, int, int]:
    """What a run is sure to need for its rounds, its table of species, and the living."""
    read = {measure.table for measure in settings.measures.values()}
    rows = dict.fromkeys(tables, settings.recorded_rounds) | dict.fromkeys(read, settings.rounds + 1)
    each = _MEMORY_PER_ROUND | dict.fromkeys(_FOR_THE_LIVING, int(_MEMORY_PER_SEAT * typical_seats(settings)))
    per_round = sum(each.get(table, 0) * count for table, count in rows.items())
    per_round += ("introduced" in tables) * 100 * len(settings.introduced_names) * settings.recorded_rounds
    per_round += int(_MEMORY_PER_MAPPED * _mapped_rows(settings, tables))
    species = ("species" in tables) * _MEMORY_PER_SPECIES * settings.species_ever
    return per_round, species, BYTES_PER_LIVING_SPECIES * max(settings.sure_seats.values())


def memory_problem(settings: EcosystemSettings, detailed: bool) -> str | None:
    per_round, species, living = _memory(settings, settings.kept_tables(detailed))
    needed, available = per_round + species + living, spare_bytes()
    if needed <= available:
        return None
    fewer_tables = "" if detailed else " or shorten record.tables"
    fewer_tables = ", lower record.surveys" * bool(settings.landscape) + fewer_tables
    remedies = {
        species: f"Set record.species to false: that table would list {settings.species_ever:,} species",
        per_round: f"Raise record.every{fewer_tables}: {settings.recorded_rounds:,} rounds would be kept",
        living: "Lower scale",
    }
    return (
        f"one run needs about {show_bytes(needed)} of memory, and this machine can spare "
        f"{show_bytes(available)}. {remedies[max(remedies)]}"
    )
