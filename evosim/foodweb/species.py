"""A run's species: the random pool and the user's own, and their rates under the settings in force."""

from typing import Any

import numpy as np

from evosim.compiled.casts import Array
from evosim.compiled.draws import Bits, uniforms
from evosim.foodweb.kernel.state import Species
from evosim.foodweb.settings import CARNIVORE_RARITY, FoodWebSettings

_DRAWS_PER_SPECIES, _CLASSES_PER_DECADE = 8, 4


class Pool:
    """What is fixed for each species, by id. A larger pool begins with the smaller one."""

    def __init__(self, settings: FoodWebSettings, key: Bits) -> None:
        self.size, self.designs = settings.species.pool, settings.designs
        counters = _DRAWS_PER_SPECIES * np.arange(self.size) + np.arange(4)[:, None]
        diet, mass, optimum, defence = uniforms(key, counters)
        (lightest, heaviest), (coldest, hottest) = settings.species.mass.ends, settings.optima
        hunts = diet < settings.species.carnivore_share
        self.carnivore = np.append(hunts, np.array([one.diet == "carnivore" for one in self.designs], bool))
        self.mass = self.own("mass", lightest * (heaviest / lightest) ** mass)
        self.optimum = self.own(
            "optimum", coldest + (hottest - coldest) * optimum, settings.starting_temperatures.mean()
        )
        self.defence = self.own("defence", defence * ~hunts)
        #: The round at whose start it comes.
        self.arrival = self.own("round", np.zeros(self.size))
        self.arrival[self.arrival == 0] = settings.first_round
        quarters, size_class = np.unique(
            np.floor(_CLASSES_PER_DECADE * np.log10(self.mass) + 0.5), return_inverse=True
        )
        #: The powers of ten of the size classes that have any species.
        self.classes = quarters / _CLASSES_PER_DECADE
        self.guild = (size_class + len(quarters) * self.carnivore).astype(np.uint32)
        #: Rates go as mass^−¼, and what an individual needs as mass^¾.
        self.tempo = 1 / np.sqrt(np.sqrt(self.mass))
        self.need = self.mass * self.tempo
        self.density = settings.species.density / self.need * np.where(self.carnivore, CARNIVORE_RARITY, 1)

    def own(self, field: str, usual: Any, otherwise: float = np.nan) -> Array:
        """A number for every species: the `usual` one, for all or for the pool, unless a design gives it."""
        values = np.full(self.size + len(self.designs), otherwise)
        values[: np.size(usual) if np.ndim(usual) else None] = usual
        given = np.array([getattr(design, field) for design in self.designs], float)
        np.copyto(values[self.size :], given, where=~np.isnan(given))
        return values

    def rates(self, settings: FoodWebSettings, coming: Array) -> Species:
        """`coming` says which species may immigrate."""
        usual, predation = settings.species, settings.predation
        breadth, death = self.own("breadth", usual.breadth), self.own("death", usual.death * self.tempo)
        niche = breadth**2 + settings.evolution.variance
        birth = self.own("birth", usual.birth * self.tempo) * (1 - predation.defence_cost * self.defence)
        return Species(
            mass=self.mass,
            carnivore=self.carnivore.astype(float),
            guild=self.guild,
            first_optimum=self.optimum,
            selection=1 / niche,
            birth=birth * breadth / np.sqrt(niche),
            death=death,
            crowding=death * self.own("crowding", usual.crowding) * self.need,
            openness=predation.defence_pass**self.defence * np.where(self.carnivore, predation.intraguild, 1),
            intake=np.where(self.carnivore, predation.intake, settings.grazing.intake) * self.need,
            immigration=self.own("immigration", usual.immigration) * coming,
            immigration_cap=np.where(
                np.arange(len(niche)) < self.size, usual.immigration_cap * self.density, np.inf
            ),
            dispersal=self.own("dispersal", settings.dispersal.rate),
        )

    def liking(self, settings: FoodWebSettings) -> Array:
        """[hunter's size class, prey's]."""
        misfit = self.classes - self.classes[:, None] - np.log10(settings.predation.prey_ratio)
        return np.exp(-(misfit**2) / (2 * settings.predation.width**2))
