"""The round's ledger is begun, and at its end the round is recorded."""

import math

from evosim.compiled.casts import Array, Record, index, int64, uint32
from evosim.compiled.fields import add_record, clear_record
from evosim.compiled.jit import rule, step
from evosim.ecosystem.kernel.extinctions import grow_older, tally_lives
from evosim.ecosystem.kernel.genes import (
    BODY_SIZES,
    BUILT_IN_COUNT,
    body_size,
    diet,
    has,
    make_genes,
    traits_of,
)
from evosim.ecosystem.kernel.state import NO_NAME, Community, State, Tallies

# A block's species and population are summed in the two halves of one word: 512 · 127 < 2^16.
_BLOCK = 512
_ONE_SPECIES = 1 << 16
#: Only a species' total over many patches can be larger. For a byte, the compiler drops what handles that.
LARGEST_SUMMED = 127


@rule
def begin_round(state: State, climate: float) -> None:
    clock, ledger = state.clock[0], state.ledger[0]
    clear_record(ledger)
    ledger["round"], ledger["climate"] = clock["round"], climate
    clock["residents"], clock["first_id"] = clock["living"], clock["next_id"]
    clock["first_introduction"], state.tallies.listed[0]["catches"] = clock["introduced"], 0


@rule
def record_round(state: State) -> None:
    """And move the clock on. Past the last round, that round is recorded again, for a run that was cut."""
    rules, tallies, clock, ledger = state.rules[0], state.tallies, state.clock[0], state.ledger[0]
    again = clock["round"] > rules["rounds"]
    clock["round"] -= again
    now, living, every = clock["round"], clock["living"], rules["record.every"]
    # No table has this many rows, so a round that isn't kept is written to none.
    row = (now + every - 1) // every if now % every == 0 or now == rules["rounds"] else rules["rounds"] + 1
    if now == 0:
        # Founders are no arrivals.
        ledger["arrived_population"] = ledger["arrived"] = 0
    elif not again:
        ledger["arrivals"] = clock["next_id"] - clock["first_id"]
        grow_older(state.community, living)
    tallies.richness[now] = living
    take_census(state.community, living, ledger, tallies, row)
    if row < len(tallies.rounds):
        tallies.rounds[row] = ledger
    if row < tallies.traits.shape[1]:
        count_traits(state.community, living, tallies, row)
    if row < tallies.introduced.shape[1]:
        count_introduced(state.community, living, tallies, state.introductions, row)
    if now > rules["record.burn_in"] and not again:
        add_to_summary(ledger, tallies, rules, clock["next_id"] > 0)
    if now == rules["rounds"]:
        for member in range(living):
            state.ring.member[member] = member
        tally_lives(state.community, tallies, clock, state.ring.member, living)
    while clock["removals"] < len(state.removals) and state.removals[clock["removals"]]["round"] == now:
        clock["removals"] += 1
    clock["round"], clock["summed"] = now + 1, living


@step
def take_census(community: Community, living: int, ledger: Record, tallies: Tallies, row: int) -> None:
    """Count by diet, size and population, which is all that the ledger and the `sizes` table need."""
    census = tallies.census
    ledger["population"] = ledger["carnivore_population"] = ledger["body_mass"] = 0
    squares, entropy_sum = 0.0, 0.0
    for member in range(living):
        genes, population = community.genes[member], int64(community.population[member])
        if population <= LARGEST_SUMMED:
            census[index(genes >> BUILT_IN_COUNT), index(population)] += 1
        else:
            add_to_census(ledger, tallies, row, diet(genes), int64(body_size(genes)), population, int64(1))
            squares += float(population) * population
            entropy_sum += population * math.log(population)
    for population in range(1, census.shape[1]):
        species = 0
        for its_diet in range(2):
            for size in range(1, BODY_SIZES + 1):
                kind = index(make_genes(its_diet, size, 0) >> BUILT_IN_COUNT)
                count, census[kind, population] = census[kind, population], 0
                species += count
                add_to_census(ledger, tallies, row, its_diet, size, population, count)
        squares += species * population * population
        entropy_sum += species * population * math.log(population)
    total = float(ledger["population"])
    ledger["species"] = living
    ledger["herbivore_population"] = ledger["population"] - ledger["carnivore_population"]
    ledger["mean_body_size"] = ledger["body_mass"] / total if living else math.nan
    ledger["shannon_diversity"] = total * math.exp(-entropy_sum / total) if living else math.nan
    ledger["simpson_diversity"] = total * total / squares if living else math.nan


