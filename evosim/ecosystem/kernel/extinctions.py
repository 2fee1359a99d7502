"""Step 8: dead species leave, and their lives are tallied."""

from evosim.ecosystem.kernel.genes import BODY_SIZES, body_size, diet, traits_of
from evosim.ecosystem.kernel.hardware import lowest_bit
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import STILL_ALIVE, Array, Community, Record, Tallies
from evosim.ecosystem.kernel.widths import index, wide


@step
def grow_older(community: Community, living: int) -> None:
    for member in range(living):
        population = community.population[member]
        community.population_sum[member] += population
        community.peak_population[member] = max(community.peak_population[member], population)


@step
def list_the_dead(community: Community, living: int, listed: Array) -> int:
    count = 0
    for member in range(living):
        listed[index(count)] = member
        count += community.population[member] == 0
    return count


@step
def remove(community: Community, clock: Record, listed: Array, count: int) -> None:
    """From the back, the last species takes each place that is vacated."""
    for k in range(count):
        place, last = listed[index(count - 1 - k)], index(clock["living"] - 1 - k)
        community.id[place] = community.id[last]
        community.genes[place] = community.genes[last]
        community.own[place] = community.own[last]
        community.arrived[place] = community.arrived[last]
        community.population[place] = community.population[last]
        community.kept[place] = community.kept[last]
        community.cause[place] = community.cause[last]
        community.food_eaten[place] = community.food_eaten[last]
        community.population_sum[place] = community.population_sum[last]
        community.peak_population[place] = community.peak_population[last]
        if len(community.build):
            community.build[place] = community.build[last]
            community.cold_points[place] = community.cold_points[last]
            community.heat_points[place] = community.heat_points[last]
        if len(community.upkeep):
            community.upkeep[place] = community.upkeep[last]
        if len(community.lineage):
            community.lineage[place] = community.lineage[last]
    clock["living"] -= count


@step
def tally_lives(community: Community, tallies: Tallies, clock: Record, listed: Array, count: int) -> None:
    """Add the listed species to the whole-run tables. Any that still live are censored."""
    for k in range(count):
        member = listed[k]
        genes, alive = community.genes[member], community.population[member] > 0
        age = clock["round"] + wide(alive) - max(wide(community.arrived[member]), 1)
        by_age = tallies.survival[age_row(tallies, clock, age), index(alive), index(diet(genes))]
        lifetimes = tallies.lifetimes[index(diet(genes))]
        groups = wide(traits_of(genes, community.own[member])) << BODY_SIZES | 1 << wide(body_size(genes) - 1)
        eaten, heads = community.food_eaten[member], community.population_sum[member]
        while groups:
            group = index(lowest_bit(groups))
            by_age[group] += 1
            lifetimes[group]["food_eaten"] += eaten
            lifetimes[group]["population_sum"] += heads
            groups &= groups - 1
        if len(tallies.species):
            biography = tallies.species[community.id[member]]
            biography["genes"], biography["own"] = genes, community.own[member]
            biography["arrived"] = community.arrived[member]
            biography["rounds_survived"] = age
            biography["food_eaten"] = community.food_eaten[member]
            biography["peak_population"] = community.peak_population[member]
            biography["cause"] = STILL_ALIVE if alive else community.cause[member]


@rule
def age_row(tallies: Tallies, clock: Record, age: int) -> int:
    """Only the ages that occur get a row: a dense table of ten million rounds would take gigabytes."""
    if tallies.age_rows[index(age)] == 0:
        clock["ages"] += 1
        tallies.age_rows[index(age)] = clock["ages"]
    return tallies.age_rows[index(age)]
