"""Everything that the kernel reads and writes."""

import math
from typing import Any, NamedTuple

import numpy as np

from evosim.ecosystem.kernel.genes import BODY_SIZES, MOST_TRAITS
from evosim.ecosystem.kernel.widths import small

Array = Any
#: One element of a structured array.
Record = Any

CAUSES = ("predation", "horns", "climate", "starvation", "removed")
BY_PREDATION, BY_HORNS, BY_CLIMATE, BY_STARVATION, BY_REMOVAL = map(small, range(len(CAUSES)))

#: The columns of the trait table, which has a row for each trait.
TRAIT_NUMBERS = ("cold", "heat", "attack", "defence", "bite", "upkeep", "catch", "dispersal")
COLD, HEAT, ATTACK, DEFENCE, BITE, UPKEEP, CATCH, ROAMING = range(len(TRAIT_NUMBERS))
STRONGEST, LARGEST_BITE, MOST_UPKEEP = 24, 8, 6


class Community(NamedTuple):
    """The living species, one array per field. They keep their places while the ring is reshuffled."""

    id: Array
    genes: Array
    own: Array
    cold_points: Array
    heat_points: Array
    build: Array  # its defence in the high byte, and its strength in the low one
    upkeep: Array  # empty if no trait has any
    arrived: Array
    population: Array
    food: Array
    kept: Array  # the food that it starts the next round with
    cause: Array  # of its extinction: predation, unless a later step says otherwise
    food_eaten: Array
    population_sum: Array
    peak_population: Array
    lineage: Array  # empty without descent


COMMUNITY_TYPES = Community(
    id=np.int64,
    genes=np.uint32,
    own=np.uint8,
    cold_points=np.float32,
    heat_points=np.float32,
    build=np.uint16,
    upkeep=np.float32,
    arrived=np.int32,
    population=np.int8,
    food=np.int8,
    kept=np.int8,
    cause=np.int8,
    food_eaten=np.int32,
    population_sum=np.int32,
    peak_population=np.int8,
    lineage=np.int64,
)
#: What `add_up_traits` works out from the trait table.
TRAIT_TOTALS = ("cold_points", "heat_points", "build", "upkeep")


class Ring(NamedTuple):
    """One round's seats, one array per field. Nothing here outlasts the round."""

    packed: Array  # what is shuffled
    member: Array  # the species' place in the community
    genes: Array  # without disabled traits
    population: Array
    food: Array
    extra_appetite: Array  # beyond its population
    strength: Array  # a herbivore's bite without intelligence, or a carnivore's attack without its pack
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
    packed=np.int64,
    member=np.uint32,
    genes=np.uint32,
    population=np.int8,
    food=np.int8,
    extra_appetite=np.int8,
    strength=np.int8,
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

#: The most seats in a vector. A ring has room past its end for that, and for the widest reach either way.
VECTOR = 64
SPARE_SEATS = VECTOR + 2 * 100

SCOUTED_HUNTERS, SCOUTED_ENCOUNTERS = 64, 8
#: What so many seats eat fits in 16 bits, which keeps the vectors long.
LONGEST_STRETCH = 1024


class Scratch(NamedTuple):
    """Working space of a fixed size."""

    hole: Array  # [1]
    extra_bites: Array  # [seat of a stretch]: the bites that its left neighbour sets off
    prey: Array  # [encounter · SCOUTED_HUNTERS + hunter]
    luck: Array  # the same
    profile: Array  # the same
    keys: Array  # [hunter]: of its draws
    start: Array  # [hunter]: its part of the table of chances
    ignored: Array  # [hunter]: the defences that the bound leaves out
    may_catch: Array  # seats of the hunters that may catch
    open_encounters: Array  # for each of them, the encounters that may end in a catch


def record_of(whole: str, real: str = "") -> np.dtype[Any]:
    return np.dtype(
        [(name, np.int64) for name in whole.split()] + [(name, np.float64) for name in real.split()]
    )


#: A catch's chance depends on whether the hunter is intelligent, its shortfall, the blocks, horns and mud.
CATCH_CASES = (2, STRONGEST + 1, 6, 2, 2)