@rule
def add_to_census(
    ledger: Record, tallies: Tallies, row: int, its_diet: int, size: int, population: int, species: int
) -> None:
    ledger["population"] += species * population
    ledger["carnivore_population"] += its_diet * species * population
    ledger["body_mass"] += size * species * population
    if row < tallies.sizes.shape[1]:
        tallies.sizes[0, row, its_diet, size - 1] += species
        tallies.sizes[1, row, its_diet, size - 1] += species * population


@step
def energy_in(community: Community, first: int, end: int) -> int:
    """The bodies and the stored food of these members."""
    energy = 0
    for k in range(end - first):
        member = index(first + k)
        bodies = uint32(uint32(community.population[member]) * uint32(body_size(community.genes[member])))
        energy += int64(uint32(bodies + uint32(community.stored_food[member])))
    return energy


@step
def count_traits(community: Community, living: int, tallies: Tallies, row: int) -> None:
    for first in range(0, living, _BLOCK):
        count = min(_BLOCK, living - first)
        for trait in range(tallies.traits.shape[2]):
            if trait < BUILT_IN_COUNT:
                both = count_holders(community.genes, community.population, first, count, trait)
            else:
                both = count_holders(
                    community.own_traits, community.population, first, count, trait - BUILT_IN_COUNT
                )
            tallies.traits[0, row, trait] += both // _ONE_SPECIES
            tallies.traits[1, row, trait] += both % _ONE_SPECIES
    for member in range(living):
        if community.population[member] > LARGEST_SUMMED:
            traits = traits_of(community.genes[member], community.own_traits[member])
            for trait in range(tallies.traits.shape[2]):
                rest = community.population[member] - LARGEST_SUMMED
                tallies.traits[1, row, trait] += rest * has(traits, uint32(1 << trait))


@rule
def count_holders(sets: Array, population: Array, first: int, count: int, trait: int) -> int:
    both = uint32(0)
    for k in range(count):
        member = index(first + k)
        weight = uint32(uint32(min(int64(population[member]), LARGEST_SUMMED)) + _ONE_SPECIES)
        both = uint32(both + (weight if has(sets[member], uint32(1 << trait)) else uint32(0)))
    return int64(both)


@step
def count_introduced(
    community: Community, living: int, tallies: Tallies, introductions: Array, row: int
) -> None:
    for member in range(living):
        name = introduced_as(introductions, community.id[member])
        if name != NO_NAME:
            tallies.introduced[0, row, name] += 1
            tallies.introduced[1, row, name] += community.population[member]


@step
def add_to_summary(ledger: Record, tallies: Tallies, rules: Record, founded: bool) -> None:
    """`founded` says that some species has come by now."""
    totals = tallies.totals[0]
    totals["rounds"] += 1
    add_record(tallies.sums[0], ledger)
    totals["min_species"] = min(totals["min_species"], ledger["species"])
    totals["min_population"] = min(totals["min_population"], ledger["population"])
    totals["max_population"] = max(totals["max_population"], ledger["population"])
    if founded and ledger["species"] < rules["record.collapse_below"] and totals["collapse_round"] == 0:
        totals["collapse_round"] = ledger["round"]
    totals["population_mean"], totals["population_spread"] = welford(
        totals["population_mean"], totals["population_spread"], float(ledger["population"]), totals["rounds"]
    )
    totals["climate_mean"], totals["climate_spread"] = welford(
        totals["climate_mean"], totals["climate_spread"], ledger["climate"], totals["rounds"]
    )


@rule
def welford(mean: float, spread: float, value: float, count: int) -> tuple[float, float]:
    """A running mean and sum of squared deviations that don't lose digits."""
    new_mean = mean + (value - mean) / count
    return new_mean, spread + (value - mean) * (value - new_mean)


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
