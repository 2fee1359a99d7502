"""The twin on a landscape. A colony is a copy of its species, with the same id."""

import math
from collections import Counter, defaultdict
from dataclasses import replace
from statistics import NormalDist

from tests.ecosystem.twin.changes import settings_by_round
from tests.ecosystem.twin.climate import Climate
from tests.ecosystem.twin.draws import Draw, streams
from tests.ecosystem.twin.ring import Ring
from tests.ecosystem.twin.run import Round, Twin
from tests.ecosystem.twin.species import Species, random_species
from tests.ecosystem.twin.traits import Table

STEPS_OF_A_ROUND = ["removed", "predation", "horns", "climate", "starvation"]
SIDES = [(-1, 0), (1, 0), (0, -1), (0, 1)]


class Patch(Twin):
    def __init__(self, land, place, cell, shifts, habitat):
        self.land, self.place, self.cell, self.shifts, self.habitat = land, place, cell, shifts, habitat
        self.living, self.noise = [], None

    settings = property(lambda self: self.land.settings)
    table = property(lambda self: self.land.table)

    def draws(self, t):
        salt = self.land.streams["patches"][self.cell].bits if len(self.land.patches) > 1 else 0
        return {
            purpose: Draw(stream.bits ^ salt * (purpose != "removal"))[t]
            for purpose, stream in self.land.streams.items()
        }

    def admit(self, species, t):
        self.land.admit(species, t)
        self.settle(species, species.population)

    def settle(self, species, population):
        colony = replace(species, population=population, food_eaten=0, cause=None, table=self.table)
        self.living.append(colony)
        self.land.colonies[species.id].append(colony)

    def introduce(self, t):
        """That is the landscape's job."""

    def climate_at(self, t, c):
        shift = self.shifts[t if len(self.shifts) > 1 else 0]
        land, noise = self.land, self.settings.climate.noise
        if len(land.patches) == 1:
            return c + shift
        z = NormalDist().inv_cdf(land.streams["local_noise"][t][self.cell].centred)
        self.noise = (
            noise.autocorrelation * self.noise + math.sqrt(1 - noise.autocorrelation**2) * z if t else z
        )
        shared, synchrony = land.climate.noise_at(t), self.settings.landscape.synchrony
        own = math.sqrt(synchrony) * shared + math.sqrt(1 - synchrony) * self.noise
        return c + shift + noise.sd * (own - shared)


