"""Appetite and room, which cut every gain of food."""

from evosim.ecosystem.kernel.genes import FAT_TISSUE, body_size, has
from evosim.ecosystem.kernel.jit import rule
from evosim.ecosystem.kernel.state import Ring
from evosim.ecosystem.kernel.widths import small


@rule
def fat_capacity(genes: int) -> int:
    return small(body_size(genes) * has(genes, FAT_TISSUE))


@rule
def room(ring: Ring, seat: int) -> int:
    population = ring.population[seat]
    appetite = small((population + ring.fat_capacity[seat]) * (population > 0))
    return max(small(0), small(appetite - ring.food[seat]))


@rule
def gain(ring: Ring, seat: int, offered: int) -> int:
    """Give a species as much of `offered` as it has room for, and return how much that was."""
    taken = min(small(offered), room(ring, seat))
    ring.food[seat] = small(ring.food[seat] + taken)
    return taken
