"""What the rows of the trait table do."""

from evosim.compiled.casts import Array, Record, index, int8, int64, uint32
from evosim.compiled.draws import Bits, draw, unit
from evosim.compiled.hardware import lowest_bit
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.genes import CARNIVORE, bit, body_size, has, traits_of
from evosim.ecosystem.kernel.state import (
    ATTACK,
    BITE,
    COLD,
    DEFENCE,
    HEAT,
    LARGEST_BITE,
    MOST_UPKEEP,
    STRONGEST,
    UPKEEP,
    Community,
    Ring,
)


@step
def add_up_traits(community: Community, rules: Record, first: int, living: int) -> None:
    """Done when a species arrives, and again for all when the table changes."""
    for k in range(living - first):
        member, genes = index(first + k), community.genes[index(first + k)]
        cold = heat = attack = defence = bite = upkeep = 0.0
        traits = traits_of(genes, community.own_traits[member])
        while traits:
            row, traits = rules["traits"][index(lowest_bit(traits))], uint32(traits & (traits - 1))
            cold, heat, upkeep = cold + row[COLD], heat + row[HEAT], upkeep + row[UPKEEP]
            attack, defence, bite = attack + row[ATTACK], defence + row[DEFENCE], bite + row[BITE]
        size = float(body_size(genes))
        attack, bite = min(size + attack, STRONGEST), min(1 + bite, LARGEST_BITE)
        strength = int8(max(attack if has(genes, CARNIVORE) else bite, 1))
        defence_size = int8(min(max(size + defence, 1), STRONGEST))
        community.defence_and_strength[member] = uint32(defence_size) << 8 | uint32(strength)
        community.cold_points[member], community.heat_points[member] = cold, heat
        if len(community.upkeep):
            community.upkeep[member] = min(upkeep, MOST_UPKEEP)


@step
def bring_strengths(ring: Ring, seats: int, community: Community) -> None:
    for seat in range(seats):
        both = community.defence_and_strength[ring.member[seat]]
        ring.strength[seat], ring.defence[seat] = both & 0xFF, both >> 8


@rule
def upkeep_due(upkeep: Array, member: int, key: Bits) -> int:
    """Rounded up or down at random, which keeps its mean."""
    return int8(float(upkeep[member]) + unit(draw(key, member)))


@step
def hunger_for_upkeep(ring: Ring, seats: int, community: Community, key: Bits) -> None:
    # The community's `food` is free while the species are seated.
    for member in range(seats):
        community.food[member] = upkeep_due(community.upkeep, member, key)
    for seat in range(seats):
        ring.extra_appetite[seat] += community.food[ring.member[seat]]


@step
def pay_upkeep(community: Community, living: int, key: Bits) -> int:
    """Return the food that it took."""
    spent = uint32(0)
    for member in range(living):
        due = int8(upkeep_due(community.upkeep, member, key) * (community.population[member] > 0))
        paid = min(due, community.food[member])
        community.food[member] -= paid
        community.food_eaten[member] += paid
        spent = uint32(spent + uint32(paid))
    return int64(spent)


@rule
def cover(genes: Array, own: Array, rules: Record, hunter: int, prey: int) -> float:
    """The product of the prey's `catch` factors that the hunter doesn't counter. Both are members."""
    senses, held = traits_of(genes[hunter], own[hunter]), traits_of(genes[prey], own[prey])
    factor, hiding = 1.0, rules["hiding"]
    while hiding:
        trait = index(lowest_bit(hiding))
        hidden = has(held, bit(trait)) & (not has(senses, rules["counters"][trait]))
        # Looked up, since the compiler would make a choice into a branch that can't be foreseen.
        factor *= rules["cover"][trait, index(hidden)]
        hiding = uint32(hiding & (hiding - 1))
    return factor
