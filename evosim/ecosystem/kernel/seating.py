"""Step 2: the living are shuffled into a ring."""

from evosim.ecosystem.kernel.draws import Bits, below, draw
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import Community, Ring, Rules
from evosim.ecosystem.kernel.widths import index


@step
def shuffle(ring: Ring, seats: int, key: Bits) -> None:
    """Fisher and Yates's shuffle, inside out. The draws are made first, because that loop vectorises."""
    for member in range(seats):
        ring.member[member] = below(draw(key, member), member + 1)
    for member in range(seats):
        seat = ring.member[member]
        ring.member[member] = ring.member[seat]
        ring.member[seat] = member


@step
def take_seats(ring: Ring, seats: int, community: Community, rules: Rules) -> None:
    for seat in range(seats):
        member = ring.member[seat]
        ring.genes[seat] = community.genes[member] & rules.effective
        ring.population[seat] = community.population[member]
        ring.food[seat] = community.fat[member]


@step
def leave_seats(ring: Ring, seats: int, community: Community) -> None:
    for seat in range(seats):
        community.food[ring.member[seat]] = ring.food[seat]


@rule
def around(position: int, seats: int) -> int:
    """The seat at a position less than one lap past the end."""
    return index(position - seats if position >= seats else position)


@rule
def nearby(seats: int, reach: int) -> tuple[int, int]:
    """How many seats to the left and to the right are nearby, so that none counts twice."""
    left = min(reach, (seats - 1) // 2)
    return left, min(reach, seats - 1 - left)
