"""Step 5: passes go round the ring until no one can eat.

Room never grows during a round, so only the hunters that caught and still have room stay in line. The
herbivores' turns are put off until a hunter meets one of them or the pass ends, which changes nothing
but lets them be served in long stretches.
"""

from evosim.compiled import draws
from evosim.compiled.casts import index, int64
from evosim.compiled.draws import Bits, draw
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.food import room, share_out
from evosim.ecosystem.kernel.genes import MIGRATORY
from evosim.ecosystem.kernel.grazing import graze_up_to
from evosim.ecosystem.kernel.hunting import ALL_OPEN, hunt
from evosim.ecosystem.kernel.scouting import scout
from evosim.ecosystem.kernel.seating import leave_seats
from evosim.ecosystem.kernel.state import SCOUTED_HUNTERS, Ring, State, key_of


@rule
def graze_and_hunt(state: State, hole: int, pasture: int) -> int:
    """Return what is left in the hole."""
    seats, ledger = state.clock[0]["living"], state.ledger[0]
    left = feed(state, seats, key_of(state, draws.HUNTING), hole)
    ledger["food_left"] += left
    ledger["plants"] += hole - left
    if left == 0:
        ledger["plants"] += share_out(state.ring, seats, pasture, MIGRATORY)
    leave_seats(state.ring, seats, state.community)
    return left


@step
def feed(state: State, seats: int, key: Bits, supply: int) -> int:
    """Run the passes, and return what is left in the hole."""
    hole = state.scratch.hole[0]
    hole["food"] = supply
    hunters = line_up(state.ring, seats)
    passes, grazing = 0, supply > 0
    while hunters > 0 or grazing:
        before = hole["food"]
        hole["next_seat"] = 0 if grazing else seats
        hunters = send_out(state, seats, hunters, draw(key, 2 * passes), draw(key, 2 * passes + 1))
        graze_up_to(state.ring, seats, state.scratch, seats)
        grazing = 0 < hole["food"] < before
        passes += 1
    return hole["food"]


@step
def line_up(ring: Ring, seats: int) -> int:
    """Queue the carnivores. Every seat is written and only the count depends on it, so nothing branches."""
    hunters = 0
    for seat in range(seats):
        ring.hunters[index(hunters)] = seat
        hunters += int64(ring.attack[seat] > 0)
    return hunters if seats > 1 else 0


@rule
def send_out(state: State, seats: int, hunters: int, first_turn: Bits, second_turn: Bits) -> int:
    """The hunters' turns in one pass. Return how many stay in line."""
    ring, scratch = state.ring, state.scratch
    staying = 0
    for first in range(0, hunters, SCOUTED_HUNTERS):
        count = min(SCOUTED_HUNTERS, hunters - first)
        for k in range(scout(state, seats, first_turn, first, count)):
            hunter = scratch.may_catch[k]
            key, open_encounters, turns = first_turn, scratch.open_encounters[k], int64(ring.turns[hunter])
            while turns > 0 and hunt(state, seats, hunter, key, open_encounters):
                key, open_encounters, turns = second_turn, ALL_OPEN, turns - 1
            ring.hunters[index(staying)] = hunter
            staying += int64((turns == 0) & (room(ring, hunter) > 0))
    return staying
