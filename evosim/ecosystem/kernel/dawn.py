"""Step 4: what holds for the whole round is settled."""

from evosim.compiled import draws
from evosim.compiled.casts import index, int8, uint8, uint32
from evosim.compiled.draws import Bits, below, draw, onward
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.catch import BLOCKS, attack_size, defences_of, evaded_by, lapsed_against, profile
from evosim.ecosystem.kernel.food import extra_appetite, share_out
from evosim.ecosystem.kernel.genes import (
    CARNIVORE,
    COOPERATION,
    INTELLIGENCE,
    LONG_NECK,
    NOCTURNAL,
    SCAVENGER,
    has,
)
from evosim.ecosystem.kernel.seating import nearby, whole_vectors
from evosim.ecosystem.kernel.state import Ring, State, key_of
from evosim.ecosystem.kernel.trait_numbers import bring_strengths, hunger_for_upkeep

#: As many seats as stay in the nearest cache.
_BLOCK = 4096


@rule
def break_dawn(state: State, canopy: int) -> None:
    rules, community, ring, seats = state.rules[0], state.community, state.ring, state.clock[0]["living"]
    bring_strengths(ring, seats, community)
    size_up(ring, seats, rules["conserved"] != 0)
    if len(community.upkeep):
        hunger_for_upkeep(ring, seats, community, key_of(state, draws.UPKEEP))
    read_neighbours(ring, seats)
    state.ledger[0]["plants"] += share_out(ring, seats, canopy, LONG_NECK)
    set_bites(ring, seats, key_of(state, draws.DAWN))
    find_the_bold(ring, seats, rules["predation.reach"])


@step
def size_up(ring: Ring, seats: int, conserved: bool) -> None:
    for seat in range(seats):
        genes, population = ring.genes[seat], ring.population[seat]
        ring.extra_appetite[seat] = extra_appetite(genes, conserved)
        ring.attack[seat] = int8(attack_size(genes, ring.strength[seat], population) * has(genes, CARNIVORE))
        ring.evades[seat] = evaded_by(genes)
        ring.scavenges[seat] = ring.scavenged[seat] = has(genes, SCAVENGER)


@step
def read_neighbours(ring: Ring, seats: int) -> None:
    """Warning calls and symbiosis. The ends of the ring are set apart so that the middle vectorises."""
    genes = ring.genes
    for left in range(seats - 2):
        ring.defences[left + 1] = defences_of(genes[left + 1], genes[left], genes[left + 2])
    if seats == 1:
        ring.defences[0] = defences_of(genes[0], uint32(0), uint32(0))
    elif seats > 1:
        ring.defences[0] = defences_of(genes[0], genes[seats - 1], genes[1])
        ring.defences[seats - 1] = defences_of(genes[seats - 1], genes[seats - 2], genes[0])
    for seat in range(seats):
        ring.profile[seat] = profile(genes[seat], ring.defence[seat], ring.defences[seat])


@step
def set_bites(ring: Ring, seats: int, key: Bits) -> None:
    for seat in range(seats):
        genes = ring.genes[seat]
        # Halving 0 to 4 gives 0, 1 or 2 with chances 0.4, 0.4 and 0.2.
        cleverness, key = int8(below(draw(key, 0), 5) >> 1), onward(key, 1)
        bite = int8(ring.strength[seat] + cleverness * has(genes, INTELLIGENCE))
        ring.bite[seat] = int8(0) if has(genes, CARNIVORE) else bite
        ring.cooperative_bite[seat] = int8(bite * (has(genes, COOPERATION) & (seats > 1)))


@step
def find_the_bold(ring: Ring, seats: int, reach: int) -> None:
    """Every nocturnal species starts bold; then each nearby seat in turn may frighten it.

    The same look around notes where there are scavengers.
    """
    for seat in range(seats):
        ring.turns[seat] = int8(1 + has(ring.genes[seat], NOCTURNAL))
    # The first seats are repeated past the end, so that the ring can be read as a straight line.
    left, right = nearby(seats, reach)
    for seat in range(left + right):
        repeat_seat(ring, index(seat), index(seats + seat))
    for first in range(0, seats, _BLOCK):
        # What is done beyond the line is never read.
        count = whole_vectors(min(_BLOCK, seats - first))
        for offset in range(-left, right + 1):
            look_across(ring, left + first, left + first + offset, count if offset else 0)
    for seat in range(left):
        ring.turns[seat], ring.scavenged[seat] = ring.turns[seats + seat], ring.scavenged[seats + seat]


@rule
def repeat_seat(ring: Ring, seat: int, copy: int) -> None:
    ring.population[copy], ring.food[copy] = ring.population[seat], ring.food[seat]
    ring.attack[copy], ring.evades[copy] = ring.attack[seat], ring.evades[seat]
    ring.defence[copy], ring.defences[copy] = ring.defence[seat], ring.defences[seat]
    ring.scavenges[copy], ring.scavenged[copy] = ring.scavenges[seat], ring.scavenged[seat]
    ring.turns[copy] = ring.turns[seat]


@rule
def look_across(ring: Ring, first: int, first_other: int, count: int) -> None:
    for k in range(count):
        seat, other = index(first + k), index(first_other + k)
        turns = ring.turns[seat]
        ring.turns[seat] = int8(1) if threatens(ring, other, seat) else turns
        ring.scavenged[seat] |= ring.scavenges[other]


@rule
def threatens(ring: Ring, hunter: int, prey: int) -> bool:
    unblocked = uint8(ring.defences[prey] & BLOCKS & ~lapsed_against(ring, hunter, prey)) == 0
    return unblocked & (ring.attack[hunter] > ring.defence[prey])
