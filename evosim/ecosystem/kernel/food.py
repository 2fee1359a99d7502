"""Step 3, in which the plants grow, and appetite and room, which cut every gain of food."""

from evosim.compiled import draws
from evosim.compiled.casts import index, int8, int64, uint32
from evosim.compiled.draws import draw, unit
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.genes import BODY_SIZES, FAT_TISSUE, FERTILE, LONG_NECK, body_size, has
from evosim.ecosystem.kernel.state import LARGEST_BITE, Ring, State, key_of

#: More than any ring can eat: what free energy gives from nothing.
ENDLESS = 1 << 40
MOST_STORED = 2 * BODY_SIZES
#: Seats eat together, in a vector loop, unless the supply ends among them.
_AT_ONCE = 128


@step
def fill_watering_hole(state: State, climate: float) -> tuple[int, int, int]:
    """The plants at the hole, in the canopy and on the distant pasture."""
    rules, key, total = state.rules[0], key_of(state, draws.WATERING_HOLE), 0.0
    for counter in range(rules["watering_hole.draws"]):
        total += unit(draw(key, counter))
    most = 2.0 * rules["hole_size"] * max(0.0, 1.0 - abs(climate))
    supply = int(total / rules["watering_hole.draws"] * most)
    state.ledger[0]["food_supply"] += supply
    if not rules["conserved"]:
        return supply, ENDLESS, ENDLESS
    canopy = int(supply * rules["watering_hole.canopy"])
    # Shares that add up to 1 may pass it in their last digit.
    pasture = min(int(supply * rules["watering_hole.pasture"]), supply - canopy)
    return supply - canopy - pasture, canopy, pasture


@rule
def storage(genes: int, conserved: bool) -> int:
    """The most food that a species keeps for the next round."""
    return int8(body_size(genes) * int8(int8(conserved) + has(genes, FAT_TISSUE)))


@rule
def extra_appetite(genes: int, conserved: bool) -> int:
    return int8(storage(genes, conserved) + body_size(genes) * (has(genes, FERTILE) & conserved))


@rule
def room(ring: Ring, seat: int) -> int:
    population = ring.population[seat]
    appetite = int8((population + ring.extra_appetite[seat]) * (population > 0))
    return max(int8(0), int8(appetite - ring.food[seat]))


@rule
def gain(ring: Ring, seat: int, offered: int) -> int:
    """Give a species as much of `offered` as it has room for, and return how much that was."""
    taken = min(int8(offered), room(ring, seat))
    ring.food[seat] = int8(ring.food[seat] + taken)
    return taken


@step
def share_out(ring: Ring, seats: int, supply: int, trait: int) -> int:
    """In seat order, long necks take their bite, or migrants their 2. Return what was eaten."""
    left = int64(supply)
    for first in range(0, seats, _AT_ONCE):
        count, eaten = min(_AT_ONCE, seats - first), uint32(0)
        if left < count * LARGEST_BITE and left < wanted(ring, first, count, trait):
            for k in range(count):
                left -= gain(ring, index(first + k), min(int64(portion(ring, index(first + k), trait)), left))
                if left == 0:
                    return supply
        for k in range(count):
            seat = index(first + k)
            eaten = uint32(eaten + uint32(gain(ring, seat, portion(ring, seat, trait))))
        left -= int64(eaten)
    return supply - left


@rule
def portion(ring: Ring, seat: int, trait: int) -> int:
    bite = ring.strength[seat]
    return int8((bite if trait == LONG_NECK else int8(2)) * has(ring.genes[seat], trait))


@rule
def wanted(ring: Ring, first: int, count: int, trait: int) -> int:
    total = uint32(0)
    for k in range(count):
        total = uint32(
            total + uint32(min(portion(ring, index(first + k), trait), room(ring, index(first + k))))
        )
    return int64(total)
