"""Step 2: the living are shuffled into a ring."""

from evosim.compiled import draws
from evosim.compiled.casts import index, int64
from evosim.compiled.draws import Bits, below, draw, onward
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.genes import GENE_BITS
from evosim.ecosystem.kernel.state import VECTOR, Community, Ring, State, key_of

# All that a species brings to its seat is packed in one number, so that a ring too large for the cache
# costs one trip to memory a species. These are the first bits of the fields after the genes.
_POPULATION, _FOOD, _MEMBER = GENE_BITS, GENE_BITS + 7, GENE_BITS + 11


@rule
def seat_in_a_ring(state: State) -> None:
    seats = state.clock[0]["living"]
    shuffle(state.ring, seats, state.community, key_of(state, draws.SEATING))
    take_seats(state.ring, seats, state.rules[0]["effective"])


@step
def shuffle(ring: Ring, seats: int, community: Community, key: Bits) -> None:
    """Fisher and Yates's shuffle, inside out. Draws and packing come first, because that loop vectorises."""
    for member in range(seats):
        ring.member[member], key = below(draw(key, 0), member + 1), onward(key, 1)
        ring.packed[member] = (
            int64(community.genes[member])
            | int64(community.population[member]) << _POPULATION
            | int64(community.stored_food[member]) << _FOOD
            | member << _MEMBER
        )
    for member in range(seats):
        seat = ring.member[member]
        ring.packed[member], ring.packed[seat] = ring.packed[seat], ring.packed[member]


@step
def take_seats(ring: Ring, seats: int, effective: int) -> None:
    for seat in range(seats):
        packed = ring.packed[seat]
        ring.genes[seat] = field(packed, 0, _POPULATION) & effective
        ring.population[seat] = field(packed, _POPULATION, _FOOD)
        ring.food[seat] = field(packed, _FOOD, _MEMBER)
        ring.member[seat] = packed >> _MEMBER


@rule
def field(packed: int, first_bit: int, end_bit: int) -> int:
    return (packed & ((1 << end_bit) - 1)) >> first_bit


@step
def leave_seats(ring: Ring, seats: int, community: Community) -> None:
    for seat in range(seats):
        member = ring.member[seat]
        community.food[member], community.population[member] = ring.food[seat], ring.population[seat]


@rule
def around(position: int, seats: int) -> int:
    """The seat at a position less than one lap past the end."""
    return index(position - seats if position >= seats else position)


@rule
def nearby(seats: int, reach: int) -> tuple[int, int]:
    """How many seats to the left and to the right are nearby, so that none counts twice."""
    left = min(reach, (seats - 1) // 2)
    return left, min(reach, seats - 1 - left)


@rule
def whole_vectors(seats: int) -> int:
    """A loop's last few turns would be taken one by one, which is slower than some idle turns in a vector."""
    return (seats + VECTOR - 1) & -VECTOR
