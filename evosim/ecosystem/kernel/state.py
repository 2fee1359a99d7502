"""Everything that the kernel reads and writes."""

from enum import Enum
from typing import Annotated, NamedTuple

import numpy as np

from evosim.compiled.casts import Array, int8
from evosim.compiled.draws import Bits, draw
from evosim.compiled.fields import copier, record_of
from evosim.compiled.jit import rule

#: Saved runs hold these by number, so a new one goes last. `landscape.note_deaths` ranks them.
CAUSES = ("predation", "horns", "climate", "starvation", "removed")
BY_PREDATION, BY_HORNS, BY_CLIMATE, BY_STARVATION, BY_REMOVAL = map(int8, range(len(CAUSES)))

#: The columns of the trait table, which has a row for each trait.
TRAIT_NUMBERS = ("cold", "heat", "attack", "defence", "bite", "upkeep", "catch", "dispersal")
COLD, HEAT, ATTACK, DEFENCE, BITE, UPKEEP, CATCH, ROAMING = range(len(TRAIT_NUMBERS))
STRONGEST, LARGEST_BITE, MOST_UPKEEP = 24, 8, 6
#: A catch's chance depends on whether the hunter is intelligent, its shortfall, the blocks, horns and mud.
CATCH_CASES = (2, STRONGEST + 1, 6, 2, 2)


class Role(Enum):
    INHERITED = "passes from parent to daughter, and is the same in all of a species' colonies"
    IDENTITY = "is the same in all of a species' colonies"
    HISTORY = "starts at 0, and changes through life"
    DERIVED = "is worked out from the trait table, so it is never saved"
    PASSING = "doesn't outlast the round"


class Field(NamedTuple):
    role: Role
    dtype: type
    #: For a species' total over a landscape, if that needs more room than one colony's.
    total_dtype: type | None = None


class Community(NamedTuple):
    """Species or colonies, an array for each field. Growing, moving, inheriting and saving follow from this.

    A run leaves empty the arrays that it has no use for, such as `lineage` without descent.
    """

    id: Annotated[Array, Field(Role.IDENTITY, np.int64)]
    parent: Annotated[Array, Field(Role.IDENTITY, np.int64)]  # its id plus 1, or 0 for none
    lineage: Annotated[Array, Field(Role.INHERITED, np.int64)]
    genes: Annotated[Array, Field(Role.INHERITED, np.uint32)]
    own_traits: Annotated[Array, Field(Role.INHERITED, np.uint8)]
    cold_points: Annotated[Array, Field(Role.DERIVED, np.float32)]
    heat_points: Annotated[Array, Field(Role.DERIVED, np.float32)]
    defence_and_strength: Annotated[Array, Field(Role.DERIVED, np.uint16)]  # a byte each
    upkeep: Annotated[Array, Field(Role.DERIVED, np.float32)]
    arrived: Annotated[Array, Field(Role.HISTORY, np.int32)]
    rounds_survived: Annotated[Array, Field(Role.HISTORY, np.int32)]  # only in `Tallies.lives`
    population: Annotated[Array, Field(Role.HISTORY, np.int8, np.int32)]
    stored_food: Annotated[Array, Field(Role.HISTORY, np.int8)]  # what it starts the next round with
    cause: Annotated[Array, Field(Role.HISTORY, np.int8)]  # predation, unless a later step says otherwise
    food_eaten: Annotated[Array, Field(Role.HISTORY, np.int32, np.int64)]
    population_sum: Annotated[Array, Field(Role.HISTORY, np.int32, np.int64)]
    peak_population: Annotated[Array, Field(Role.HISTORY, np.int8, np.int32)]
    food: Annotated[Array, Field(Role.PASSING, np.int8)]


FIELDS: dict[str, Field] = {name: hint.__metadata__[0] for name, hint in Community.__annotations__.items()}


def fields_of(*roles: Role) -> list[str]:
    return [name for name, field in FIELDS.items() if field.role in roles]


