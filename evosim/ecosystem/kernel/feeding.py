"""Step 5: passes go round the ring until no one can eat.

Room never grows during a round, so only the seats that ate and still have room stay in line. Grazers
and hunters wait in separate lines, which a pass merges in seat order.
"""

from evosim.ecosystem.kernel.draws import Bits, draw
from evosim.ecosystem.kernel.food import gain, room
from evosim.ecosystem.kernel.genes import CARNIVORE, MIGRATORY, has
from evosim.ecosystem.kernel.hunting import hunt
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.seating import around
from evosim.ecosystem.kernel.state import Ring, World
from evosim.ecosystem.kernel.widths import index, small, wide


@step
def line_up(ring: Ring, seats: int) -> tuple[int, int]:
    """Queue the hungry. Every seat is written and only the counts depend on it, so nothing branches."""
    grazers = hunters = 0
    for seat in range(seats):
        hungry = room(ring, seat) > 0
        carnivore = has(ring.genes[seat], CARNIVORE)
        ring.grazers[index(grazers)] = ring.grazers[index(grazers + 1)] = seat
        ring.hunters[index(hunters)] = seat
        grazers += wide(ring.turns[seat]) * (hungry & (not carnivore))
        hunters += wide(hungry & carnivore)
    return grazers, hunters if seats > 1 else 0


@step
def feed(world: World, seats: int, key: Bits, hole: int) -> int:
    """Run the passes, and return what is left in the hole."""
    ring = world.ring
    grazers, hunters = line_up(ring, seats)
    passes = 0
    while hunters > 0 or (grazers > 0 and hole > 0):
        first_turn, second_turn = draw(key, 2 * passes), draw(key, 2 * passes + 1)
        # Both lines end with a seat past the last, so that the grazers after the last hunter are served.
        ring.grazers[grazers] = ring.hunters[hunters] = seats
        served = grazers_left = hunters_left = 0
        for waiting in range(hunters + 1):
            hunter = ring.hunters[waiting]
            while hole > 0 and ring.grazers[index(served)] < hunter:
                grazer = ring.grazers[index(served)]
                hole = graze(ring, seats, grazer, hole)
                ring.grazers[index(grazers_left)] = grazer
                grazers_left += wide(room(ring, grazer) > 0)
                served += 1
            if waiting == hunters:
                break
            caught = True
            for turn in range(ring.turns[hunter]):
                caught = caught and hunt(world, seats, hunter, second_turn if turn else first_turn)
            ring.hunters[index(hunters_left)] = hunter
            hunters_left += wide(caught & (room(ring, hunter) > 0))
        grazers, hunters = grazers_left, hunters_left
        passes += 1
    return hole


@rule
def graze(ring: Ring, seats: int, grazer: int, hole: int) -> int:
    """One turn at the hole, with the bite that it sets off in a cooperating right neighbour."""
    taken = gain(ring, grazer, min(wide(ring.bite[grazer]), hole))
    hole -= wide(taken)
    neighbour = around(wide(grazer) + 1, seats)
    return hole - wide(gain(ring, neighbour, min(wide(ring.cooperative_bite[neighbour]) * (taken > 0), hole)))


@step
def migrate(ring: Ring, seats: int) -> None:
    for seat in range(seats):
        gain(ring, seat, small(2 * has(ring.genes[seat], MIGRATORY)))
