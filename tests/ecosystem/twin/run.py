"""A slow and obvious twin of the ecosystem, written from the model's description.

It shares the settings with evosim and nothing else. The kernel must equal it draw for draw.
"""

import math
from dataclasses import dataclass, field

from numpy import float32

from tests.ecosystem.twin.changes import matches, settings_by_round
from tests.ecosystem.twin.climate import Climate
from tests.ecosystem.twin.draws import streams
from tests.ecosystem.twin.ring import Ring
from tests.ecosystem.twin.species import Species, choose_parent, daughter_of, random_species
from tests.ecosystem.twin.traits import Table


@dataclass
class Round:
    number: int
    climate: float
    food_supply: int
    ring: Ring
    #: The population of each species that arrived.
    arrivals: list
    #: The population of each species that is alive at the end.
    census: dict
    #: The energy in those, and in the arrivals.
    stock: int
    arrived: int = 0
    #: How many species were removed before the round.
    removed: int = 0
    #: A landscape's own columns, and each intact patch with its climate and its colonies' populations.
    spatial: dict = field(default_factory=dict)
    patches: list = field(default_factory=list)

    @property
    def population(self):
        return sum(self.census.values())

    @property
    def extinctions(self):
        return sum(species not in self.census for species in self.ring.seats)

    def weighted(self, value):
        return sum(value(species) * population for species, population in self.census.items())


class Twin:
    """A finished run: every species that `ever` lived, and all its `rounds`."""

    habitat = 1

    def __init__(self, settings, seed=0, replicate=0):
        self.settings, self.by_round = settings, settings_by_round(settings)
        self.streams = streams(seed, replicate, settings.climate.seed)
        self.climate = Climate(settings.climate, self.streams)
        self.ever, self.living, self.table = [], [], Table(settings)
        for k in range(self.scaled(settings.species.initial)):
            self.admit(random_species(settings, self.table, self.streams["newcomers"][0], k), 0)
        self.introduce(0)
        c = self.climate.at(0, settings.climate)
        self.rounds = [Round(0, c, 0, Ring([], 0, settings), [], self.census(), self.stock())]
        for t in range(1, settings.rounds + 1):
            self.settings, self.table = self.by_round[t], Table(self.by_round[t])
            self.rounds.append(self.play(t))
        self.settings = settings

    @property
    def has_descent(self):
        return any(settings.descent.share > 0 for settings in self.by_round)

    @property
    def causes(self):
        removals = any(change.remove for change in self.settings.changes)
        removals |= any(settings.landscape and settings.landscape.loss > 0 for settings in self.by_round)
        return ("predation", "horns", "climate", "starvation", *["removed"] * removals)

    def play(self, t):
        draws = {purpose: stream[t] for purpose, stream in self.streams.items()}
        c = self.climate.at(t, self.settings.climate)
        removed = self.remove(t, draws["removal"])
        before = self.stock()
        arrivals = self.arrive(t, draws)
        arrived = self.stock() - before
        food_supply, ring = self.live(t, c, draws, removed)
        for species in self.living:
            species.survive()
        return Round(t, c, food_supply, ring, arrivals, self.census(), self.stock(), arrived, len(removed))

    def live(self, t, c, draws, removed):
        for place, species in enumerate(self.living):
            species.disabled, species.table = frozenset(self.settings.species.disabled_traits), self.table
            upkeep = float(float32(min(sum(row["upkeep"] for row in species.rows), 6)))
            species.upkeep = math.floor(upkeep + draws["upkeep"][place].unit)
        food_supply = self.fill_hole(c, draws["watering_hole"])
        ring = Ring(self.shuffled(draws["seating"]), food_supply, self.settings)
        for population, energy in removed:
            ring.deaths["removed"] += population
            ring.energy["lost"] += energy
        ring.dawn(draws["dawn"])
        ring.feed(draws["hunting"])
        for place, species in enumerate(self.living):
            ring.expose(species, c, draws["exposure"][place])
        for species in self.living:
            ring.pay_upkeep(species)
            (ring.pay_to_grow_or_starve if ring.conserved else ring.grow_or_starve)(species)
        self.bury(t)
        return food_supply, ring

    def remove(self, t, draws):
        """Returns the population and the energy of each species removed."""
        removals = [change.remove for change in self.settings.changes if change.round == t and change.remove]
        removed = []
        for k, removal in enumerate(removals):
            for species in self.living:
                if species.alive and matches(removal, species) and draws[k][species.id].unit < removal.share:
                    removed.append((species.population, species.energy))
                    species.population, species.cause = 0, "removed"
        self.bury(t)
        return removed

    def stock(self):
        return sum(species.energy for species in self.living)

    def scaled(self, count):
        return math.floor(count * self.settings.scale + 0.5)

    def census(self):
        return {species: species.population for species in self.living}

    def admit(self, species, t):
        species.id, species.arrived, species.peak_population = len(self.ever), t, species.population
        species.conserved = self.settings.energy == "conserved"
        self.ever.append(species)
        self.living.append(species)

    def arrive(self, t, draws):
        settings, elders = self.settings, list(self.living)
        for k in range(self.scaled(settings.species.arrivals)):
            own = draws["descent"][k]
            if elders and own[0].unit < settings.descent.share:
                self.admit(daughter_of(choose_parent(elders, own), settings, self.table, own), t)
            else:
                self.admit(random_species(settings, self.table, draws["newcomers"], k), t)
        self.introduce(t)
        return [species.population for species in self.living[len(elders) :]]

    def introduce(self, t):
        for entry in self.settings.introductions:
            for _ in range(entry.count if entry.round == t else 0):
                traits = frozenset(entry.traits)
                self.admit(Species(entry.diet, entry.body_size, traits, entry.population, name=entry.name), t)

    def shuffled(self, draws):
        seats = []
        for place, species in enumerate(self.living):
            seat = draws[place].below(place + 1)
            seats.append(species)
            seats[place], seats[seat] = seats[seat], seats[place]
        return seats

    def fill_hole(self, c, draws):
        hole = self.settings.watering_hole
        most = 2 * (hole.size * self.settings.scale * self.habitat) * max(0, 1 - abs(c))
        return math.floor(sum(draws[counter].unit for counter in range(hole.draws)) / hole.draws * most)

    def bury(self, t):
        for place in reversed(range(len(self.living))):
            if not self.living[place].alive:
                self.living[place].died = t
                self.living[place] = self.living[-1]
                self.living.pop()
