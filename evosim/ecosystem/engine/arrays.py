"""Allocating the kernel's arrays, growing them, and reading species out of them by name."""

import sys
from collections.abc import Collection
from typing import Any

import numpy as np

from evosim.compiled.casts import Array
from evosim.compiled.fields import allocate, record_of
from evosim.ecology.simulation import Rows
from evosim.ecosystem.chances import CASE_AT
from evosim.ecosystem.engine.rules import RULES, list_introductions, list_removals
from evosim.ecosystem.kernel import state
from evosim.ecosystem.kernel.census import LARGEST_SUMMED
from evosim.ecosystem.kernel.genes import BODY_SIZES, BUILT_IN, BUILT_IN_COUNT, SIZE_SHIFT, join_traits
from evosim.ecosystem.kernel.state import FIELDS, Community, Ring, Role, Scratch, State, Tallies, fields_of
from evosim.ecosystem.outputs.columns import TABLES
from evosim.ecosystem.settings import MOST_LIVING_SPECIES, EcosystemSettings
from evosim.ecosystem.traits import DIETS
from evosim.model_base import RunError

_COUNTED = {**TABLES["rounds"].columns, **TABLES["energy"].columns}
#: With two counts that only the summary needs: the species removed, and the sum of all body sizes.
LEDGER = record_of(
    " ".join(name for name in _COUNTED if _COUNTED[name].type == "int") + " removals body_mass",
    " ".join(name for name in _COUNTED if _COUNTED[name].type == "float"),
)
#: The fields that aren't worked out anew in each round.
LASTING = fields_of(Role.INHERITED, Role.IDENTITY, Role.HISTORY)
_NOT_LASTING = fields_of(Role.DERIVED, Role.PASSING)
_NOT_IN_LIVES = ["stored_food", "population_sum", *_NOT_LASTING]
_HEADROOM, _FEWEST_SEATS = 1.1, 256


def make_state(settings: EcosystemSettings, keys: Array, tables: Collection[str], totals: bool) -> State:
    """Its rules are blank until those of round 0 are adopted.

    With `totals`, its species are only counted here, and their colonies are seated elsewhere.
    """
    seats = max(_FEWEST_SEATS, settings.initial_species + settings.arriving_species)
    ring = make_ring(0)._replace(member=np.zeros(seats, np.uint32)) if totals else make_ring(seats)
    unused = ["rounds_survived", *(_NOT_LASTING if totals else ())]
    return State(
        community=make_community(settings, seats, totals, unused),
        ledger=np.zeros(1, LEDGER),
        rules=np.zeros(1, RULES),
        thresholds=np.zeros(len(CASE_AT), np.uint32),
        catch_cases=CASE_AT,
        introductions=list_introductions(settings).copy(),
        removals=list_removals(settings),
        keys=keys,
        clock=np.zeros(1, state.CLOCK),
        ring=ring,
        scratch=allocate(Scratch, state.SCRATCH_LENGTH),
        tallies=_make_tallies(settings, tables, totals),
    )


def make_community(
    settings: EcosystemSettings, seats: int, totals: bool, unused: Collection[str], make: Any = np.zeros
) -> Community:
    """The arrays of the `unused` fields are empty, as are those that these settings have no use for."""
    needed = {"parent": settings.has_descent, "lineage": settings.has_descent, "upkeep": settings.has_upkeep}
    unused = {*unused, *(name for name in needed if not needed[name])}
    return Community._make(
        make(0 if name in unused else seats, (totals and field.total_dtype) or field.dtype)
        for name, field in FIELDS.items()
    )


def make_ring(seats: int) -> Ring:
    return allocate(Ring, seats + state.SPARE_SEATS if seats else 0)


