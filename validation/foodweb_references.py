"""The food web's process, written from its equations alone: solved as differential equations, and exactly.

Nothing here comes from the model's code, not even a default. Arrays have the species along their last axis.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

DEFAULTS = {
    "area": 100,
    "rounds_per_year": 1,
    "temperature": 15,
    "plants.capacity": 200_000,
    "plants.regrowth": 1,
    "plants.per_degree": 0,
    "species.breadth": 3,
    "species.birth": 2,
    "species.death": 0.5,
    "species.crowding": 0.01,
    "grazing.intake": 20,
    "grazing.half_saturation": 50_000,
    "predation.intake": 50,
    "predation.half_saturation": 2000,
    "predation.prey_ratio": 0.5,
    "predation.width": 0.5,
    "predation.defence_pass": 0.1,
    "predation.defence_cost": 0.3,
    "predation.intraguild": 0,
    "evolution.variance": 0,
}


class Process:
    """`species` has each one's diet, mass, optimum, defence and first_population."""

    def __init__(self, species: pd.DataFrame, config: Mapping[str, Any]) -> None:
        self.given = given = DEFAULTS | dict(config)
        self.mass, self.optimum, self.founders, defence = (
            species[name].to_numpy(float) for name in ("mass", "optimum", "first_population", "defence")
        )
        self.hunts = (species["diet"] == "carnivore").to_numpy()
        size = np.round(4 * np.log10(self.mass)) / 4
        misfit = size - size[:, None] - np.log10(given["predation.prey_ratio"])
        openness = given["predation.defence_pass"] ** defence
        openness *= np.where(self.hunts, given["predation.intraguild"], 1)
        #: [hunter, prey]: φ v.
        self.reach = (
            np.exp(-(misfit**2) / (2 * given["predation.width"] ** 2)) * openness * self.hunts[:, None]
        )
        self.birth = (
            given["species.birth"] * self.mass**-0.25 * (1 - given["predation.defence_cost"] * defence)
        )
        self.death = given["species.death"] * self.mass**-0.25
        self.intake = (
            np.where(self.hunts, given["predation.intake"], given["grazing.intake"]) * self.mass**0.75
        )
        self.niche = given["species.breadth"] ** 2 + given["evolution.variance"]

    def capacity(self, temperature: float) -> float:
        warming = temperature - self.given["temperature"]
        return self.given["plants.capacity"] * np.exp(self.given["plants.per_degree"] * warming)

    def best_birth(self, optimum: np.ndarray, temperature: float) -> np.ndarray:
        """When fully fed."""
        suited = np.exp(-((temperature - optimum) ** 2) / (2 * self.niche))
        return self.birth * self.given["species.breadth"] / np.sqrt(self.niche) * suited

    def fed(self, density: np.ndarray, plants: Any) -> np.ndarray:
        prey, plants = (density * self.mass) @ self.reach.T, np.expand_dims(plants, -1)
        grazing = plants / (self.given["grazing.half_saturation"] + plants)
        return np.where(self.hunts, prey / (self.given["predation.half_saturation"] + prey), grazing)

    def losses(self, density: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The whole death rate, and the part of it that is being caught."""
        prey = (density * self.mass) @ self.reach.T
        caught = (self.intake * density / (self.given["predation.half_saturation"] + prey)) @ self.reach
        return self.death * (1 + self.given["species.crowding"] * density * self.mass**0.75) + caught, caught

    def plant_growth(self, density: np.ndarray, plants: Any, temperature: float) -> Any:
        eaten = (
            density @ (self.intake * ~self.hunts) * plants / (self.given["grazing.half_saturation"] + plants)
        )
        return self.given["plants.regrowth"] * (self.capacity(temperature) - plants) - eaten


def solved(process: Process, temperatures: Sequence[float]) -> tuple[pd.DataFrame, np.ndarray]:
    """From round 1 on: some columns of the `rounds` table, and [round, species] the populations."""
    area, count = process.given["area"], len(process.mass)

    def slopes(_: float, state: np.ndarray, temperature: float) -> np.ndarray:
        density, optimum, plants = np.exp(state[:count]), state[count:-4], np.exp(state[-4])
        birth = process.best_birth(optimum, temperature) * process.fed(density, plants)
        death, caught = process.losses(density)
        shift = process.given["evolution.variance"] * birth * (temperature - optimum) / process.niche
        growth = process.plant_growth(density, plants, temperature) / plants
        return np.hstack([birth - death, shift, growth, birth @ density, death @ density, caught @ density])

    state = np.hstack(
        [np.log(process.founders / area), process.optimum, np.log(process.capacity(temperatures[0]))]
    )
    year, rows, populations = (0, 1 / process.given["rounds_per_year"]), [], []
    for temperature in temperatures[1:]:
        path = solve_ivp(slopes, year, [*state, 0, 0, 0], "LSODA", args=(temperature,), rtol=1e-8, atol=1e-8)
        state, (births, deaths, caught) = path.y[:-3, -1], path.y[-3:, -1]
        density = np.exp(state[:count])
        populations.append(density * area)
        rows.append(
            {
                "population": density.sum() * area,
                "herbivore_biomass": density @ (process.mass * ~process.hunts),
                "carnivore_biomass": density @ (process.mass * process.hunts),
                "plants": np.exp(state[-1]),
                "births": births * area,
                "predation_share": caught / deaths,
                "thermal_lag": np.average(temperature - state[count:-1], weights=density),
            }
        )
    return pd.DataFrame(rows), np.array(populations)


def event_by_event(process: Process, years: int, runs: int) -> np.ndarray:
    """[year, run, species]: the populations, by Gillespie's method at a steady temperature.

    The plants move between events, so births are proposed as if all were fully fed, and then thinned.
    """
    generator, area, temperature = (
        np.random.default_rng(0),
        process.given["area"],
        process.given["temperature"],
    )
    population, plants = np.tile(process.founders, (runs, 1)), np.full(runs, process.capacity(temperature))
    best, count, found = process.best_birth(process.optimum, temperature), len(process.mass), []
    for _ in range(years):
        left, playing = np.ones(runs), np.arange(runs)
        while len(playing):
            own, food = population[playing], plants[playing]
            density = own / area
            bounds = np.hstack([own * best, own * process.losses(density)[0]]).cumsum(axis=1)
            with np.errstate(divide="ignore"):
                wait = generator.exponential(size=len(own)) / bounds[:, -1]
            # Waits have no memory, so one can be cut short where the plants need a shorter step.
            span = np.minimum(wait, np.minimum(left[playing], 0.02))
            midway = food + span / 2 * process.plant_growth(density, food, temperature)
            food = plants[playing] = food + span * process.plant_growth(density, midway, temperature)
            event = (bounds > bounds[:, -1:] * generator.random((len(own), 1))).argmax(axis=1)
            born = generator.random(len(own)) < process.fed(density, food)[np.arange(len(own)), event % count]
            population[playing, event % count] += np.where(event < count, born, -1) * (span == wait)
            left[playing] -= span
            playing = playing[left[playing] > 0]
        found.append(population.copy())
    return np.array(found)
