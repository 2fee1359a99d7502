"""Appetite and room, which cut every gain of food, and the plants that some traits reach."""

from evosim.ecosystem.kernel.genes import FAT_TISSUE, FERTILE, LONG_NECK, body_size, has
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import LARGEST_BITE, Ring
from evosim.ecosystem.kernel.widths import index, small, wide, word

#: More than any ring can eat: what free energy gives from nothing.
ENDLESS = 1 << 40
_FEWEST_AT_ONCE = 64


@rule
def storage(genes: int, conserved: bool) -> int:
    """The most food that a species keeps for the next round."""
    return small(body_size(genes) * small(small(conserved) + has(genes, FAT_TISSUE)))


@rule
def extra_appetite(genes: int, conserved: bool) -> int:
    return small(storage(genes, conserved) + body_size(genes) * (has(genes, FERTILE) & conserved))


@rule
def room(ring: Ring, seat: int) -> int:
    population = ring.population[seat]
    appetite = small((population + ring.extra_appetite[seat]) * (population > 0))
    return max(small(0), small(appetite - ring.food[seat]))


@rule
def gain(ring: Ring, seat: int, offered: int) -> int:
    """Give a species as much of `offered` as it has room for, and return how much that was."""
    taken = min(small(offered), room(ring, seat))
    ring.food[seat] = small(ring.food[seat] + taken)
    return taken


@step
def share_out(ring: Ring, seats: int, supply: int, trait: int) -> int:
    """In seat order, long necks take their bite, or migrants their 2. Return what was eaten."""
    first, left = 0, supply
    while first < seats and left > 0:
        # Seats for which the supply is sure to last eat at once, in a vector loop.
        count, eaten = min(seats - first, max(_FEWEST_AT_ONCE, left // LARGEST_BITE)), word(0)
        if left < count * LARGEST_BITE and left < wanted(ring, first, count, trait):
            for k in range(count):
                left -= gain(ring, index(first + k), min(wide(portion(ring, index(first + k), trait)), left))
                if left == 0:
                    break
        else:
            for k in range(count):
                eaten = word(
                    eaten + word(gain(ring, index(first + k), portion(ring, index(first + k), trait)))
                )
        first, left = first + count, left - wide(eaten)
    return supply - left


@rule
def portion(ring: Ring, seat: int, trait: int) -> int:
    bite = ring.strength[seat]
    return small((bite if trait == LONG_NECK else small(2)) * has(ring.genes[seat], trait))


@rule
def wanted(ring: Ring, first: int, count: int, trait: int) -> int:
    total = word(0)
    for k in range(count):
        total = word(total + word(min(portion(ring, index(first + k), trait), room(ring, index(first + k)))))
    return wide(total)
