"""Allocating the kernel's arrays from the settings, and growing them."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from evosim.ecosystem.chances import threshold_table
from evosim.ecosystem.kernel import state
from evosim.ecosystem.kernel.genes import BODY_SIZES, CARNIVORE, SIZE_SHIFT, TRAIT_COUNT
from evosim.ecosystem.kernel.state import Array, Community, Ring, Rules, Scratch, Tallies, World
from evosim.ecosystem.settings import MOST_LIVING_SPECIES, EcosystemSettings
from evosim.ecosystem.traits import DIETS, TRAIT_NAMES, as_bits, pool
from evosim.model_base import RunError

_HEADROOM = 1.1
_SMALLEST = 256
_DIET_TRAITS = np.array([as_bits(pool(diet)) for diet in DIETS], np.uint32)


def make_rules(settings: EcosystemSettings) -> Rules:
    species, exposure = settings.species, settings.exposure
    pools = [pool(diet, species.excluded_traits) for diet in DIETS]
    size_sums = np.cumsum(species.body_size_weights)
    return Rules(
        rounds=settings.rounds,
        initial=settings.initial_species,
        arrivals=settings.arriving_species,
        carnivore_share=species.carnivore_share,
        size_bounds=tuple(size_sums[:-1] / size_sums[-1]),
        traits_dealt=species.traits,
        pool_sizes=tuple(map(len, pools)),
        effective=0xFFFFFFFF ^ as_bits(species.disabled_traits),
        max_population=species.max_population,
        hole_size=settings.watering_hole.size * settings.scale,
        hole_draws=settings.watering_hole.draws,
        severity=exposure.severity,
        size_effect=exposure.size_effect,
        protection=exposure.protection,
        cold_points=np.array([exposure.cold.get(name, 0.0) for name in TRAIT_NAMES]),
        heat_points=np.array([exposure.heat.get(name, 0.0) for name in TRAIT_NAMES]),
        rounding_shift=-0.5 if exposure.rounding == "floor" else 0.0,
        encounters=settings.predation.encounters,
        catch_thresholds=threshold_table(settings.predation),
        reach=settings.predation.reach,
        descent_share=settings.descent.share,
        trait_mutation=settings.descent.trait_mutation,
        size_mutation=settings.descent.size_mutation,
        diet_mutation=settings.descent.diet_mutation,
        pool_traits=tuple(np.uint32(as_bits(names)) for names in pools),
        diet_traits=_DIET_TRAITS,
        introductions=_introductions(settings),
        every=settings.record.every,
        burn_in=settings.record.burn_in,
    )


def _introductions(settings: EcosystemSettings) -> Array:
    rows, earlier, names = [], 0, settings.introduced_names
    for entry in sorted(settings.introductions, key=lambda entry: entry.round):
        genes = (
            as_bits(entry.traits) | int(CARNIVORE) * DIETS.index(entry.diet) | entry.body_size << SIZE_SHIFT
        )
        first_id = settings.initial_species + entry.round * settings.arriving_species + earlier
        rows.append((entry.round, entry.count, entry.population, genes, names.index(entry.name), first_id))
        earlier += entry.count
    return np.array(rows, state.INTRODUCTION)


def make_world(settings: EcosystemSettings, keys: Array, tables: Collection[str]) -> World:
    seats = max(_SMALLEST, settings.initial_species + settings.arriving_species)
    community = Community(*(np.zeros(seats, dtype) for dtype in state.COMMUNITY_TYPES))
    if settings.descent.share == 0:
        community = community._replace(lineage=np.zeros(0, community.lineage.dtype))
    tallies = _make_tallies(settings, tables)
    ring = Ring(*(np.zeros(seats, dtype) for dtype in state.RING_TYPES))
    clock = np.zeros(1, state.CLOCK)
    return World(make_rules(settings), keys, clock, community, ring, _make_scratch(), tallies)


def with_room(world: World, arriving: int) -> World:
    """The world, with arrays that can hold the next round."""
    clock = world.clock[0]
    seats = int(clock["living"]) + arriving
    if seats > MOST_LIVING_SPECIES:
        raise RunError(
            f"round {clock['round']} would hold {seats:,} living species, and the limit is "
            f"{MOST_LIVING_SPECIES:,}. Lower scale, species.arrivals or rounds"
        )
    if seats > len(world.community.genes):
        capacity = min(max(int(seats * _HEADROOM), seats + _SMALLEST), MOST_LIVING_SPECIES)
        # In place and one array at a time, so that the old and new arrays never all exist together.
        for array in filter(len, (*world.ring, *world.community)):
            array.resize(capacity, refcheck=False)
    survival, most_ages = world.tallies.survival, world.rules.rounds + 1
    if min(clock["ages"] + seats, most_ages) >= len(survival):
        rows = min(2 * (int(clock["ages"]) + seats), most_ages) + 1
        grown = np.zeros((rows, *survival.shape[1:]), survival.dtype)
        grown[: clock["ages"] + 1] = survival[: clock["ages"] + 1]
        return world._replace(tallies=world.tallies._replace(survival=grown))
    return world


def _make_scratch() -> Scratch:
    hunters, encounters = state.SCOUTED_HUNTERS, state.SCOUTED_HUNTERS * state.SCOUTED_ENCOUNTERS
    return Scratch(
        hole=np.zeros(1, state.HOLE),
        prompts=np.zeros(state.LONGEST_STRETCH, np.uint8),
        prey=np.zeros(encounters, np.uint32),
        luck=np.zeros(encounters, np.uint32),
        profile=np.zeros(encounters, np.uint16),
        start=np.zeros(hunters, np.int32),
        ignored=np.zeros(hunters, np.uint8),
        hopeful=np.zeros(hunters, np.uint32),
        hopes=np.zeros(hunters, np.int64),
    )


def _make_tallies(settings: EcosystemSettings, tables: Collection[str]) -> Tallies:
    def rows(table: str) -> int:
        return settings.recorded_rounds if table in tables else 0

    listed = settings.species_ever if "species" in tables else 0
    totals = np.zeros(1, state.TOTALS)
    totals["min_species"] = totals["min_population"] = np.iinfo(np.int64).max
    return Tallies(
        ledger=np.zeros(2, state.LEDGER),
        totals=totals,
        quarters=np.zeros((4, 2), np.int64),
        census=np.zeros((2 * (BODY_SIZES + 1), settings.species.max_population + 1), np.int64),
        rounds=np.zeros(rows("rounds"), state.LEDGER),
        traits=np.zeros((2, rows("traits"), TRAIT_COUNT), np.int64),
        sizes=np.zeros((2, rows("sizes"), len(DIETS), BODY_SIZES), np.int64),
        kills=np.zeros((BODY_SIZES, BODY_SIZES, len(DIETS)), np.int64),
        lifetimes=np.zeros((len(DIETS), state.GROUPS), state.LIFETIME),
        age_rows=np.zeros(settings.rounds + 1, np.uint32),
        survival=np.zeros((min(settings.rounds + 2, 1024), 2, len(DIETS), state.GROUPS), np.int64),
        introduced=np.zeros((2, rows("introduced"), len(settings.introduced_names)), np.int64),
        species=np.zeros(listed, state.BIOGRAPHY),
        parents=np.full(listed if settings.descent.share > 0 else 0, state.NO_PARENT, np.int64),
    )