#: The settings in force, as numbers and look-up tables.
RULES = np.dtype(
    [
        *record_of(
            "rounds every burn_in collapse_below conserved initial arrivals traits_dealt max_population "
            "hole_draws encounters reach trait_count even_weights steps",
            "carnivore_share hole_size canopy pasture severity size_effect protection rounding_shift "
            "descent_share trait_mutation size_mutation diet_mutation dispersal_chance farthest_roaming",
        ).descr,
        ("size_bounds", np.float64, BODY_SIZES - 1),  # a newcomer grows a size for each that its draw reaches
        ("traits", np.float64, (MOST_TRAITS, len(TRAIT_NUMBERS))),  # a disabled trait's are 0
        ("counters", np.uint32, MOST_TRAITS),  # [trait]: the hunter's trait that undoes its `catch`
        ("hiding", np.uint32),  # the traits whose `catch` counts
        ("roaming", np.uint32),  # the traits whose `dispersal` counts
        ("weights", np.uint32, (2, MOST_TRAITS)),  # [diet, trait]; 0 outside the pool
        ("pool_weights", np.uint32, 2),  # [diet]: their sum
        ("pool_sizes", np.int64, 2),  # [diet]
        ("pool_traits", np.uint32, 2),  # [diet]: the pool as one set
        ("diet_traits", np.uint32, 2),  # [diet]: all that it can have, dealt or not
        ("catch_thresholds", np.uint32, math.prod(CATCH_CASES)),
        ("effective", np.uint32),  # the genes that act: all but the disabled traits
    ],
    align=True,
)

CLOCK = record_of("round living next_id ages introduced removals")

#: The food left, and the first seat that has not yet had this pass's turn.
HOLE = record_of("food next_seat")

#: `name` numbers the distinct names. The species get ids from `first_id` on; till then it is NOT_YET.
NOT_YET = 1 << 62
INTRODUCTION = record_of("round count population genes own name first_id")

#: Takes the species that have the `traits`, and whose genes under `mask` are `genes`. `name` is an
#: introduction's, or NO_NAME for any species.
REMOVAL = record_of("round traits mask genes name", "share")
NO_NAME = -1

#: One round's counts: a row of the `rounds` table and, under conserved energy, of the `energy` table.
LEDGER = record_of(
    "round food_supply food_left species population herbivore_population carnivore_population arrivals "
    "arrived_population extinctions births deaths_predation deaths_horns deaths_climate deaths_starvation "
    "removals deaths_removed body_mass stock arrived plants meat spent lost "
    "colonies colonisations local_extinctions dispersers deaths_dispersal",
    "climate mean_body_size shannon_diversity simpson_diversity alpha_diversity beta_diversity",
)

#: Running sums over the summarised rounds. `extinctions` leaves out the removals, and the `*_spread` fields
#: are sums of squared deviations.
TOTALS = record_of(
    "rounds species population carnivore_population body_mass extinctions deaths_predation deaths_horns "
    "deaths_climate deaths_starvation deaths_removed min_species min_population max_population "
    "collapse_round deaths_dispersal alpha_rounds beta_rounds",
    "population_mean population_spread climate_mean climate_spread alpha_diversity beta_diversity",
)

LIFETIME = record_of("food_eaten population_sum")

BIOGRAPHY = np.dtype(
    [
        ("genes", np.uint32),
        ("arrived", np.int32),
        ("rounds_survived", np.int32),
        ("food_eaten", np.int32),
        ("peak_population", np.int8),
        ("cause", np.int8),
        ("own", np.uint8),
    ],
    align=True,
)
STILL_ALIVE = small(-1)


class Tallies(NamedTuple):
    """What becomes the tables. An array for a table that isn't wanted is empty."""

    ledger: Array  # [2]: the current round, and a blank
    totals: Array  # [1]
    richness: Array  # [round]: species
    census: Array  # [diet and body size, population]: species now
    rounds: Array  # [row]
    traits: Array  # [(species, population), row, trait]
    sizes: Array  # [(species, population), row, diet, body size]
    kills: Array  # [hunter size, prey size, prey diet]
    lifetimes: Array  # [diet, group]: the groups are the body sizes, then the traits
    age_rows: Array  # [age]: its row in `survival`, or 0 while no one has reached it
    survival: Array  # [row, (died, censored), diet, group]
    introduced: Array  # [(species, population), row, name]
    species: Array  # [id]
    parents: Array  # [id]: the parent's id plus 1, or 0 if it has none
    catches: Array  # [catch of this round, (hunter, prey)]: their ids


class World(NamedTuple):
    rules: Array  # [1]
    thresholds: Array  # [table_start of the hunter + profile of the prey]: the chance of a catch
    catch_cases: Array  # the same places: which of the rules' `catch_thresholds` holds there
    introductions: Array  # in order of arrival
    removals: Array  # in order of time
    keys: Array  # [stream]
    clock: Array  # [1]
    community: Community
    ring: Ring
    scratch: Scratch
    tallies: Tallies
