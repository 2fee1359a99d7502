"""What the rows of the trait table do."""

from evosim.ecosystem.kernel.addresses import by_address
from evosim.ecosystem.kernel.draws import Bits, draw, unit
from evosim.ecosystem.kernel.genes import CARNIVORE, bit, body_size, has, traits_of
from evosim.ecosystem.kernel.hardware import lowest_bit
from evosim.ecosystem.kernel.jit import entry, rule, step
from evosim.ecosystem.kernel.state import (
    ADDED_AT_ONCE,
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
def add_up_traits(community: Community, sums: Array, rules: Record, first: int, living: int) -> None:
    """Done when a species arrives, and again for all when the table changes."""
    for start in range(first, living, ADDED_AT_ONCE):
        end = min(start + ADDED_AT_ONCE, living)
        genes, own = community.genes[start:end], community.own[start:end]
        for column in range(len(sums)):
            add_up_column(sums[column], genes, own, rules, column)
        for k in range(len(genes)):
            member, size = index(start + k), float(body_size(genes[k]))
            attack, bite = min(size + sums[ATTACK, k], STRONGEST), min(1 + sums[BITE, k], LARGEST_BITE)
            strength = small(max(attack if has(genes[k], CARNIVORE) else bite, 1))
            defence = small(min(max(size + sums[DEFENCE, k], 1), STRONGEST))
            community.build[member] = word(defence) << 8 | word(strength)
            community.cold_points[member], community.heat_points[member] = sums[COLD, k], sums[HEAT, k]
        for k in range(min(len(genes), len(community.upkeep))):
            community.upkeep[index(start + k)] = min(sums[UPKEEP, k], MOST_UPKEEP)


@rule
def add_up_column(sums: Array, genes: Array, own: Array, rules: Record, column: int) -> None:
    """Most of the table is 0, so a vector loop for each of its other cells is the fastest way."""
    for k in range(len(genes)):
        sums[k] = 0.0
    for trait in range(rules["trait_count"]):
        number = rules["traits"][trait, column]
        for k in range(len(genes) if number else 0):
            sums[k] += number if has(traits_of(genes[k], own[k]), bit(trait)) else 0.0


@entry
def add_up_again(community: Community, sums: Array, rules: Array, living: int) -> None:
    add_up_traits(by_address(community), sums, rules[0], wide(0), living)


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
