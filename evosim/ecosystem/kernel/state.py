"""Everything that the kernel reads and writes."""

from typing import Any, NamedTuple

import numpy as np

from evosim.ecosystem.kernel.genes import BODY_SIZES, TRAIT_COUNT
from evosim.ecosystem.kernel.widths import small

Array = Any
#: One element of a structured array.
Record = Any

CAUSES = ("predation", "horns", "climate", "starvation")
BY_PREDATION, BY_HORNS, BY_CLIMATE, BY_STARVATION = (small(cause) for cause in range(len(CAUSES)))

#: Lifetimes are tallied for each body size, then for each trait.
GROUPS = BODY_SIZES + TRAIT_COUNT


class Rules(NamedTuple):
    """The settings, as numbers and look-up tables."""

    rounds: int
    initial: int
    arrivals: int
    carnivore_share: float
    size_bounds: tuple[float, ...]  # a newcomer grows one size for each bound that its draw reaches
    traits_dealt: int
    pool_sizes: tuple[int, ...]  # [diet]
    effective: int  # the genes that act: all but the disabled traits
    max_population: int
    hole_size: float
    hole_draws: int
    severity: float
    size_effect: float
    protection: float
    cold_points: Array
    heat_points: Array
    rounding_shift: float
    encounters: int
    catch_thresholds: Array  # [table_start of the hunter + profile of the prey]
    reach: int
    descent_share: float
    trait_mutation: float
    size_mutation: float
    diet_mutation: float
    pool_traits: tuple[Any, ...]  # [diet]: the pool as one set
    diet_traits: Array  # [diet]: all that it can have, dealt or not
    introductions: Array  # in order of arrival
    every: int
    burn_in: int


class Community(NamedTuple):
    """The living species, one array per field. They keep their places while the ring is reshuffled."""

    id: Array
    genes: Array
    cold_points: Array
    heat_points: Array
    arrived: Array
    population: Array
    food: Array
    fat: Array
    cause: Array  # of its extinction: predation, unless a later step says otherwise
    food_eaten: Array
    population_sum: Array
    peak_population: Array
    lineage: Array  # empty without descent


COMMUNITY_TYPES = Community(
    id=np.int64,
    genes=np.uint32,
    cold_points=np.float32,
    heat_points=np.float32,
    arrived=np.int32,
    population=np.int8,
    food=np.int8,
    fat=np.int8,
    cause=np.int8,
    food_eaten=np.int32,
    population_sum=np.int32,
    peak_population=np.int8,
    lineage=np.int64,
)


class Ring(NamedTuple):
    """One round's seats, one array per field. Nothing here outlasts the round."""

    ticket: Array  # what is shuffled
    member: Array  # the species' place in the community
    genes: Array  # without disabled traits
    population: Array
    food: Array
    fat_capacity: Array
    bite: Array  # 0 for a carnivore
    cooperative_bite: Array  # what it takes when its left neighbour eats
    turns: Array  # 2 if bold, else 1
    attack: Array  # at dawn; 0 for a herbivore
    evades: Array  # the defences that don't stop it
    defence: Array
    defences: Array
    scavenges: Array
    scavenged: Array  # whether it or a nearby species is a scavenger
    profile: Array  # all that a hunter needs to know of it, but its population and food
    hunters: Array  # seats that wait to hunt


RING_TYPES = Ring(
    ticket=np.int64,
    member=np.uint32,
    genes=np.uint32,
    population=np.int8,
    food=np.int8,
    fat_capacity=np.int8,
    bite=np.int8,
    cooperative_bite=np.int8,
    turns=np.int8,
    attack=np.int8,
    evades=np.uint8,
    defence=np.int8,
    defences=np.uint8,
    scavenges=np.uint8,
    scavenged=np.uint8,
    profile=np.uint16,
    hunters=np.uint32,
)


SCOUTED_HUNTERS, SCOUTED_ENCOUNTERS = 64, 8
LONGEST_STRETCH = 2048


class Scratch(NamedTuple):
    """Working space for feeding, of a fixed size."""

    hole: Array  # [1]
    prompts: Array  # [seat of a stretch]: the bites that its left neighbour sets off
    prey: Array  # [encounter · SCOUTED_HUNTERS + hunter]
    luck: Array  # the same
    profile: Array  # the same
    start: Array  # [hunter]: its part of the table of chances
    ignored: Array  # [hunter]: the defences that the bound leaves out
    hopeful: Array  # seats of the hunters that may catch
    hopes: Array  # for each of them, the encounters that may end in a catch


def _record(whole: str, real: str = "") -> np.dtype[Any]:
    return np.dtype(
        [(name, np.int64) for name in whole.split()] + [(name, np.float64) for name in real.split()]
    )


CLOCK = _record("round living next_id rows ages introduced")

#: The food left, and the first seat that has not yet had this pass's turn.
HOLE = _record("food next_seat")

#: `name` numbers the distinct names. The species get consecutive ids from `first_id`.
INTRODUCTION = _record("round count population genes name first_id")

#: One round's counts: a row of the `rounds` table.
LEDGER = _record(
    "round food_supply food_left species population herbivore_population carnivore_population arrivals "
    "arrived_population extinctions births deaths_predation deaths_horns deaths_climate deaths_starvation "
    "body_mass",
    "climate mean_body_size shannon_diversity simpson_diversity",
)

#: Running sums over the summarised rounds. The `*_spread` fields are sums of squared deviations.
TOTALS = _record(
    "rounds species population carnivore_population body_mass extinctions deaths_predation deaths_horns "
    "deaths_climate deaths_starvation min_species min_population max_population collapse_round",
    "population_mean population_spread climate_mean climate_spread",
)

LIFETIME = _record("food_eaten population_sum")

BIOGRAPHY = np.dtype(
    [
        ("genes", np.uint32),
        ("arrived", np.int32),
        ("rounds_survived", np.int32),
        ("food_eaten", np.int32),
        ("peak_population", np.int8),
        ("cause", np.int8),
    ],
    align=True,
)
STILL_ALIVE = small(-1)
NO_PARENT = -1


class Tallies(NamedTuple):
    """What becomes the tables. An array for a table that isn't wanted is empty."""

    ledger: Array  # [2]: the current round, and a blank
    totals: Array  # [1]
    quarters: Array  # [quarter of the summarised rounds, (rounds, species)]
    census: Array  # [diet and body size, population]: species now
    rounds: Array  # [row]
    traits: Array  # [(species, population), row, trait]
    sizes: Array  # [(species, population), row, diet, body size]
    kills: Array  # [hunter size, prey size, prey diet]
    lifetimes: Array  # [diet, group]
    age_rows: Array  # [age]: its row in `survival`, or 0 while no one has reached it
    survival: Array  # [row, (died, censored), diet, group]
    introduced: Array  # [(species, population), row, name]
    species: Array  # [id]
    parents: Array  # [id]: the parent's id, or NO_PARENT


class World(NamedTuple):
    rules: Rules
    keys: Array  # [stream]
    clock: Array  # [1]
    community: Community
    ring: Ring
    scratch: Scratch
    tallies: Tallies
