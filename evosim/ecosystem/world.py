"""Allocating the kernel's arrays, and growing them."""

from __future__ import annotations

import sys
from collections.abc import Collection

import numpy as np

from evosim.ecosystem.chances import CASE_AT
from evosim.ecosystem.kernel import state
from evosim.ecosystem.kernel.census import LARGEST_SUMMED
from evosim.ecosystem.kernel.genes import BODY_SIZES
from evosim.ecosystem.kernel.land.state import SPECIES_TYPES, WIDE_BIOGRAPHY
from evosim.ecosystem.kernel.state import Array, Community, Ring, Scratch, Tallies, World
from evosim.ecosystem.rule_settings import MOST_LIVING_SPECIES
from evosim.ecosystem.rules import list_introductions, list_removals
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.traits import DIETS
from evosim.model_base import RunError

_HEADROOM = 1.1
_SMALLEST = 256


def make_world(settings: EcosystemSettings, keys: Array, tables: Collection[str]) -> World:
    """Its rules are blank until the kernel is given those of round 0."""
    seats = max(_SMALLEST, settings.initial_species + settings.arriving_species)
    if settings.landscape:
        # Its species are only counted here, and their colonies are seated elsewhere.
        community = make_community(settings, seats, SPECIES_TYPES, ("food", *state.TRAIT_TOTALS))
        ring = make_ring(0)._replace(member=np.zeros(seats, state.RING_TYPES.member))
    else:
        community, ring = make_community(settings, seats), make_ring(seats)
    return World(
        rules=np.zeros(1, state.RULES),
        thresholds=np.zeros(len(CASE_AT), np.uint32),
        catch_cases=CASE_AT,
        introductions=list_introductions(settings).copy(),
        removals=list_removals(settings),
        keys=keys,
        clock=np.zeros(1, state.CLOCK),
        community=community,
        ring=ring,
        scratch=make_scratch(),
        tallies=_make_tallies(settings, tables),
    )


def check_limit(now: int, seats: int, what: str) -> None:
    if seats > MOST_LIVING_SPECIES:
        raise RunError(
            f"round {now} would hold {seats:,} {what}, and the limit is {MOST_LIVING_SPECIES:,}. "
            "Lower scale, species.arrivals or rounds"
        )


def with_room(world: World, arriving: int) -> World:
    """The world, with arrays that can hold the next round."""
    clock = world.clock[0]
    seats = int(clock["living"]) + arriving
    check_limit(int(clock["round"]), seats, "living species")
    if seats > len(world.community.genes):
        capacity = min(max(int(seats * _HEADROOM), seats + _SMALLEST), MOST_LIVING_SPECIES)
        # In place and one array at a time, so that the old and new arrays never all exist together.
        for arrays, spare in ((world.ring, state.SPARE_SEATS), (world.community, 0)):
            for array in filter(len, arrays):
                array.resize(capacity + spare, refcheck=False)
    # Every catch takes a head.
    heads = len(world.ring.genes) * (world.tallies.census.shape[1] - 1)
    if 0 < len(world.tallies.catches) < heads:
        world.tallies.catches.resize((heads, 2), refcheck=False)
    survival, most_ages = world.tallies.survival, len(world.tallies.age_rows)
    if min(clock["ages"] + seats, most_ages) >= len(survival):
        rows = min(2 * (int(clock["ages"]) + seats), most_ages) + 1
        grown = np.zeros((rows, *survival.shape[1:]), survival.dtype)
        grown[: clock["ages"] + 1] = survival[: clock["ages"] + 1]
        return world._replace(tallies=world.tallies._replace(survival=grown))
    return world


def make_community(
    settings: EcosystemSettings,
    seats: int,
    types: Community = state.COMMUNITY_TYPES,
    unused: Collection[str] = (),
) -> Community:
    empty = {*unused, *("lineage",) * (not settings.has_descent), *("upkeep",) * (not settings.has_upkeep)}
    fields = zip(types._fields, types, strict=True)
    return Community._make([np.zeros(0 if name in empty else seats, dtype) for name, dtype in fields])


def make_ring(seats: int) -> Ring:
    return Ring._make([np.zeros(seats and seats + state.SPARE_SEATS, dtype) for dtype in state.RING_TYPES])


def make_scratch() -> Scratch:
    hunters, encounters = state.SCOUTED_HUNTERS, state.SCOUTED_HUNTERS * state.SCOUTED_ENCOUNTERS
    return Scratch(
        hole=np.zeros(1, state.HOLE),
        extra_bites=np.zeros(state.LONGEST_STRETCH, np.uint8),
        prey=np.zeros(encounters, np.uint32),
        luck=np.zeros(encounters, np.uint32),
        profile=np.zeros(encounters, np.uint16),
        keys=np.zeros(hunters, np.uint64),
        start=np.zeros(hunters, np.int32),
        ignored=np.zeros(hunters, np.uint8),
        may_catch=np.zeros(hunters, np.uint32),
        open_encounters=np.zeros(hunters, np.int64),
    )


def _make_tallies(settings: EcosystemSettings, tables: Collection[str]) -> Tallies:
    recorded, traits = settings.recorded_rounds, len(settings.trait_table.rows)

    def rows(table: str) -> int:
        return recorded if table in tables else 0

    listed = settings.species_ever if "species" in tables else 0
    largest = LARGEST_SUMMED if settings.landscape else settings.species.max_population
    totals = np.zeros(1, state.TOTALS)
    totals["min_species"] = totals["min_population"] = sys.maxsize
    return Tallies(
        ledger=np.zeros(2, state.LEDGER),
        totals=totals,
        richness=np.zeros(settings.rounds + 1, np.int32),
        census=np.zeros((2 * (BODY_SIZES + 1), largest + 1), np.int64),
        rounds=np.zeros(max(rows("rounds"), rows("energy")), state.LEDGER),
        traits=np.zeros((2, rows("traits"), traits), np.int64),
        sizes=np.zeros((2, rows("sizes"), len(DIETS), BODY_SIZES), np.int64),
        kills=np.zeros((BODY_SIZES, BODY_SIZES, len(DIETS)), np.int64),
        lifetimes=np.zeros((len(DIETS), BODY_SIZES + traits), state.LIFETIME),
        age_rows=np.zeros(settings.rounds + 1, np.uint32),
        survival=np.zeros((min(settings.rounds + 2, 1024), 2, len(DIETS), BODY_SIZES + traits), np.int64),
        introduced=np.zeros((2, rows("introduced"), len(settings.introduced_names)), np.int64),
        species=np.zeros(listed, WIDE_BIOGRAPHY if settings.landscape else state.BIOGRAPHY),
        parents=np.zeros(listed if settings.has_descent else 0, np.int64),
        catches=np.zeros((int("catches" in tables), 2), np.int64),
    )
