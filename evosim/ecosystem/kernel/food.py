"""Appetite and room, which cut every gain of food, and the plants that some traits reach."""

from evosim.ecosystem.kernel.genes import FAT_TISSUE, FERTILE, LONG_NECK, body_size, has
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import STRONGEST, Ring
from evosim.ecosystem.kernel.widths import index, small, wide, word

#: More than any ring can eat: what free energy gives from nothing.
ENDLESS = 1 << 40
MIGRANTS_PORTION = 2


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
def share_out(ring: Ring, seats: int, supply: int, trait: int, largest: int) -> int:
    """In seat order, long necks take their bite, or migrants the `largest` portion. Return what was eaten."""
    first, left, least = 0, supply, small(0 if trait == LONG_NECK else STRONGEST)
    while first < seats and left > 0:
        # So few seats that the supply is sure to last, so they eat at once in a vector loop.
        count, most, eaten = min(seats - first, max(1, left // largest)), small(min(left, largest)), word(0)
        for k in range(count):
            seat = index(first + k)
            portion = small(min(max(ring.strength[seat], least), most) * has(ring.genes[seat], trait))
            eaten = word(eaten + word(gain(ring, seat, portion)))
        first, left = first + count, left - wide(eaten)
    return supply - left
