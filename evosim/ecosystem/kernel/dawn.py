"""Step 4: what holds for the whole round is settled."""

from evosim.ecosystem.kernel.catch import (
    BLOCKS,
    attack_size,
    defence_size,
    defences_against,
    defences_of,
    evaded_by,
    shortfall,
)
from evosim.ecosystem.kernel.draws import Bits, below, draw
from evosim.ecosystem.kernel.food import fat_capacity, gain
from evosim.ecosystem.kernel.genes import (
    CARNIVORE,
    COOPERATION,
    FORAGING,
    INTELLIGENCE,
    LONG_NECK,
    NOCTURNAL,
    has,
)
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.seating import nearby
from evosim.ecosystem.kernel.state import Ring
from evosim.ecosystem.kernel.widths import flags, index, small, word


@step
def size_up(ring: Ring, seats: int) -> None:
    for seat in range(seats):
        genes, population = ring.genes[seat], ring.population[seat]
        ring.appetite[seat] = small(population + fat_capacity(genes))
        ring.attack[seat] = small(attack_size(genes, population) * has(genes, CARNIVORE))
        ring.evades[seat] = evaded_by(genes)
        ring.defence[seat] = defence_size(genes)


@step
def read_neighbours(ring: Ring, seats: int) -> None:
    """Warning calls and symbiosis. The ends of the ring are set apart so that the middle vectorises."""
    genes = ring.genes
    for left in range(seats - 2):
        ring.defences[left + 1] = defences_of(genes[left + 1], genes[left], genes[left + 2])
    if seats == 1:
        ring.defences[0] = defences_of(genes[0], word(0), word(0))
    elif seats > 1:
        ring.defences[0] = defences_of(genes[0], genes[seats - 1], genes[1])
        ring.defences[seats - 1] = defences_of(genes[seats - 1], genes[seats - 2], genes[0])


@step
def set_bites(ring: Ring, seats: int, key: Bits) -> None:
    """Foraging, the long neck's free bite, then intelligence."""
    for seat in range(seats):
        genes = ring.genes[seat]
        bite = small(1 + has(genes, FORAGING))
        gain(ring, seat, small(bite * has(genes, LONG_NECK)))
        # Halving 0 to 4 gives 0, 1 or 2 with chances 0.4, 0.4 and 0.2.
        bite = small(bite + small(below(draw(key, seat), 5) >> 1) * has(genes, INTELLIGENCE))
        ring.bite[seat] = bite
        ring.cooperative_bite[seat] = small(bite * (has(genes, COOPERATION) & (seats > 1)))


@step
def find_the_bold(ring: Ring, seats: int, reach: int) -> None:
    """Every nocturnal species starts bold; then each nearby seat in turn may frighten it."""
    for seat in range(seats):
        ring.turns[seat] = small(1 + has(ring.genes[seat], NOCTURNAL))
    left, right = nearby(seats, reach)
    for offset in range(-left, right + 1):
        if offset != 0:
            shift = offset if offset > 0 else offset + seats
            frighten(ring, 0, shift, seats - shift)
            frighten(ring, seats - shift, 0, shift)


@step
def frighten(ring: Ring, first_prey: int, first_hunter: int, count: int) -> None:
    for k in range(count):
        prey = index(first_prey + k)
        turns = ring.turns[prey]
        ring.turns[prey] = small(1) if threatens(ring, index(first_hunter + k), prey) else turns


@rule
def threatens(ring: Ring, hunter: int, prey: int) -> bool:
    unblocked = flags(defences_against(ring, hunter, prey) & BLOCKS) == 0
    return unblocked & (shortfall(ring.attack[hunter], ring.defence[prey]) == 0)