inherit = copier(fields_of(Role.INHERITED))
copy_identity = copier(fields_of(Role.INHERITED, Role.IDENTITY))
copy_life = copier(fields_of(Role.INHERITED, Role.IDENTITY, Role.HISTORY))
move = copier(fields_of(Role.INHERITED, Role.IDENTITY, Role.HISTORY, Role.DERIVED))


class Ring(NamedTuple):
    """One round's seats, an array for each field. Nothing here outlasts the round."""

    packed: Annotated[Array, np.int64]  # what is shuffled
    member: Annotated[Array, np.uint32]  # the species' place in the community
    genes: Annotated[Array, np.uint32]  # without disabled traits
    population: Annotated[Array, np.int8]
    food: Annotated[Array, np.int8]
    extra_appetite: Annotated[Array, np.int8]  # beyond its population
    strength: Annotated[Array, np.int8]  # a bite without intelligence, or an attack without the pack
    bite: Annotated[Array, np.int8]  # 0 for a carnivore
    cooperative_bite: Annotated[Array, np.int8]  # what it takes when its left neighbour eats
    turns: Annotated[Array, np.int8]  # 2 if bold, else 1
    attack: Annotated[Array, np.int8]  # at dawn; 0 for a herbivore
    evades: Annotated[Array, np.uint8]  # the defences that don't stop it
    defence: Annotated[Array, np.int8]
    defences: Annotated[Array, np.uint8]
    scavenges: Annotated[Array, np.uint8]
    scavenged: Annotated[Array, np.uint8]  # whether it or a nearby species is a scavenger
    profile: Annotated[Array, np.uint16]  # all that a hunter needs to know of it, but its population and food
    hunters: Annotated[Array, np.uint32]  # seats that wait to hunt


#: The most seats in a vector. A ring has room past its end for that, and for the widest reach either way.
VECTOR = 64
SPARE_SEATS = VECTOR + 2 * 100
SCOUTED_HUNTERS, SCOUTED_ENCOUNTERS = 64, 8
#: What so many seats eat fits in 16 bits, which keeps the vectors long.
LONGEST_STRETCH = 1024
SCRATCH_LENGTH = LONGEST_STRETCH + VECTOR


class Scratch(NamedTuple):
    """Working space for feeding. Each array is SCRATCH_LENGTH long."""

    hole: Annotated[Array, record_of("food next_seat")]  # [0]: what is left, and whose turn is next
    meals: Annotated[Array, np.int8]  # [seat of a stretch]
    feeding_turns: Annotated[Array, np.int8]  # the same: how many of its left neighbour's turns fed that one
    prompts: Annotated[Array, np.int8]  # the same, as last worked out
    prey: Annotated[Array, np.uint32]  # [encounter · SCOUTED_HUNTERS + hunter]
    luck: Annotated[Array, np.uint32]  # the same
    profile: Annotated[Array, np.uint16]  # the same
    keys: Annotated[Array, np.uint64]  # [hunter]: of its draws
    start: Annotated[Array, np.int32]  # [hunter]: its part of the table of chances
    ignored: Annotated[Array, np.uint8]  # [hunter]: the defences that the bound leaves out
    may_catch: Annotated[Array, np.uint32]  # seats of the hunters that may catch
    open_encounters: Annotated[Array, np.int64]  # for each of them, the encounters that may end in a catch


#: The first `summed` of the living have their derived fields. `introduced` and `removals` count those that
#: are past, and `ages` the rows of `Tallies.survival` in use. The last three are `living`, `next_id` and
#: `introduced` as they were when the round began.
CLOCK = record_of(
    "round living summed next_id ages introduced removals residents first_id first_introduction"
)
#: `name` numbers the distinct names, and `design` the settings' designs. Its species get ids from `first_id`
#: on, and come to so many `patches`: the one `patch`, or all if that is NOWHERE.
INTRODUCTION = record_of("round count population genes own_traits name design first_id patch patches")
#: Takes the species that have the `traits`, and whose genes under `mask` are `genes`. `name` is an
#: introduction's, or NO_NAME for any species.
REMOVAL = record_of("round traits mask genes name", "share")
NO_NAME, NOT_YET = -1, 1 << 62
#: In place of a patch's number or rank, or of a colony's place.
NOWHERE = -1
#: Over the summarised rounds, what isn't a sum of ledgers. A `spread` is a sum of squared deviations.
TOTALS = record_of(
    "rounds min_species min_population max_population collapse_round alpha_rounds beta_rounds",
    "population_mean population_spread climate_mean climate_spread alpha_diversity beta_diversity",
)

