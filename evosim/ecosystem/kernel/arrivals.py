"""Step 1: new species join."""

from evosim.ecosystem.kernel.draws import Bits, below, draw, unit
from evosim.ecosystem.kernel.genes import ALL_TRAITS, CARNIVORE, TRAIT_COUNT, bit, has, make_genes
from evosim.ecosystem.kernel.hardware import lowest_bit
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import BY_PREDATION, Array, Community, Record, Rules
from evosim.ecosystem.kernel.widths import index, wide, word

DRAWS_PER_NEWCOMER = 32


@step
def add_newcomers(community: Community, rules: Rules, clock: Record, key: Bits, count: int) -> None:
    first = clock["living"]
    genes = community.genes[first : first + count]
    choose_bodies(genes, rules, key)
    deal_traits(genes, rules, key)
    settle(community, clock, count, wide(1))


@step
def add_introductions(community: Community, rules: Rules, clock: Record) -> int:
    """Return the population that arrives."""
    population = 0
    while clock["introduced"] < len(rules.introductions):
        introduction = rules.introductions[clock["introduced"]]
        if introduction["round"] != clock["round"]:
            break
        for k in range(introduction["count"]):
            community.genes[clock["living"] + k] = introduction["genes"]
        settle(community, clock, introduction["count"], introduction["population"])
        population += introduction["count"] * introduction["population"]
        clock["introduced"] += 1
    return population


@step
def arriving(rules: Rules, clock: Record) -> int:
    """How many species the coming round brings."""
    count = rules.arrivals if clock["round"] else rules.initial
    for k in range(clock["introduced"], len(rules.introductions)):
        if rules.introductions[k]["round"] != clock["round"]:
            break
        count += rules.introductions[k]["count"]
    return count


@rule
def choose_bodies(genes: Array, rules: Rules, key: Bits) -> None:
    for k in range(len(genes)):
        counter = k * DRAWS_PER_NEWCOMER
        size_draw = unit(draw(key, counter + 1))
        size = 1
        for bound in rules.size_bounds:
            size += size_draw >= bound
        genes[k] = make_genes(unit(draw(key, counter)) < rules.carnivore_share, size, 0)


@rule
def deal_traits(genes: Array, rules: Rules, key: Bits) -> None:
    """Floyd's sampling: distinct traits, each set as likely as any other, with one draw apiece."""
    herbivore_pool, carnivore_pool = rules.pool_traits
    for dealt in range(rules.traits_dealt):
        undealt = rules.traits_dealt - dealt
        for k in range(len(genes)):
            last = word((rules.pool_sizes[1] if has(genes[k], CARNIVORE) else rules.pool_sizes[0]) - undealt)
            drawn = bit(below(draw(key, k * DRAWS_PER_NEWCOMER + 2 + dealt), last + 1))
            genes[k] |= bit(last) if has(genes[k], drawn) else drawn
    # So far a bit is a place in the pool. Open a gap for each trait that the pool lacks.
    for trait in range(TRAIT_COUNT):
        if not has(herbivore_pool & carnivore_pool, bit(trait)):
            later = word(ALL_TRAITS & -wide(bit(trait)))
            for k in range(len(genes)):
                pool = carnivore_pool if has(genes[k], CARNIVORE) else herbivore_pool
                genes[k] += word(0) if has(pool, bit(trait)) else word(genes[k] & later)


@step
def settle(community: Community, clock: Record, count: int, population: int) -> None:
    """Bring to life the `count` species whose genes stand after the living."""
    first, first_id, now = clock["living"], clock["next_id"], clock["round"]
    for k in range(count):
        member = index(first + k)
        community.id[member] = first_id + k
        community.arrived[member] = now
        community.population[member] = population
        community.peak_population[member] = population
        community.fat[member] = 0
        community.cause[member] = BY_PREDATION
        community.food_eaten[member] = 0
        community.population_sum[member] = 0
    if len(community.lineage):
        for k in range(count):
            community.lineage[index(first + k)] = first_id + k
    clock["living"] += count
    clock["next_id"] += count


@step
def add_up_protection(community: Community, rules: Rules, first: int, living: int) -> None:
    for k in range(living - first):
        member = index(first + k)
        cold = heat = 0.0
        traits = word(community.genes[member] & rules.effective & ALL_TRAITS)
        while traits:
            cold += rules.cold_points[lowest_bit(traits)]
            heat += rules.heat_points[lowest_bit(traits)]
            traits = word(traits & (traits - 1))
        community.cold_points[member] = cold
        community.heat_points[member] = heat
