"""The round is recorded. Every sum is taken in one order, so that none depends on the threads."""

import math

from evosim.compiled.casts import Array
from evosim.compiled.fields import clear_elements
from evosim.compiled.jit import step
from evosim.foodweb.kernel.arithmetic import float64
from evosim.foodweb.kernel.state import Web, Work


@step
def count_species(web: Web, work: Work, temperatures: Array) -> None:
    """Add up this thread's species over the patches."""
    own, totals = slice(work.task[0]["first_species"], work.task[0]["end_species"]), web.totals
    individuals, patches, optima = totals.population[own], totals.patches[own], totals.optimum[own]
    warmth, rows, columns = totals.temperature[own], totals.row[own], totals.column[own]
    squares = totals.optimum_squared[own]
    clear_elements(totals, work.task[0]["first_species"], len(individuals))
    for number in range(len(web.patches)):
        population, optimum = web.population[number][own], web.optimum[number][own]
        temperature, row, column = (
            temperatures[number],
            web.patches[number]["row"],
            web.patches[number]["column"],
        )
        for k in range(len(individuals)):
            individuals[k] += population[k]
            patches[k] += 1.0 if population[k] > 0 else 0.0
            optima[k] += population[k] * optimum[k]
            squares[k] += population[k] * optimum[k] * optimum[k]
        for k in range(len(individuals)):
            warmth[k] += population[k] * temperature
            rows[k] += population[k] * row
            columns[k] += population[k] * column


@step
def record_round(web: Web, now: int, temperatures: Array) -> None:
    rules, row, totals, species = web.rules[0], web.rounds[now], web.totals, web.species
    intact = area = warmth = plants = births = immigrants = deaths = caught = float64(0)
    for number in range(len(web.patches)):
        patch = web.patches[number]
        if patch["intact"]:
            intact, area = intact + 1, area + patch["area"]
            warmth, plants = warmth + temperatures[number], plants + patch["plants"] * patch["area"]
            births, immigrants = births + patch["births"], immigrants + patch["immigrants"]
            deaths, caught = deaths + patch["deaths"], caught + patch["caught"]
        patch["immigrants"] = 0.0
    row["temperature"], row["plants"], row["predation_share"] = (
        warmth / intact,
        plants / area,
        caught / deaths,
    )
    row["births"], row["immigrants"] = births, immigrants

    living = established = 0
    herbivores = carnivores = herbivore_mass = carnivore_mass = colonies = squares = entropy = float64(0)
    optima = optima_squared = felt = 0.0
    for k in range(len(totals.population)):
        population = totals.population[k]
        if population > 0:
            living, established = living + 1, established + (population >= rules["established"])
            hunters = population * species.carnivore[k]
            herbivores, carnivores = herbivores + (population - hunters), carnivores + hunters
            herbivore_mass += (population - hunters) * species.mass[k]
            carnivore_mass += hunters * species.mass[k]
            colonies, felt = colonies + totals.patches[k], felt + totals.temperature[k]
            optima, optima_squared = optima + totals.optimum[k], optima_squared + totals.optimum_squared[k]
            squares, entropy = squares + population * population, entropy + population * math.log(population)
            web.population_sum[k] += population * (now > rules["burn_in"])
    total = herbivores + carnivores
    row["species"], row["established"], row["population"] = living, established, total
    row["herbivore_population"], row["carnivore_population"] = herbivores, carnivores
    row["herbivore_biomass"], row["carnivore_biomass"] = herbivore_mass / area, carnivore_mass / area
    row["shannon_diversity"], row["simpson_diversity"] = (
        total * math.exp(-entropy / total),
        total * total / squares,
    )
    row["mean_optimum"], row["felt_temperature"] = optima / total, felt / total
    row["optimum_sd"] = math.sqrt(abs(optima_squared - optima * row["mean_optimum"]) / total)
    row["thermal_lag"], row["alpha_diversity"] = (felt - optima) / total, colonies / intact
    row["beta_diversity"] = living / row["alpha_diversity"]
