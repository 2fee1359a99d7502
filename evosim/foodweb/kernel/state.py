"""Everything that the kernel reads and writes. Counts are whole numbers held as floats, for speed."""

from typing import Annotated, NamedTuple

import numpy as np

from evosim.compiled.casts import Array
from evosim.compiled.fields import record_of


class Species(NamedTuple):
    """[id]. All but `immigration_cap` are for one individual, and rates are for a year."""

    mass: Array
    carnivore: Array  # 1 or 0
    guild: Array  # its size class, plus the number of classes for a carnivore
    first_optimum: Array
    niche: Array  # σ² + V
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
    "steps rounds_per_year established burn_in has_immigrants has_dispersal",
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


class Living(NamedTuple):
    """The populations of the patch that is being played, side by side. Densities are folded in."""

    id: Annotated[Array, np.uint32]
    guild: Annotated[Array, np.uint32]
    population: Annotated[Array, float]
    optimum: Annotated[Array, float]
    niche: Annotated[Array, float]  # 1/(σ² + V)
    best_birth: Annotated[Array, float]  # in this year
    suited_birth: Annotated[Array, float]  # and at this temperature
    base_death: Annotated[Array, float]
    crowding: Annotated[Array, float]
    openness: Annotated[Array, float]
    as_prey: Annotated[Array, float]  # the kg/km² that an individual offers
    intake: Annotated[Array, float]
    fed: Annotated[Array, float]  # F
    hunted: Annotated[Array, float]  # h, before its openness
    birth: Annotated[Array, float]  # B
    death: Annotated[Array, float]  # with being caught
    growth: Annotated[Array, float]  # births less deaths, at the start of the step
    midway: Annotated[Array, float]  # the population at the half step
    midway_optimum: Annotated[Array, float]
    lived: Annotated[Array, float]  # the individual-years that the step is expected to hold
    births: Annotated[Array, float]
    deaths: Annotated[Array, float]
    caught: Annotated[Array, float]


#: So many counts are drawn at a time, which keeps their working space in the nearest cache.
BATCH = 256


class Batch(NamedTuple):
    """Counts to be drawn. From `place` on, the arrays are for those that are drawn by inversion."""

    bits: Annotated[Array, np.uint64]
    upper_bits: Annotated[Array, np.uint32]
    mean: Annotated[Array, float]
    shape: Annotated[Array, float]
    variance: Annotated[Array, float]
    normal: Annotated[Array, np.float32]
    count: Annotated[Array, float]
    source: Annotated[
        Array, np.int64
    ]  # for dispersal: the patch, the species, and those yet to choose a side
    species: Annotated[Array, np.int64]
    leaving: Annotated[Array, float]
    place: Annotated[Array, np.uint32]
    small_mean: Annotated[Array, float]
    small_shape: Annotated[Array, float]
    chance: Annotated[Array, float]
    luck: Annotated[Array, float]
    small_count: Annotated[Array, float]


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
    living: Living
    batch: Batch


#: A thread's patches and species, and what it has done. `stuck` is 1 more than a patch that needs too many
#: steps, whose `living` populations are left in the working space.
TASK = record_of("first_patch end_patch first_species end_species population_steps stuck living")
