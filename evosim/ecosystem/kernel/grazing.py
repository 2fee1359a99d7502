"""Step 5, for herbivores: turns at the watering hole.

While the hole can feed a whole stretch of seats, a herbivore depends on nothing but its left neighbour,
so the stretch eats at once in vector loops. Only where the hole runs dry are the turns taken one by one.
"""

from evosim.compiled.casts import index, int8, int64, uint8, uint16
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.food import ENDLESS, gain, room
from evosim.ecosystem.kernel.seating import around, whole_vectors
from evosim.ecosystem.kernel.state import LARGEST_BITE, LONGEST_STRETCH, VECTOR, Ring, Scratch, State

_SHORTEST_STRETCH, _MOST_CORRECTIONS = 8, 12
#: Two intelligent bites, by the neighbour just past the end of a stretch.
_MOST_PROMPTED = 2 * (LARGEST_BITE + 2)


@rule
def catch_up(state: State, seats: int, hunter: int, prey: int) -> None:
    """If the prey's turn was before the hunter's but has been put off, serve all up to the hunter."""
    hole = state.scratch.hole[0]
    # Unsigned, one comparison tests both ends.
    if index(prey - hole["next_seat"]) < index(max(0, hunter - hole["next_seat"])):
        graze_up_to(state.ring, seats, state.scratch, hunter)


@step
def graze_up_to(ring: Ring, seats: int, scratch: Scratch, end: int) -> None:
    """Serve the herbivores from the hole's `next_seat` up to, but not including, `end`."""
    hole = scratch.hole[0]
    first, left, longest = hole["next_seat"], hole["food"], LONGEST_STRETCH
    while first < end and left > 0:
        count = min(longest, end - first)
        if count < _SHORTEST_STRETCH:
            left = take_turns(ring, seats, first, count, left)
        else:
            wanted = plan_meals(ring, first, count, scratch)
            if wanted + _MOST_PROMPTED > left:
                longest = count // 2
                continue
            left -= wanted + eat_together(ring, seats, first, count, scratch)
        first += count
    hole["food"] = left
    hole["next_seat"] = end if left > 0 else seats  # no one waits at an empty hole


@rule
def take_turns(ring: Ring, seats: int, first: int, count: int, hole: int) -> int:
    """The rule itself. Return what is left in the hole."""
    for k in range(count):
        grazer, neighbour = index(first + k), around(first + k + 1, seats)
        for _ in range(ring.turns[grazer]):
            taken = gain(ring, grazer, min(int64(ring.bite[grazer]), hole))
            hole -= taken
            hole -= gain(ring, neighbour, min(int64(ring.cooperative_bite[neighbour]) * (taken > 0), hole))
    return hole


@rule
def plan_meals(ring: Ring, first: int, count: int, scratch: Scratch) -> int:
    """Work out what each seat of a stretch would eat from an endless hole, and return the sum.

    A seat depends on how many of its left neighbour's turns fed that one. So each starts from none, and is
    corrected until no seat would eat otherwise. If that takes too long, the sum is ENDLESS.
    """
    prompts, feeding_turns, meals = scratch.prompts, scratch.feeding_turns, scratch.meals
    # Whole vectors only. What they do beyond the stretch is never read.
    lanes, corrections, unsettled = whole_vectors(count), 0, True
    for k in range(lanes + VECTOR):
        feeding_turns[k] = 0
    while unsettled:
        if corrections == _MOST_CORRECTIONS:
            return ENDLESS
        for k in range(lanes):
            prompts[k] = feeding_turns[k]
        for k in range(lanes):
            seat = index(first + k)
            space, bite, turns = room(ring, seat), ring.bite[seat], ring.turns[seat]
            prompted = int8(prompts[k] * ring.cooperative_bite[seat])
            meals[k] = min(space, int8(prompted + turns * bite))
            space = int8(space - prompted) if bite > 0 else int8(0)
            feeding_turns[k + 1] = int8(int8(space > 0) + ((turns > 1) & (space > bite)))
        corrections, unsettled = corrections + 1, False
        for k in range(lanes):
            unsettled |= (prompts[k] != feeding_turns[k]) & (ring.cooperative_bite[index(first + k)] > 0)
    for k in range(VECTOR):
        meals[index(count + k)] = 0
    eaten = uint16(0)
    for k in range(lanes):
        eaten = uint16(eaten + uint16(uint8(meals[k])))
    return int64(eaten)


@rule
def eat_together(ring: Ring, seats: int, first: int, count: int, scratch: Scratch) -> int:
    """Serve the planned meals. Return what the last seat prompts its neighbour to take."""
    for k in range(whole_vectors(count)):
        ring.food[index(first + k)] += scratch.meals[k]
    neighbour = around(first + count, seats)
    return gain(ring, neighbour, scratch.feeding_turns[index(count)] * ring.cooperative_bite[neighbour])
