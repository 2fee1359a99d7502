"""Step 1: new species join."""

from evosim.ecosystem.kernel.draws import Bits, below, draw, unit
from evosim.ecosystem.kernel.genes import ALL_TRAITS, CARNIVORE, TRAIT_COUNT, bit, has, make_genes
from evosim.ecosystem.kernel.hardware import lowest_bit
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import BY_PREDATION, Array, Community, Record
from evosim.ecosystem.kernel.widths import index, wide, word

DRAWS_PER_NEWCOMER = 32


@step
def add_newcomers(community: Community, rules: Record, clock: Record, key: Bits, count: int) -> None:
    first = clock["living"]
    genes = community.genes[first : first + count]
    choose_bodies(genes, rules, key)
    deal_traits(genes, rules, key)
    settle(community, clock, count, wide(1))


@step
def add_introductions(community: Community, introductions: Array, clock: Record) -> int:
    """Return the population that arrives."""
    population = 0
    while clock["introduced"] < len(introductions):
        introduction = introductions[clock["introduced"]]
        if introduction["round"] != clock["round"]:
            break
        for k in range(introduction["count"]):
            community.genes[clock["living"] + k] = introduction["genes"]
        introduction["first_id"] = clock["next_id"]
        settle(community, clock, introduction["count"], introduction["population"])
        population += introduction["count"] * introduction["population"]
        clock["introduced"] += 1
    return population


@rule
def came_with(introduction: Record, species_id: int) -> bool:
    return (introduction["first_id"] <= species_id) & (
        species_id < introduction["first_id"] + introduction["count"]
    )


@step
def arriving(rules: Record, introductions: Array, clock: Record) -> int:
    """How many species the coming round brings."""
    count = rules["arrivals"] if clock["round"] else rules["initial"]
    for k in range(clock["introduced"], len(introductions)):
        if introductions[k]["round"] != clock["round"]:
            break
        count += introductions[k]["count"]
    return count


@rule
def choose_bodies(genes: Array, rules: Record, key: Bits) -> None:
    # Read once: for all the compiler knows, writing genes could change the rules.
    bounds, carnivore_share = rules["size_bounds"], rules["carnivore_share"]
    size_bounds = (bounds[0], bounds[1], bounds[2], bounds[3], bounds[4])
    for k in range(len(genes)):
        counter = k * DRAWS_PER_NEWCOMER
        size_draw = unit(draw(key, counter + 1))
        size = 1
        for bound in size_bounds:
            size += size_draw >= bound
        genes[k] = make_genes(unit(draw(key, counter)) < carnivore_share, size, 0)


@rule
def deal_traits(genes: Array, rules: Record, key: Bits) -> None:
    """Floyd's sampling: distinct traits, each set as likely as any other, with one draw apiece."""
    herbivore_pool, carnivore_pool = rules["pool_traits"][0], rules["pool_traits"][1]
    herbivore_choices, carnivore_choices = rules["pool_sizes"][0], rules["pool_sizes"][1]
    for dealt in range(rules["traits_dealt"]):
        undealt = rules["traits_dealt"] - dealt
        for k in range(len(genes)):
            last = word((carnivore_choices if has(genes[k], CARNIVORE) else herbivore_choices) - undealt)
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
        community.kept[member] = 0
        community.cause[member] = BY_PREDATION
        community.food_eaten[member] = 0
        community.population_sum[member] = 0
    if len(community.lineage):
        for k in range(count):
            community.lineage[index(first + k)] = first_id + k
    clock["living"] += count
    clock["next_id"] += count


@step
def add_up_protection(community: Community, rules: Record, first: int, living: int) -> None:
    for k in range(living - first):
        member = index(first + k)
        cold = heat = 0.0
        traits = word(community.genes[member] & ALL_TRAITS)
        while traits:
            cold += rules["points"][0, lowest_bit(traits)]
            heat += rules["points"][1, lowest_bit(traits)]
            traits = word(traits & (traits - 1))
        community.cold_points[member] = cold
        community.heat_points[member] = heat
