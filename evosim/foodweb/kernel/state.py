"""Everything that the kernel reads and writes. Counts are whole numbers held as floats, for speed."""

from typing import Any, NamedTuple

import numpy as np

from evosim.compiled.casts import Array
from evosim.compiled.fields import record_of


class Species(NamedTuple):
    """[id]. All but `immigration_cap` are for one individual, and rates are for a year."""

    mass: Array
    carnivore: Array  # 1 or 0
    guild: Array  # its size class, plus the number of classes for a carnivore
    first_optimum: Array
    selection: Array  # 1/(σ² + V)
    birth: Array  # at its optimum, and fully fed
    death: Array
    crowding: Array  # the death rate that one more in a km² adds
    openness: Array
    intake: Array
    immigration: Array
    immigration_cap: Array  # for a km²
    dispersal: Array


class Totals(NamedTuple):
    """[id], over all patches. From `optimum` on, they are summed over individuals."""

    population: Array
    patches: Array
    optimum: Array
    optimum_squared: Array
    temperature: Array
    row: Array
    column: Array


#: The flows are expectations over the last round. `steps` counts this year's, `work` the last round's for
#: all populations, and `cell` is its place on the map, which makes its draws its own.
PATCH = record_of(
    "row column cell intact steps work", "area temperature plants immigrants births deaths caught"
)
#: In place of a neighbour, where a step is fatal.
NOWHERE = -1
#: The settings that aren't a species' own.
RULES = record_of(
    "steps rounds_per_year established burn_in has_immigrants",
    "regrowth grazing_saturation predation_saturation noise variance",
)


class Web(NamedTuple):
    rules: Array  # [1]
    keys: Array  # [stream]
    liking: Array  # [hunter's size class, prey's]
    liked_by: Array  # its transpose
    patches: Array
    neighbours: Array  # [patch, side]: where a step ends
    population: Array  # [patch, id]
    optimum: Array  # [patch, id]
    population_sum: Array  # [id]: over the summarised rounds
    rounds: Array  # [round]: a row of the table
    species: Species
    totals: Totals


#: Populations are stepped and counts are drawn so many at a time, which fit the nearest cache. A batch is a
#: record of arrays, so the compiler knows that they don't overlap. At a power of two they would share a few
#: of the cache's sets.
BATCH = 224


def _batch_of(**fields: Any) -> np.dtype[Any]:
    arrays = [(name, kind, BATCH) for name, kind in fields.items()]
    return np.dtype((np.record, [*arrays, ("length", np.int64), ("padding", np.int64, 7)]), align=True)


#: Populations of the patch that is being played. Rates are for one individual, at the last half step.
LIVING = _batch_of(
    id=np.uint32,
    guild=np.uint32,
    population=float,
    optimum=float,
    selection=float,  # 1/(σ² + V)
    best_birth=float,  # in this year
    suited_birth=float,  # and at this temperature
    base_death=float,
    crowding=float,  # the death rate that one more in the patch adds
    openness=float,
    as_prey=float,  # the kg/km² that it offers
    intake=float,  # the most kg/km² that it eats in a year
    fed=float,  # F
    hunted=float,  # h, before its openness
    birth=float,  # B
    death=float,  # with crowding and being caught
    growth=float,  # births less deaths, as foreseen at the start of the step
    midway=float,  # the population at the half step
    midway_optimum=float,
    births=float,  # these three are expected, in the round so far
    deaths=float,
    caught=float,
)
#: Counts to be drawn; see `sampling`. From `place` on, the arrays list those that are drawn by inversion.
COUNTS = _batch_of(
    bits=np.uint64,
    upper_bits=np.uint32,
    normal=np.float32,
    expected=float,
    dispersion=float,
    born=float,  # an individual's expected births and deaths in a step, with its offspring's
    died=float,
    count=float,
    inverted=np.int64,  # 1 or 0
    source=np.uint32,  # for dispersal: the patch, the species, and those yet to choose a side
    species=np.uint32,
    leaving=float,
    place=np.uint32,
    small_expected=float,
    small_dispersion=float,
    chance=float,
    luck=float,
    small_count=float,
)
#: So many species disperse at a time.
SPECIES_AT_ONCE = 32
OFFERED, WANTED = range(2)


class Work(NamedTuple):
    """One thread's working space."""

    task: Array  # [1]
    guild_sums: Array  # [guild, (OFFERED, WANTED)]: kg/km² as prey, and the most that it can eat in a year
    guild_fed: Array  # [guild]: F
    guild_hunted: Array  # [guild]: h, before openness
    arrivals: Array  # [patch, species of those dispersing]
    arrived_optima: Array  # the same: the sum of their optima less the residents'
    living: Array  # [batch]
    counts: Array  # [1]


#: The patches and species that a thread is at, and what it has done. It is `stuck` if a patch needs too many
#: steps, and then that patch's `batches` of living populations are left in the working space.
TASK = record_of("first_patch end_patch first_species end_species population_steps stuck batches")
