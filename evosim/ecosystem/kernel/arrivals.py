"""Step 1: new species join."""

from evosim.ecosystem.kernel.draws import Bits, below, draw, unit
from evosim.ecosystem.kernel.genes import ALL_TRAITS, BODY_SIZES, first_trait, has, make_genes
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import Community, Record, Rules
from evosim.ecosystem.kernel.widths import index, wide, word

DRAWS_PER_NEWCOMER = 32


@step
def add_newcomers(community: Community, rules: Rules, clock: Record, key: Bits, count: int) -> None:
    first = clock["living"]
    for k in range(count):
        community.genes[index(first + k)] = random_genes(rules, key, k * DRAWS_PER_NEWCOMER)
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
def random_genes(rules: Rules, key: Bits, counter: int) -> int:
    diet = wide(unit(draw(key, counter)) < rules.carnivore_share)
    size_draw = unit(draw(key, counter + 1))
    size = 1
    for bound in range(BODY_SIZES - 1):
        size += size_draw >= rules.size_bounds[bound]
    # Floyd's sampling: distinct traits, each set as likely as any other, with one draw apiece.
    traits = word(0)
    for dealt in range(rules.traits_dealt):
        last = rules.pool_sizes[diet] - rules.traits_dealt + dealt
        drawn = rules.pools[diet, index(below(draw(key, counter + 2 + dealt), last + 1))]
        spare = rules.pools[diet, index(last)]
        traits = word(traits | (spare if has(traits, drawn) else drawn))
    return make_genes(diet, size, traits)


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
            cold += rules.cold_points[first_trait(traits)]
            heat += rules.heat_points[first_trait(traits)]
            traits = word(traits & (traits - 1))
        community.cold_points[member] = cold
        community.heat_points[member] = heat
