"""Step 5, for herbivores: turns at the watering hole.

While the hole can feed a whole stretch of seats, a herbivore depends on nothing but its left neighbour,
so the stretch eats at once in vector loops. Only where the hole runs dry are the turns taken one by one.
"""

from evosim.compiled.casts import Array, Record, index, int8, int64, uint8, uint16
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.food import gain, room
from evosim.ecosystem.kernel.seating import around
from evosim.ecosystem.kernel.state import LARGEST_BITE, LONGEST_STRETCH, Ring, State

_SHORTEST_STRETCH = 16
#: Two intelligent bites, by the neighbour just past the end of a stretch.
_MOST_PROMPTED = 2 * (LARGEST_BITE + 2)


@rule
def catch_up(state: State, seats: int, hunter: int, prey: int) -> None:
    """If the prey's turn was before the hunter's but has been put off, serve all up to the hunter."""
    hole = state.scratch.hole[0]
    # Unsigned, one comparison tests both ends.
    if index(prey - hole["next_seat"]) < index(max(0, hunter - hole["next_seat"])):
        graze_up_to(state.ring, seats, state.scratch.extra_bites, hole, hunter)


@step
def graze_up_to(ring: Ring, seats: int, extra_bites: Array, hole: Record, end: int) -> None:
    """Serve the herbivores from seat `hole["next_seat"]` up to, but not including, `end`."""
    first, left, longest = hole["next_seat"], hole["food"], LONGEST_STRETCH
    while first < end and left > 0:
        count = min(longest, end - first)
        if count < _SHORTEST_STRETCH:
            left = take_turns(ring, seats, first, count, left)
        elif plan_bites(ring, first, count, extra_bites) + _MOST_PROMPTED <= left:
            left -= eat_together(ring, seats, first, count, extra_bites)
        else:
            longest = count // 2
            continue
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
def plan_bites(ring: Ring, first: int, count: int, extra_bites: Array) -> int:
    """Note how many of its own turns feed each seat after 0, 1 or 2 bites prompted from the left.

    The three answers take two bits each, from bit 1 up. Return the most that the stretch can eat.
    """
    most = uint16(0)
    for k in range(count):
        seat = index(first + k)
        space, bite, prompted = room(ring, seat), ring.bite[seat], ring.cooperative_bite[seat]
        bold = ring.turns[seat] > 1
        extra_bites[k] = uint8(
            feeding_turns(space, bite, bold) << 1
            | feeding_turns(int8(space - prompted), bite, bold) << 3
            | feeding_turns(int8(space - 2 * prompted), bite, bold) << 5
        )
        most = uint16(most + uint16(min(space, int8(2 * (bite + prompted) if bold else bite + 2 * prompted))))
    return int64(most)


@rule
def feeding_turns(space: int, bite: int, bold: bool) -> int:
    return uint8((bite > 0) * uint8(uint8(space > 0) + (bold & (space > bite))))


@rule
def eat_together(ring: Ring, seats: int, first: int, count: int, extra_bites: Array) -> int:
    """Carry out the plan, and return what was eaten."""
    # Each seat's answer picks its neighbour's. Kept doubled, it is also the shift that does so.
    doubled = 0
    for k in range(count):
        extra_bites[k], doubled = doubled, int64(extra_bites[k]) >> doubled & 0b110
    eaten = uint16(0)
    for k in range(count):
        seat = index(first + k)
        offered = int8(
            ring.turns[seat] * ring.bite[seat] + (extra_bites[k] >> 1) * ring.cooperative_bite[seat]
        )
        eaten = uint16(eaten + uint16(gain(ring, seat, offered)))
    neighbour = around(first + count, seats)
    return int64(eaten) + gain(ring, neighbour, (doubled >> 1) * ring.cooperative_bite[neighbour])
