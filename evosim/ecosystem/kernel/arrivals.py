"""Step 1: new species join."""

from evosim.ecosystem.kernel.dealing import DRAWS_PER_NEWCOMER, deal_by_weight, deal_evenly
from evosim.ecosystem.kernel.draws import Bits, draw, unit
from evosim.ecosystem.kernel.genes import BUILT_IN, make_genes, own_part
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import BY_PREDATION, NO_NAME, Array, Community, Record, Ring
from evosim.ecosystem.kernel.widths import index, wide


@step
def add_newcomers(community: Community, ring: Ring, rules: Record, clock: Record, key: Bits) -> None:
    """No one is seated yet, so the ring serves as working space."""
    first, count = clock["living"], rules["arrivals"] if clock["round"] else rules["initial"]
    genes, own = community.genes[first : first + count], community.own[first : first + count]
    hands = ring.member
    choose_bodies(genes, rules, key)
    for k in range(count):
        hands[k] = 0
    if rules["even_weights"]:
        deal_evenly(hands, genes, rules, key)
    else:
        deal_by_weight(ring, genes, rules, key)
    for k in range(count):
        genes[k] |= hands[k] & BUILT_IN
        own[k] = own_part(hands[k])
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
            community.own[clock["living"] + k] = introduction["own"]
        introduction["first_id"] = clock["next_id"]
        settle(community, clock, introduction["count"], introduction["population"])
        population += introduction["count"] * introduction["population"]
        clock["introduced"] += 1
    return population


@step
def introduced_as(introductions: Array, species_id: int) -> int:
    """The number of its name, or NO_NAME. A binary search, since a species file may list thousands."""
    low, high = 0, len(introductions)
    while low < high:
        middle = (low + high) >> 1
        entry = introductions[index(middle)]
        if species_id < entry["first_id"]:
            high = middle
        elif species_id >= entry["first_id"] + entry["count"]:
            low = middle + 1
        else:
            return entry["name"]
    return NO_NAME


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
