"""What a landscape adds to the kernel's arrays."""

from typing import NamedTuple

import numpy as np

from evosim.ecosystem.kernel.jit import rule
from evosim.ecosystem.kernel.state import BIOGRAPHY, COMMUNITY_TYPES, Array, Community, Record, record_of

EDGES = ("closed", "wrapped", "open")
CLOSED, WRAPPED, OPEN = range(len(EDGES))
#: In place of a patch's number or rank, or of a colony's place.
NOWHERE = -1

#: A species' totals outgrow those of one colony.
SPECIES_TYPES = COMMUNITY_TYPES._replace(
    population=np.int32, peak_population=np.int32, food_eaten=np.int64, population_sum=np.int64
)
_WIDER = {"food_eaten": np.int64, "peak_population": np.int32}
WIDE_BIOGRAPHY = np.dtype(
    [(name, _WIDER.get(name, BIOGRAPHY[name])) for name in BIOGRAPHY.names or ()], align=True
)

#: Its colonies are the `living` from `start` on, and the first `summed` have their trait totals. Its `rank`
#: numbers the intact patches, and `salt` makes its draws its own. The last three counts are its census.
PATCH = np.dtype(
    [
        *record_of(
            "row column start living capacity summed loss_rank rank first_incoming incoming "
            "population carnivore_population body_mass",
            "shift habitat climate",
        ).descr,
        ("salt", np.uint64),
    ]
)

#: Of the round under way. The arrivals take slots from `settled` on, and ids from `first_id` on.
AGENDA = record_of("edges intact settled first_id first_introduction")

DEPARTURE = np.dtype([("slot", np.uint32), ("patch", np.int32)])
LOCAL_DEATH = np.dtype([("slot", np.uint32), ("food_eaten", np.int32), ("cause", np.int8)], align=True)
#: Its patches, and how many `departures` and `deaths` it has listed.
SHIFT = record_of("first end departures deaths")


class Land(NamedTuple):
    agenda: Array  # [1]
    grid: Array  # [row, column]: the patch, or NOWHERE
    patches: Array
    colonies: Community
    slots: Array  # [colony]: its species' place in the world's community
    forwards: Array  # [slot − settled]: where the species from the end of the community have moved to
    incoming: Array  # the dispersers' slots, patch by patch
    sites: Array  # [introduction]: its patch, or NOWHERE for every one


class Crew(NamedTuple):
    shift: Array  # [1]
    departures: Array
    deaths: Array
    guests: Array  # a hash table of one patch's incoming species: [entry, (slot, place)]


@rule
def colonies_of(colonies: Community, patch: Record) -> Community:
    """A patch's stretch of each array. One that isn't used stays empty."""
    own = slice(patch["start"], patch["start"] + patch["capacity"])
    return Community(
        colonies.id[own],
        colonies.genes[own],
        colonies.own[own],
        colonies.cold_points[own],
        colonies.heat_points[own],
        colonies.build[own],
        colonies.upkeep[own],
        colonies.arrived[own],
        colonies.population[own],
        colonies.food[own],
        colonies.kept[own],
        colonies.cause[own],
        colonies.food_eaten[own],
        colonies.population_sum[own],
        colonies.peak_population[own],
        colonies.lineage[own],
    )
