"""Step 8: the round is recorded."""

import math

from evosim.ecosystem.kernel.arrivals import introduced_as
from evosim.ecosystem.kernel.genes import (
    BODY_SIZES,
    BUILT_IN_COUNT,
    body_size,
    diet,
    has,
    make_genes,
    traits_of,
)
from evosim.ecosystem.kernel.jit import rule, step
from evosim.ecosystem.kernel.state import NO_NAME, Array, Community, Record, Tallies
from evosim.ecosystem.kernel.widths import index, wide, word

# A block's species and population are summed in the two halves of one word: 512 · 127 < 2^16.
_BLOCK = 512
_ONE_SPECIES = 1 << 16
#: Only a species' total over many patches can be larger. For a byte, the compiler drops what handles that.
LARGEST_SUMMED = 127


@step
def take_census(community: Community, living: int, tallies: Tallies, row: int) -> None:
    """Count by diet, size and population, which is all that the ledger and the `sizes` table need."""
    census, ledger = tallies.census, tallies.ledger[0]
    ledger["population"] = ledger["carnivore_population"] = ledger["body_mass"] = 0
    squares, entropy_sum = 0.0, 0.0
    for member in range(living):
        genes, population = community.genes[member], wide(community.population[member])
        if population <= LARGEST_SUMMED:
            census[index(genes >> BUILT_IN_COUNT), index(population)] += 1
        else:
            add_to_census(tallies, row, diet(genes), wide(body_size(genes)), population, wide(1))
            squares += float(population) * population
            entropy_sum += population * math.log(population)
    for population in range(1, census.shape[1]):
        species = 0
        for its_diet in range(2):
            for size in range(1, BODY_SIZES + 1):
                kind = index(make_genes(its_diet, size, 0) >> BUILT_IN_COUNT)
                count, census[kind, population] = census[kind, population], 0
                species += count
                add_to_census(tallies, row, its_diet, size, population, count)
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
    tallies: Tallies, row: int, its_diet: int, size: int, population: int, species: int
) -> None:
    ledger = tallies.ledger[0]
    ledger["population"] += species * population
    ledger["carnivore_population"] += its_diet * species * population
    ledger["body_mass"] += size * species * population
    if row < tallies.sizes.shape[1]:
        tallies.sizes[0, row, its_diet, size - 1] += species
        tallies.sizes[1, row, its_diet, size - 1] += species * population


@step
def energy_in(community: Community, first: int, end: int) -> int:
    """The bodies and the kept food of these members."""
    energy = 0
    for k in range(end - first):
        member = index(first + k)
        bodies = word(word(community.population[member]) * word(body_size(community.genes[member])))
        energy += wide(word(bodies + word(community.kept[member])))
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
                    community.own, community.population, first, count, trait - BUILT_IN_COUNT
                )
            tallies.traits[0, row, trait] += both // _ONE_SPECIES
            tallies.traits[1, row, trait] += both % _ONE_SPECIES
    for member in range(living):
        if community.population[member] > LARGEST_SUMMED:
            traits = traits_of(community.genes[member], community.own[member])
            for trait in range(tallies.traits.shape[2]):
                rest = community.population[member] - LARGEST_SUMMED
                tallies.traits[1, row, trait] += rest * has(traits, word(1 << trait))


@rule
def count_holders(sets: Array, population: Array, first: int, count: int, trait: int) -> int:
    both = word(0)
    for k in range(count):
        member = index(first + k)
        weight = word(word(min(wide(population[member]), LARGEST_SUMMED)) + _ONE_SPECIES)
        both = word(both + (weight if has(sets[member], word(1 << trait)) else word(0)))
    return wide(both)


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
def add_to_summary(tallies: Tallies, rules: Record, founded: bool) -> None:
    """`founded` says that some species has come by now."""
    ledger, totals = tallies.ledger[0], tallies.totals[0]
    totals["rounds"] += 1
    totals["species"] += ledger["species"]
    totals["population"] += ledger["population"]
    totals["carnivore_population"] += ledger["carnivore_population"]
    totals["body_mass"] += ledger["body_mass"]
    totals["extinctions"] += ledger["extinctions"] - ledger["removals"]
    totals["deaths_predation"] += ledger["deaths_predation"]
    totals["deaths_horns"] += ledger["deaths_horns"]
    totals["deaths_climate"] += ledger["deaths_climate"]
    totals["deaths_starvation"] += ledger["deaths_starvation"]
    totals["deaths_removed"] += ledger["deaths_removed"]
    totals["deaths_dispersal"] += ledger["deaths_dispersal"]
    totals["min_species"] = min(totals["min_species"], ledger["species"])
    totals["min_population"] = min(totals["min_population"], ledger["population"])
    totals["max_population"] = max(totals["max_population"], ledger["population"])
    if founded and ledger["species"] < rules["collapse_below"] and totals["collapse_round"] == 0:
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
