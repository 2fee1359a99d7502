"""Steps 4 to 7 of a round, for species that have taken their seats."""

import itertools
import math
from collections import Counter

from numpy import float32


def shortfall(hunter, prey):
    attack = hunter.total("attack", hunter.body_size, 24) + (
        hunter.population if hunter.has("pack_hunting") else 0
    )
    defence = prey.total("defence", prey.body_size, 24)
    return max(0, defence - attack + 1)


def blocks(hunter, prey):
    return (
        (prey.has("climbing") and not hunter.has("climbing"))
        + (prey.has("burrowing") and prey.food >= prey.population)
        + (prey.has("defensive_herding") and prey.population >= hunter.population)
        + (prey.warned and not hunter.has("ambush"))
        + prey.sheltered
    )


def catch_chance(hunter, prey, predation):
    slip = predation.defence_pass
    if hunter.has("intelligence"):
        slip = max(slip, predation.intelligent_pass)
    return (
        predation.size_pass ** shortfall(hunter, prey)
        * slip ** blocks(hunter, prey)
        * (predation.mud_pass if prey.has("mud_wallowing") else 1)
        * (predation.horns_pass if prey.has("horns") else 1)
    )


def cover(hunter, prey):
    return math.prod(row["catch"] for row in prey.rows if not hunter.has(row["countered_by"]))


