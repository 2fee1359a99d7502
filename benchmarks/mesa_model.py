"""The ecosystem at its default settings in Mesa 3, to measure evosim against.

It is meant to be fair: hunting takes linear time, only hungry species get turns, and what is fixed for life
is worked out once. It keeps the tallies that an evosim experiment keeps.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean

import mesa  # type: ignore[import-untyped]

from evosim.ecosystem import EcosystemSettings
from evosim.ecosystem.traits import BUILT_IN_TABLE, DIETS

DEFAULTS = EcosystemSettings()
SPECIES, EXPOSURE, PREDATION = DEFAULTS.species, DEFAULTS.exposure, DEFAULTS.predation
POOLS = {diet: BUILT_IN_TABLE.pool(diet) for diet in DIETS}
FLOWS = ("extinctions", "births", "deaths_predation", "deaths_horns", "deaths_climate", "deaths_starvation")


class Species(mesa.Agent):
    model: Ecosystem

    def __init__(self, model: Ecosystem) -> None:
        super().__init__(model)
        self.carnivore = self.random.random() < SPECIES.carnivore_share
        self.diet = DIETS[self.carnivore]
        (self.size,) = self.random.choices(range(1, 7), SPECIES.body_size_weights)
        self.traits = traits = frozenset(self.random.sample(POOLS[self.diet], SPECIES.traits))
        self.defence = self.size + 4 * ("hard_shell" in traits) + 2 * ("cooling_frills" in traits)
        self.fat_capacity = self.size if "fat_tissue" in traits else 0
        self.cold_points = sum(EXPOSURE.cold.get(trait, 0) for trait in traits)
        self.heat_points = sum(EXPOSURE.heat.get(trait, 0) for trait in traits)
        self.slip = PREDATION.intelligent_pass if "intelligence" in traits else PREDATION.defence_pass
        self.exposed = (PREDATION.mud_pass if "mud_wallowing" in traits else 1) * (
            PREDATION.horns_pass if "horns" in traits else 1
        )
        self.population, self.food = 1, 0
        self.age = self.food_eaten = self.population_sum = 0

    @property
    def room(self) -> int:
        return max(0, self.population + self.fat_capacity - self.food) if self.population else 0

    def gain(self, food: int) -> int:
        gained = min(food, self.room)
        self.food += gained
        self.food_eaten += gained
        return gained

    def lose(self, heads: int, cause: str) -> None:
        self.population -= heads
        self.model.flows[cause] += heads

    def nearby(self) -> list[Species]:
        ring, reach = self.model.ring, PREDATION.reach
        if len(ring) <= 2 * reach:
            return [other for other in ring if other is not self]
        return [ring[(self.seat + step) % len(ring)] for step in range(-reach, reach + 1) if step]

    def wake(self, seat: int) -> None:
        ring = self.model.ring
        left, self.right, self.seat = ring[seat - 1], ring[(seat + 1) % len(ring)], seat
        self.warned = "warning_call" in left.traits or "warning_call" in self.right.traits
        self.sheltered = "symbiosis" in self.traits and self.right.size > self.size
        if not self.carnivore:
            self.bite = 2 if "foraging" in self.traits else 1
            if "long_neck" in self.traits:
                self.gain(self.bite)
            if "intelligence" in self.traits:
                self.bite += self.random.choice((0, 0, 1, 1, 2))

    def look_around(self) -> None:
        self.bold = "nocturnal" in self.traits and not any(
            other.carnivore and not other.shortfall(self) and not other.blocks(self)
            for other in self.nearby()
        )

    def shortfall(self, prey: Species) -> int:
        attack = self.size + self.population if "pack_hunting" in self.traits else self.size
        return max(0, prey.defence - attack + 1)

    def blocks(self, prey: Species) -> int:
        return (
            ("climbing" in prey.traits and "climbing" not in self.traits)
            + ("burrowing" in prey.traits and prey.food >= prey.population)
            + ("defensive_herding" in prey.traits and prey.population >= self.population)
            + (prey.warned and "ambush" not in self.traits)
            + prey.sheltered
        )

    def feed(self) -> bool:
        """Take this pass's turns, and say whether another pass is worth it."""
        turn = self.hunt if self.carnivore else self.graze
        return turn() and (not self.bold or turn())

    def graze(self) -> bool:
        if not self.take_bite():
            return False
        if "cooperation" in self.right.traits:
            self.right.take_bite()
        return True

    def take_bite(self) -> int:
        taken = self.gain(min(self.bite, self.model.hole))
        self.model.hole -= taken
        return taken

    def hunt(self) -> bool:
        ring, random = self.model.ring, self.random
        if not self.room or len(ring) == 1:
            return False
        for _ in range(PREDATION.encounters):
            prey = ring[self.seat - random.randrange(1, len(ring))]
            chance = (
                PREDATION.size_pass ** self.shortfall(prey) * self.slip ** self.blocks(prey) * prey.exposed
            )
            if prey.population and random.random() < chance:
                self.catch(prey)
                return True
        return False

    def catch(self, prey: Species) -> None:
        self.model.kills[self.size, prey.size, prey.diet] += 1
        prey.lose(1, "deaths_predation")
        if "horns" in prey.traits:
            self.lose(1, "deaths_horns")
        self.gain(prey.size)
        for species in (self, *self.nearby()):
            if "scavenger" in species.traits:
                species.gain(1)

    def end_round(self, climate: float) -> None:
        if "migratory" in self.traits and not self.model.hole:
            self.gain(2)
        self.face_climate(climate)
        if self.population:
            self.grow_or_starve()
        if self.population:
            self.age += 1
            self.population_sum += self.population
        else:
            self.model.flows["extinctions"] += 1
            self.model.record_life(self)
            self.remove()

    def face_climate(self, c: float) -> None:
        points = self.cold_points if c < 0 else self.heat_points if c > 0 else 0
        x = EXPOSURE.severity * abs(c) + EXPOSURE.size_effect * (self.size - 3.5) * c
        loss = math.floor(x - EXPOSURE.protection * points + self.random.random() - 0.5)
        if loss > 0:
            self.lose(min(loss, self.population), "deaths_climate")

    def grow_or_starve(self) -> None:
        surplus = self.food - self.population
        if surplus >= 0:
            growth = 2 if "fertile" in self.traits and self.model.hole else 1
            births = min(growth, SPECIES.max_population - self.population)
            self.population += births
            self.model.flows["births"] += births
        else:
            self.lose(max(0, -surplus - 2 * ("hibernation" in self.traits)), "deaths_starvation")
        self.food = min(max(surplus, 0), self.fat_capacity)


