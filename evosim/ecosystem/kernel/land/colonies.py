"""Colonies begin, end and are moved in memory."""

from evosim.ecosystem.kernel.extinctions import list_the_dead, remove
from evosim.ecosystem.kernel.jit import entry, rule, step
from evosim.ecosystem.kernel.land.state import Crew
from evosim.ecosystem.kernel.state import BY_PREDATION, Array, Community, Record
from evosim.ecosystem.kernel.widths import index, wide


@rule
def found(
    colonies: Community, slots: Array, place: int, species: Community, slot: int, population: int
) -> None:
    slots[place] = slot
    colonies.id[place] = species.id[slot]
    colonies.genes[place] = species.genes[slot]
    colonies.own[place] = species.own[slot]
    colonies.population[place] = population
    colonies.kept[place] = colonies.food_eaten[place] = 0
    colonies.cause[place] = BY_PREDATION
    if len(colonies.lineage):
        colonies.lineage[place] = species.lineage[slot]


@step
def bury_colonies(colonies: Community, slots: Array, clock: Record, listed: Array, crew: Crew) -> int:
    """Return how many had died. The crew lists what their species must know of them."""
    living, shift = clock["living"], crew.shift[0]
    dead = list_the_dead(colonies, living, listed)
    for k in range(dead):
        place, death = listed[index(dead - 1 - k)], crew.deaths[index(shift["deaths"] + k)]
        death["slot"], death["cause"] = slots[place], colonies.cause[place]
        death["food_eaten"] = colonies.food_eaten[place]
        slots[place] = slots[index(living - 1 - k)]
    shift["deaths"] += dead
    remove(colonies, clock, listed, dead)
    return dead


@step
def follow_forwards(slots: Array, living: int, forwards: Array, settled: int) -> None:
    for place in range(living):
        # Without a branch, which the many newcomers would make hard to foresee.
        slot = wide(slots[place])
        forwarded = wide(forwards[index(max(slot - settled, 0))])
        slots[place] = forwarded if slot >= settled else slot


@entry
def copy_stretches(source: Array, target: Array, width: int, moves: Array) -> None:
    """For arrays as bytes, `width` to an element. A move is a start, a new start and a length."""
    for move in range(len(moves)):
        old, new = moves[move, 0] * width, moves[move, 1] * width
        for k in range(moves[move, 2] * width):
            target[index(new + k)] = source[index(old + k)]