class Ring:
    def __init__(self, seats, supply, settings):
        self.seats, self.settings, self.conserved = seats, settings, settings.energy == "conserved"
        self.plants = {"hole": supply, "canopy": math.inf, "pasture": math.inf}
        for source in ("canopy", "pasture") if self.conserved else ():
            self.plants[source] = math.floor(supply * getattr(settings.watering_hole, source))
            self.plants["hole"] -= self.plants[source]
        self.births, self.deaths, self.kills, self.energy = 0, Counter(), Counter(), Counter()
        self.catches = Counter()

    @property
    def hole(self):
        return self.plants["hole"]

    def eat(self, species, source, portion):
        taken = species.gain(min(portion, self.plants[source]))
        self.plants[source] -= taken
        self.energy["plants"] += taken
        return taken

    def neighbour(self, seat, side):
        """On the right for +1 and the left for −1."""
        return self.seats[(seat + side) % len(self.seats)] if len(self.seats) > 1 else None

    def nearby(self, seat):
        reach = self.settings.predation.reach
        others = {(seat + step) % len(self.seats) for step in range(-reach, reach + 1)} - {seat}
        return [self.seats[other] for other in others]

    def from_left_to_right(self, seat):
        """The seat's species among those nearby. One that is as far either way stands on the right."""
        size = len(self.seats)
        steps = [step for step in range(-size, size) if -size < 2 * step <= size]
        return [
            self.seats[(seat + step) % size] for step in steps if abs(step) <= self.settings.predation.reach
        ]

    def lose(self, species, heads, cause):
        species.population -= heads
        self.deaths[cause] += heads
        if cause != "predation":
            self.energy["lost"] += heads * species.body_size
        if heads and not species.alive:
            species.cause = cause

    def dawn(self, draws):
        for seat, species in enumerate(self.seats):
            left, right = self.neighbour(seat, -1), self.neighbour(seat, +1)
            species.food, species.gave_up = species.kept, False
            species.warned = any(side and side.has("warning_call") for side in (left, right))
            species.sheltered = bool(
                species.has("symbiosis") and right and right.body_size > species.body_size
            )
            if species.diet == "herbivore":
                species.bite = species.total("bite", 1, 8)
                if species.has("long_neck"):
                    self.eat(species, "canopy", species.bite)
                if species.has("intelligence"):
                    species.bite += (0, 0, 1, 1, 2)[draws[seat].below(5)]
        for seat, species in enumerate(self.seats):
            species.bold = species.has("nocturnal") and not any(
                other.diet == "carnivore" and shortfall(other, species) == 0 and blocks(other, species) == 0
                for other in self.nearby(seat)
            )

    def feed(self, draws):
        for pass_ in itertools.count():
            before = sum(species.food for species in self.seats)
            for seat, species in enumerate(self.seats):
                for turn in range(2 if species.bold else 1):
                    if species.room and species.diet == "herbivore":
                        self.graze(seat)
                    elif species.room and not species.gave_up:
                        self.hunt(seat, draws[2 * pass_ + turn])
            if sum(species.food for species in self.seats) == before:
                break
        for species in self.seats:
            if self.hole == 0 and species.has("migratory"):
                self.eat(species, "pasture", 2)

    def graze(self, seat):
        right = self.neighbour(seat, +1)
        if self.take_bite(self.seats[seat]) and right and right.has("cooperation"):
            self.take_bite(right)

    def take_bite(self, species):
        return self.eat(species, "hole", species.bite)

    def hunt(self, seat, draws):
        hunter, others, predation = self.seats[seat], len(self.seats) - 1, self.settings.predation
        for encounter in range(predation.encounters if others else 0):
            draw = draws[1024 * seat + encounter]
            prey = self.seats[(seat + 1 + draw.below(others)) % len(self.seats)]
            if prey.alive and draw.succeeds(catch_chance(hunter, prey, predation), cover(hunter, prey)):
                self.catch(seat, prey)
                return
        hunter.gave_up = True

    def catch(self, seat, prey):
        hunter = self.seats[seat]
        self.kills[hunter.body_size, prey.body_size, prey.diet] += 1
        self.catches[hunter.id, prey.id] += 1
        self.lose(prey, 1, "predation")
        if prey.has("horns"):
            self.lose(hunter, 1, "horns")
        carcass = prey.body_size - hunter.gain(prey.body_size)
        for species in self.from_left_to_right(seat):
            if species.has("scavenger") and (carcass > 0 or not self.conserved):
                carcass -= species.gain(1)
        self.energy["meat"] += prey.body_size - carcass
        self.energy["lost"] += carcass

    def expose(self, species, c, draw):
        exposure = self.settings.exposure
        points = exposure.cold if c < 0 else exposure.heat if c > 0 else {}
        protection = float(
            float32(
                sum(points[trait] for trait in species.table.names if trait in points and species.has(trait))
            )
        )
        x = (
            exposure.severity * abs(c)
            + exposure.size_effect * (species.body_size - 3.5) * c
            - exposure.protection * protection
        )
        loss = math.floor(x + (draw.unit - 0.5 if exposure.rounding == "floor" else draw.unit))
        self.lose(species, min(max(loss, 0), species.population), "climate")

    def pay_upkeep(self, species):
        paid = min(species.upkeep, species.food) if species.alive else 0
        species.food -= paid
        self.energy["spent"] += paid

    def grow_or_starve(self, species):
        population, food = species.population, species.food
        if not species.alive:
            return
        if food >= population:
            growth = 2 if species.has("fertile") and self.hole > 0 else 1
            species.population = min(population + growth, self.settings.species.max_population)
            self.births += species.population - population
        else:
            survivors = min(population, food + 2 if species.has("hibernation") else food)
            self.lose(species, population - survivors, "starvation")
        species.kept = min(max(food - population, 0), species.body_size) if species.has("fat_tissue") else 0

    def pay_to_grow_or_starve(self, species):
        population, food, size = species.population, species.food, species.body_size
        self.energy["spent"] += min(food, population)
        surplus, species.kept = max(0, food - population), 0
        if species.alive and food >= population:
            for _ in range(2 if species.has("fertile") and self.hole > 0 else 1):
                if surplus >= size and species.population < self.settings.species.max_population:
                    surplus -= size
                    species.population += 1
                    self.births += 1
            species.kept = min(surplus, size * (1 + species.has("fat_tissue")))
        elif species.alive:
            survivors = min(population, food + min(2, food) if species.has("hibernation") else food)
            self.lose(species, population - survivors, "starvation")
        self.energy["lost"] += surplus - species.kept