class Ecosystem(mesa.Model):
    def __init__(self, climate: Sequence[float], seed: int) -> None:
        """`climate` has a value for each round from 0 on."""
        super().__init__(seed=seed)
        self.climate, self.hole = climate, 0
        self.ring: list[Species] = []
        self.flows: Counter[str] = Counter()
        self.kills: Counter[tuple[int, int, str]] = Counter()
        self.lives: Counter[tuple[str, int | str, str]] = Counter()
        self.survival: Counter[tuple[str, int | str, int, bool]] = Counter()
        self.datacollector = mesa.DataCollector(
            {
                "species": lambda model: len(model.agents),
                "seated": lambda model: len(model.ring),
                "food_left": "hole",
                **{flow: lambda model, flow=flow: model.flows[flow] for flow in FLOWS},
                "census": self.census,
            }
        )
        Species.create_agents(self, SPECIES.initial)

    def step(self) -> None:
        climate = self.climate[self.steps]
        self.flows.clear()
        Species.create_agents(self, SPECIES.arrivals)
        self.ring = list(self.agents)
        self.random.shuffle(self.ring)
        most = 2 * DEFAULTS.watering_hole.size * max(0, 1 - abs(climate))
        self.hole = int(fmean(self.random.uniform(0, most) for _ in range(DEFAULTS.watering_hole.draws)))
        for seat, species in enumerate(self.ring):
            species.wake(seat)
        self.agents.do("look_around")
        hungry = self.ring
        while hungry:
            hungry = [species for species in hungry if species.feed()]
        self.agents.do("end_round", climate)
        self.datacollector.collect(self)
        if self.steps == len(self.climate) - 1:
            self.running = False
            self.agents.do(self.record_life)

    def census(self) -> dict[str, float]:
        """Species and population by trait, diet and size, and the diversity indices."""
        counts = Counter((species.diet, species.size, species.population) for species in self.agents)
        total = sum(population * count for (*_, population), count in counts.items())
        row: dict[str, float] = defaultdict(int, population=total)
        for (diet, size, population), count in counts.items():
            share = population / total
            row[f"{diet}_{size}_species"] += count
            row[f"{diet}_{size}_population"] += count * population
            row[f"{diet}_population"] += count * population
            row["mean_body_size"] += count * share * size
            row["entropy"] -= count * share * math.log(share)
            row["concentration"] += count * share**2
        by_trait = Counter((trait, species.population) for species in self.agents for trait in species.traits)
        for (trait, population), count in by_trait.items():
            row[f"{trait}_species"] += count
            row[f"{trait}_population"] += count * population
        return row

    def record_life(self, species: Species) -> None:
        for group in (species.size, *species.traits):
            self.survival[species.diet, group, species.age, species.population > 0] += 1
            self.lives[species.diet, group, "food_eaten"] += species.food_eaten
            self.lives[species.diet, group, "population_sum"] += species.population_sum
