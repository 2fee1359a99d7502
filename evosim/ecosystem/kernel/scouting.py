"""Step 5, ahead of the hunters: most encounters are hopeless whatever happens first, and are skipped.

A hunter's attack never rises during a round, and of the defences only burrowing and herding come and go.
So the chance with the attack at dawn and without those two is a bound that needn't wait for earlier
turns, and many encounters can be weighed against it without a branch.
"""

from evosim.compiled.casts import index, int64
from evosim.compiled.draws import Bits, draw, luck
from evosim.compiled.hardware import lowest_bit, prefetch
from evosim.compiled.jit import rule
from evosim.ecosystem.kernel.catch import FLEETING, table_start, threshold_for
from evosim.ecosystem.kernel.genes import INTELLIGENCE, has
from evosim.ecosystem.kernel.hunting import ALL_OPEN, hunters_key, seat_met
from evosim.ecosystem.kernel.state import SCOUTED_ENCOUNTERS, SCOUTED_HUNTERS, State

_FITS_THE_CACHE = 2**15


@rule
def scout(state: State, seats: int, key: Bits, first: int, count: int) -> int:
    """Of `count` hunters from place `first` in line, list those that may catch. Return how many they are."""
    scratch, ring, encounters = state.scratch, state.ring, state.rules[0]["predation.encounters"]
    for k in range(count):
        scratch.keys[k] = hunters_key(key, ring.hunters[index(first + k)])
    for encounter in range(SCOUTED_ENCOUNTERS):
        for k in range(count):
            bits = draw(scratch.keys[k], encounter)
            scratch.prey[slot(encounter, k)] = seat_met(ring.hunters[index(first + k)], seats, bits)
            scratch.luck[slot(encounter, k)] = luck(bits)
    # Loops that only fetch keep many trips to memory going at once, which a large ring needs.
    for k in range(count):
        hunter = ring.hunters[index(first + k)]
        scratch.start[k] = table_start(has(ring.genes[hunter], INTELLIGENCE), ring.attack[hunter])
        scratch.ignored[k] = ring.evades[hunter] | FLEETING
        for encounter in range(SCOUTED_ENCOUNTERS):
            scratch.profile[slot(encounter, k)] = ring.profile[scratch.prey[slot(encounter, k)]]
    listed = 0
    for k in range(count):
        open_encounters = ALL_OPEN  # as the encounters that aren't scouted stay
        for encounter in range(SCOUTED_ENCOUNTERS - 1, -1, -1):
            profile = scratch.profile[slot(encounter, k)]
            bound = threshold_for(state.thresholds, scratch.start[k], profile, scratch.ignored[k])
            open_encounters = 2 * open_encounters + int64(scratch.luck[slot(encounter, k)] < bound)
        scratch.may_catch[index(listed)] = ring.hunters[index(first + k)]
        scratch.open_encounters[index(listed)] = open_encounters
        listed += int64(lowest_bit(open_encounters) < encounters)
        if seats > _FITS_THE_CACHE:
            likely_prey = scratch.prey[slot(lowest_bit(open_encounters) % SCOUTED_ENCOUNTERS, k)]
            prefetch(ring.population, likely_prey)
            prefetch(ring.food, likely_prey)
    return listed


@rule
def slot(encounter: int, hunter: int) -> int:
    return index(encounter * SCOUTED_HUNTERS + hunter)
