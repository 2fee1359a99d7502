"""The default food web in plain NumPy, as the yardstick for the kernel.

It steps only the living populations, by the same half step and the same birth–death solution, with the draws
of `Generator`. No rate times a step passes 0.5, and it makes none of the kernel's checks of a step's error.
"""

import numpy as np
import pandas as pd

AREA, CAPACITY, GRAZING_SATURATION, PREDATION_SATURATION, STEPS = 100, 200_000, 50_000, 2000, 4


def play(species: pd.DataFrame, temperatures: np.ndarray, seed: int) -> pd.DataFrame:
    """A year for each temperature. `species` has each one's diet, mass, optimum and defence."""
    generator, hunts = np.random.default_rng(seed), (species["diet"] == "carnivore").to_numpy()
    mass, optimum, defence = (species[name].to_numpy() for name in ("mass", "optimum", "defence"))
    sizes, size = np.unique(np.round(4 * np.log10(mass)) / 4, return_inverse=True)
    liking = np.exp(-((sizes - sizes[:, None] - np.log10(0.5)) ** 2) / (2 * 0.5**2))
    best_birth, base_death, need = 2 * mass**-0.25 * (1 - 0.3 * defence), 0.5 * mass**-0.25, mass**0.75
    openness, founders = 0.1**defence * ~hunts, 10 * AREA / need * np.where(hunts, 0.01, 1)
    crowding, as_prey = base_death * 0.01 * need / AREA, openness * mass / AREA
    hunting, grazing = 50 * need * hunts / AREA, 20 * need * ~hunts / AREA
    traits = np.array([base_death, crowding, openness, as_prey, hunting, grazing])
    population, immigration = np.ceil(founders).astype(np.int64), np.minimum(0.1, 0.001 * founders)
    plants, rows = CAPACITY, []
    for temperature in temperatures:
        population += generator.poisson(immigration)
        living = np.flatnonzero(population)
        suited = np.exp(-((temperature - optimum[living]) ** 2) / 18)
        birth = best_birth[living] * suited * generator.lognormal(-0.02, 0.2, len(living))
        population[living], plants = _year(
            generator,
            population[living],
            plants,
            birth,
            traits[:, living],
            hunts[living],
            size[living],
            liking,
        )
        rows.append(
            (np.count_nonzero(population), population.sum(), population @ (mass * ~hunts) / AREA, plants)
        )
    return pd.DataFrame(rows, columns=["species", "population", "herbivore_biomass", "plants"])


def _year(generator, population, plants, best_birth, traits, hunts, size, liking):
    base_death, crowding, openness, as_prey, hunting, grazing = traits

    def rates(population, plants):
        prey = liking @ np.bincount(size, population * as_prey, len(liking))
        effort = np.bincount(size, population * hunting, len(liking)) / (PREDATION_SATURATION + prey)
        fed = np.where(
            hunts, (prey / (PREDATION_SATURATION + prey))[size], plants / (GRAZING_SATURATION + plants)
        )
        return best_birth * fed, base_death + crowding * population + openness * (effort @ liking)[size]

    def regrown(population, plants, midway, span):
        loss = 1 + population @ grazing / (GRAZING_SATURATION + midway)
        return CAPACITY / loss + (plants - CAPACITY / loss) * np.exp(-loss * span)

    left = 1.0
    while left > 0:
        birth, death = rates(population, plants)
        fastest = np.maximum(birth, death).max(where=population > 0, initial=0)
        span = left / np.ceil(left * max(STEPS, 2 * fastest) - 1e-9)
        midway = population * np.exp((birth - death) * span / 2)
        midway_plants = regrown(midway, plants, plants, span / 2)
        birth, death = rates(midway, midway_plants)
        lived = np.expm1((birth - death) * span) / (birth - death)
        stops = 1 / (1 + birth * lived)
        population = generator.binomial(population, 1 - death * lived * stops)
        lasting = population > 0
        population[lasting] += generator.negative_binomial(population[lasting], stops[lasting])
        plants, left = regrown(midway, plants, midway_plants, span), left - span
    return population, plants