class LandTwin(Twin):
    def __init__(self, settings, seed=0, replicate=0):
        self.by_round, landscape = settings_by_round(settings), settings.landscape
        self.streams = streams(seed, replicate, settings.climate.seed)
        self.climate = Climate(settings.climate, self.streams)
        self.ever, self.living, self.colonies, self.patches, self.rounds = [], [], defaultdict(list), {}, []
        self.rows, self.columns = landscape.shape
        for cell in range(self.rows * self.columns):
            row, _ = place = divmod(cell, self.columns)
            shift = landscape.gradient * (2 * row / (self.rows - 1) - 1) if self.rows > 1 else 0
            layers = landscape.values("climate")[:, *place].tolist() if landscape.climate else [0]
            habitat = float(landscape.values("habitat")[0, *place]) if landscape.habitat else 1
            if habitat > 0 and not any(map(math.isnan, layers)):
                self.patches[place] = Patch(self, place, cell, [shift + one for one in layers], habitat)
        for t, in_force in enumerate(self.by_round):
            self.settings, self.table = in_force, Table(in_force)
            self.rounds.append(self.play(t))
        self.settings = settings
        for species in self.ever:
            species.food_eaten = sum(colony.food_eaten for colony in self.colonies[species.id])

    def play(self, t):
        c, whole = self.climate.at(t, self.settings.climate), Ring([], 0, self.settings)
        self.counts, self.whole, earlier = Counter(), whole, len(self.ever)
        climates = {patch: patch.climate_at(t, c) for patch in self.patches.values()}
        doomed = sorted(self.patches.values(), key=lambda patch: self.streams["loss"][patch.cell].bits)
        lost = doomed[: math.floor(self.settings.landscape.loss * len(doomed) + 0.5)]
        intact = {place: patch for place, patch in self.patches.items() if patch not in lost}
        for patch in self.patches.values():
            self.clear(patch, t, patch in lost)
        before = self.stock()
        self.populate(intact, t)
        arrived, food_supply = self.stock() - before, 0
        arrivals = [sum(colony.population for colony in self.colonies[one.id]) for one in self.ever[earlier:]]
        for species, heads in zip(self.ever[earlier:], arrivals, strict=True):
            species.peak_population = heads
        whole.seats = [one for one in self.living if any(colony.alive for colony in self.colonies[one.id])]
        for patch in intact.values() if t else ():
            supply, ring = patch.live(t, climates[patch], patch.draws(t), [])
            food_supply, whole.births = food_supply + supply, whole.births + ring.births
            whole.plants["hole"] += ring.hole
            for name in ("deaths", "kills", "energy", "catches"):
                getattr(whole, name).update(getattr(ring, name))
            self.counts["local_extinctions"] += len(ring.seats) - len(patch.living)
        if t:
            self.disperse(intact, t)
        removed = len(self.living) - len(whole.seats)
        self.take_stock(t)
        now = Round(t, c, food_supply, whole, arrivals if t else [], self.census(), self.stock())
        now.arrived, now.removed = arrived if t else 0, removed
        now.patches = [(place, climates[patch], patch.census()) for place, patch in intact.items()]
        colonies = sum(len(patch.living) for patch in intact.values())
        now.spatial = {
            "colonies": colonies,
            **{name: self.counts[name] for name in ("colonisations", "local_extinctions", "dispersers")},
            "deaths_dispersal": whole.deaths["dispersal"],
            "alpha_diversity": colonies / len(intact) if intact else None,
            "beta_diversity": len(self.living) / (colonies / len(intact)) if colonies else None,
        }
        return now

    def clear(self, patch, t, lost):
        removed = patch.remove(t, patch.draws(t)["removal"])
        for colony in patch.living if lost else ():
            removed.append((colony.population, colony.energy))
            colony.population, colony.cause = 0, "removed"
        patch.bury(t)
        for population, energy in removed:
            self.whole.deaths["removed"] += population
            self.whole.energy["lost"] += energy
            self.counts["local_extinctions"] += 1

    def populate(self, intact, t):
        for patch in intact.values():
            if t:
                patch.arrive(t, patch.draws(t))
            for k in range(0 if t else self.scaled(self.settings.species.initial)):
                patch.admit(random_species(self.settings, self.table, patch.draws(0)["newcomers"], k), 0)
        for entry in self.settings.introductions:
            homes = [patch for place, patch in intact.items() if entry.patch in ((), place)]
            for _ in range(entry.count if entry.round == t and homes else 0):
                self.admit(
                    species := Species(entry.diet, entry.body_size, frozenset(entry.traits), name=entry.name),
                    t,
                )
                for patch in homes:
                    patch.settle(species, entry.population)

    def disperse(self, intact, t):
        travellers, dispersal = [], self.settings.dispersal
        for patch in intact.values():
            draws = patch.draws(t)["dispersal"]
            for place, colony in enumerate(patch.living):
                chance = dispersal.chance * math.prod(row["dispersal"] for row in colony.rows)
                if colony.population >= 2 and draws[place].unit < chance:
                    colony.population -= 1
                    travellers.append((self.ever[colony.id], self.walk(patch.place, draws[place])))
        self.counts["dispersers"] = len(travellers)
        for species, end in travellers:
            home = (
                [colony for colony in intact[end].living if colony.id == species.id]
                if end in intact
                else None
            )
            if home == []:
                intact[end].settle(species, 1)
                self.counts["colonisations"] += 1
            elif home and home[0].population < self.settings.species.max_population:
                home[0].population += 1
            else:
                self.whole.deaths["dispersal"] += 1
                self.whole.energy["lost"] += species.body_size

    def walk(self, place, draws):
        edges = self.settings.landscape.edges
        for step in range(self.settings.dispersal.steps):
            down, right = SIDES[draws[step].below(4)]
            row, column = place[0] + down, place[1] + right
            if edges == "wrapped" or (row in range(self.rows) and column in range(self.columns)):
                place = row % self.rows, column % self.columns
            elif edges == "open":
                return None
        return place

    def take_stock(self, t):
        for species in self.living:
            colonies = self.colonies[species.id]
            species.population = sum(colony.population for colony in colonies)
            if not species.alive:
                last = [colony.cause for colony in colonies if colony.died == t]
                species.died, species.cause = t, max(last, key=STEPS_OF_A_ROUND.index)
            elif t:
                species.survive()
        self.living = [species for species in self.living if species.alive]

    def stock(self):
        return sum(patch.stock() for patch in self.patches.values())
