"""Step 5: passes go round the ring until no one can eat.

Room never grows during a round, so only the hunters that caught and still have room stay in line. The
herbivores' turns are put off until a hunter meets one of them or the pass ends, which changes nothing
but lets them be served in long stretches.
"""

from evosim.ecosystem.kernel.draws import Bits, draw
from evosim.ecosystem.kernel.food import room
from evosim.ecosystem.kernel.grazing import graze_up_to
from evosim.ecosystem.kernel.hunting import ALL_OPEN, hunt
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.scouting import scout
from evosim.ecosystem.kernel.state import SCOUTED_HUNTERS, Ring, World
from evosim.ecosystem.kernel.widths import index, wide


@step
def feed(world: World, seats: int, key: Bits, supply: int) -> int:
    """Run the passes, and return what is left in the hole."""
    hole = world.scratch.hole[0]
    hole["food"] = supply
    hunters = line_up(world.ring, seats)
    passes, grazing = 0, supply > 0
    while hunters > 0 or grazing:
        before = hole["food"]
        hole["next_seat"] = 0 if grazing else seats
        hunters = send_out(world, seats, hunters, draw(key, 2 * passes), draw(key, 2 * passes + 1))
        graze_up_to(world.ring, seats, world.scratch.extra_bites, hole, seats)
        grazing = 0 < hole["food"] < before
        passes += 1
    return hole["food"]


@step
def line_up(ring: Ring, seats: int) -> int:
    """Queue the carnivores. Every seat is written and only the count depends on it, so nothing branches."""
    hunters = 0
    for seat in range(seats):
        ring.hunters[index(hunters)] = seat
        hunters += wide(ring.attack[seat] > 0)
    return hunters if seats > 1 else 0


@rule
def send_out(world: World, seats: int, hunters: int, first_turn: Bits, second_turn: Bits) -> int:
    """The hunters' turns in one pass. Return how many stay in line."""
    ring, scratch = world.ring, world.scratch
    staying = 0
    for first in range(0, hunters, SCOUTED_HUNTERS):
        count = min(SCOUTED_HUNTERS, hunters - first)
        for k in range(scout(world, seats, first_turn, first, count)):
            hunter = scratch.may_catch[k]
            key, open_encounters, turns = first_turn, scratch.open_encounters[k], wide(ring.turns[hunter])
            while turns > 0 and hunt(world, seats, hunter, key, open_encounters):
                key, open_encounters, turns = second_turn, ALL_OPEN, turns - 1
            ring.hunters[index(staying)] = hunter
            staying += wide((turns == 0) & (room(ring, hunter) > 0))
    return staying