def _make_tallies(settings: EcosystemSettings, tables: Collection[str], totals: bool) -> Tallies:
    rows = {name: settings.recorded_rounds * (name in tables) for name in TABLES}
    traits, lives = len(settings.trait_table.rows), settings.species_ever + 1 if "species" in tables else 0
    largest = LARGEST_SUMMED if totals else settings.species.max_population
    running = np.zeros(1, state.TOTALS)
    running["min_species"] = running["min_population"] = sys.maxsize
    return Tallies(
        sums=np.zeros(1, LEDGER),
        totals=running,
        richness=np.zeros(settings.rounds + 1, np.int32),
        census=np.zeros((2 * (BODY_SIZES + 1), largest + 1), np.int64),
        rounds=np.zeros(max(rows["rounds"], rows["energy"]), LEDGER),
        traits=np.zeros((2, rows["traits"], traits), np.int64),
        sizes=np.zeros((2, rows["sizes"], len(DIETS), BODY_SIZES), np.int64),
        kills=np.zeros((BODY_SIZES, BODY_SIZES, len(DIETS)), np.int64),
        lifetimes=np.zeros((len(DIETS), BODY_SIZES + traits), state.LIFETIME),
        age_rows=np.zeros(settings.rounds + 1, np.uint32),
        survival=np.zeros((min(settings.rounds + 2, 1024), 2, len(DIETS), BODY_SIZES + traits), np.int64),
        introduced=np.zeros((2, rows["introduced"], len(settings.introduced_names)), np.int64),
        listed=np.zeros(1, state.LISTED),
        catches=np.zeros((int("catches" in tables), 2), np.int64),
        # Each is written before it is read, and clearing them all would double the time of a branch.
        lives=make_community(settings, lives, totals, _NOT_IN_LIVES, np.empty),
    )


def check_limit(now: int, seats: int, what: str) -> None:
    if seats > MOST_LIVING_SPECIES:
        raise RunError(
            f"round {now} would hold {seats:,} {what}, and the limit is {MOST_LIVING_SPECIES:,}. "
            "Lower scale, species.arrivals or rounds"
        )


def with_room(arrays: State, arriving: int) -> State:
    """The same, with arrays that can hold the next round."""
    clock, tallies = arrays.clock[0], arrays.tallies
    seats = int(clock["living"]) + arriving
    check_limit(int(clock["round"]), seats, "living species")
    if seats > len(arrays.community.genes):
        capacity = min(max(int(seats * _HEADROOM), seats + _FEWEST_SEATS), MOST_LIVING_SPECIES)
        # In place and one array at a time, so that the old and new arrays never all exist together.
        for part, spare in ((arrays.ring, state.SPARE_SEATS), (arrays.community, 0)):
            for array in filter(len, part):
                array.resize(capacity + spare, refcheck=False)
    # Every catch takes a head.
    if 0 < len(tallies.catches) < (heads := len(arrays.ring.genes) * (tallies.census.shape[1] - 1)):
        tallies.catches.resize((heads, 2), refcheck=False)
    if min(clock["ages"] + seats, len(tallies.age_rows)) >= len(tallies.survival):
        rows = min(2 * (int(clock["ages"]) + seats), len(tallies.age_rows)) + 1
        grown = np.zeros((rows, *tallies.survival.shape[1:]), np.int64)
        used = tallies.survival[: clock["ages"] + 1]
        grown[: len(used)] = used
        return arrays._replace(tallies=tallies._replace(survival=grown))
    return arrays


def by_name(community: Community, chosen: Array | slice) -> Rows:
    """The lasting fields of these members, with their genes as `diet`, `body_size` and a set of `traits`."""
    fields = ((name, getattr(community, name)) for name in LASTING)
    return unpacked({name: array[chosen] for name, array in fields if len(array)})


def unpacked(rows: Rows) -> Rows:
    """With `diet`, `body_size` and `traits` in place of `genes` and `own_traits`."""
    genes, own_traits = rows.pop("genes"), rows.pop("own_traits")
    kind = (genes >> BUILT_IN_COUNT).astype(np.uint8)
    return rows | {"diet": kind & 1, "body_size": kind >> 1, "traits": join_traits(genes, own_traits)}


def put_back(community: Community, rows: Rows) -> None:
    """Undo `by_name`, for the first members. A field that they lack stays 0."""
    diet, size, traits = (rows[name].astype(np.uint32) for name in ("diet", "body_size", "traits"))
    genes = traits & BUILT_IN | diet << BUILT_IN_COUNT | size << SIZE_SHIFT
    for name, column in (rows | {"genes": genes, "own_traits": traits >> BUILT_IN_COUNT}).items():
        if name in LASTING and len(array := getattr(community, name)):
            array[: len(genes)] = column
