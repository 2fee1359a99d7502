"""What the rows of the trait table do."""

from evosim.ecosystem.kernel.addresses import by_address
from evosim.ecosystem.kernel.draws import Bits, draw, unit
from evosim.ecosystem.kernel.genes import CARNIVORE, body_size, has, traits_of
from evosim.ecosystem.kernel.hardware import lowest_bit
from evosim.ecosystem.kernel.jit import entry, rule, step
from evosim.ecosystem.kernel.state import (
    ATTACK,
    BITE,
    CATCH,
    COLD,
    DEFENCE,
    HEAT,
    LARGEST_BITE,
    MOST_UPKEEP,
    STRONGEST,
    UPKEEP,
    Array,
    Community,
    Record,
    Ring,
)
from evosim.ecosystem.kernel.widths import index, small, wide, word


@step
def add_up_traits(community: Community, rules: Record, first: int, living: int) -> None:
    """Done when a species arrives, and again for all when the table changes."""
    for k in range(living - first):
        member, genes = index(first + k), community.genes[index(first + k)]
        cold = heat = attack = defence = bite = upkeep = 0.0
        traits = traits_of(genes, community.own[member])
        while traits:
            row, traits = rules["traits"][index(lowest_bit(traits))], word(traits & (traits - 1))
            cold, heat, upkeep = cold + row[COLD], heat + row[HEAT], upkeep + row[UPKEEP]
            attack, defence, bite = attack + row[ATTACK], defence + row[DEFENCE], bite + row[BITE]
        size = float(body_size(genes))
        attack, bite = min(size + attack, STRONGEST), min(1 + bite, LARGEST_BITE)
        strength = small(max(attack if has(genes, CARNIVORE) else bite, 1))
        community.build[member] = word(small(min(max(size + defence, 1), STRONGEST))) << 8 | word(strength)
        community.cold_points[member], community.heat_points[member] = cold, heat
        if len(community.upkeep):
            community.upkeep[member] = min(upkeep, MOST_UPKEEP)


@entry
def add_up_again(community: Community, rules: Array, living: int) -> None:
    add_up_traits(by_address(community), rules[0], wide(0), living)


@step
def bring_builds(ring: Ring, seats: int, community: Community) -> None:
    for seat in range(seats):
        build = community.build[ring.member[seat]]
        ring.strength[seat], ring.defence[seat] = build & 0xFF, build >> 8


@rule
def upkeep_due(upkeep: Array, member: int, key: Bits) -> int:
    """Rounded up or down at random, which keeps its mean."""
    return small(float(upkeep[member]) + unit(draw(key, member)))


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
    spent = word(0)
    for member in range(living):
        due = small(upkeep_due(community.upkeep, member, key) * (community.population[member] > 0))
        paid = min(due, community.food[member])
        community.food[member] -= paid
        community.food_eaten[member] += paid
        spent = word(spent + word(paid))
    return wide(spent)


@step
def cover(genes: Array, own: Array, rules: Record, hunter: int, prey: int) -> float:
    """The product of the prey's `catch` factors that the hunter doesn't counter. Both are members."""
    senses = traits_of(genes[hunter], own[hunter])
    factor, hiding = 1.0, word(traits_of(genes[prey], own[prey]) & rules["hiding"])
    while hiding:
        trait = index(lowest_bit(hiding))
        factor *= 1.0 if has(senses, rules["counters"][trait]) else rules["traits"][trait, CATCH]
        hiding = word(hiding & (hiding - 1))
    return factor