LIFETIME = record_of("food_eaten population_sum")
LISTED = record_of("lives catches")


class Tallies(NamedTuple):
    """What becomes the tables. An array for a table that isn't wanted is empty."""

    sums: Array  # [1]: of the summarised rounds' ledgers
    totals: Array  # [1]
    richness: Array  # [round]: species
    census: Array  # [diet and body size, population]: species now
    rounds: Array  # [row]: ledgers
    traits: Array  # [(species, population), row, trait]
    sizes: Array  # [(species, population), row, diet, body size]
    kills: Array  # [hunter size, prey size, prey diet]
    lifetimes: Array  # [diet, group]: the groups are the body sizes, then the traits
    age_rows: Array  # [age]: its row in `survival`, or 0 while no one has reached it
    survival: Array  # [row, (died, censored), diet, group]
    introduced: Array  # [(species, population), row, name]
    listed: Array  # [1]: how many `lives` and `catches` there are
    catches: Array  # [catch of this round, (hunter, prey)]: their ids
    lives: Community  # the species as they ended, in that order


class State(NamedTuple):
    """A lone watering hole, one patch, or the species of a whole landscape."""

    community: Community
    ledger: Array  # [1]: this round's counts, which are the columns of `rounds` and `energy`
    rules: Array  # [1]: the settings in force, as numbers and look-up tables
    thresholds: Array  # [table_start of the hunter + profile of the prey]: the chance of a catch
    catch_cases: Array  # the same places: which of the rules' `catch_thresholds` holds there
    introductions: Array  # in order of arrival
    removals: Array  # in order of time
    keys: Array  # [stream]
    clock: Array  # [1]
    ring: Ring
    scratch: Scratch
    tallies: Tallies


@rule
def key_of(state: State, stream: int) -> Bits:
    """That of this round's draws."""
    return draw(state.keys[stream], state.clock[0]["round"])


#: Its colonies are the `living` from `start` on, and the first `summed` have their derived fields. It needs
#: `seats` for the next phase. Its `rank` numbers the intact patches, it counts in the `ledger` of that
#: number, and `salt` makes its draws its own.
PATCH = np.dtype(
    [
        *record_of(
            "row column start living seats capacity summed loss_rank rank ledger first_immigrant immigrants "
            "population carnivore_population body_mass",
            "habitat climate",
        ).descr,
        ("salt", np.uint64),
    ]
)
#: A thread's patches, the one that it is at, and how many `departures` and `deaths` it has listed. The first
#: thread's also counts the `intact` patches and the `arriving` species.
TASK = record_of("first end patch departures deaths intact arriving")
DEPARTURE = np.dtype([("slot", np.uint32), ("patch", np.int32)])
LOCAL_DEATH = np.dtype([("slot", np.uint32), ("food_eaten", np.int32), ("cause", np.int8)], align=True)


class Land(NamedTuple):
    """A landscape, as one thread sees it. From `task` on, the arrays are that thread's own."""

    grid: Array  # [row, column]: the patch, or NOWHERE
    patches: Array
    ledgers: Array  # each for a fixed run of patches, so that no sum depends on the number of threads
    species: Community  # each once, with its totals
    colonies: Community  # patch by patch, with room to spare
    slots: Array  # [colony]: its species' place in `species`
    moved_to: Array  # [slot − the number of species]: where burials have moved those from the end
    immigrants: Array  # the dispersers' slots, by the patch where they end
    task: Array  # [1]
    departures: Array
    deaths: Array
    lookup: Array  # a hash table of one patch's immigrant species: [entry, (slot, place)]


class Outlook(NamedTuple):
    """The coming rounds. Only the first few may have new rules."""

    climates: Array
    new_rules: Array
    lost_patches: Array
    local_climates: Array  # [round, patch]
