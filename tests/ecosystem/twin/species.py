"""A species, and the ways that one comes to be."""

from dataclasses import dataclass

from tests.ecosystem.twin.traits import Table

SIZES = range(1, 7)


@dataclass(eq=False)
class Species:
    diet: str
    body_size: int
    traits: frozenset = frozenset()
    population: int = 1
    kept: int = 0
    conserved: bool = False
    disabled: frozenset = frozenset()
    table: Table | None = None

    # This round.
    food: int = 0
    bite: int = 0
    upkeep: int = 0
    warned: bool = False
    sheltered: bool = False
    bold: bool = False
    gave_up: bool = False

    # Its story.
    id: int | None = None
    name: str | None = None
    parent: "Species | None" = None
    arrived: int = 0
    died: int | None = None
    cause: str | None = None
    food_eaten: int = 0
    peak_population: int = 0
    rounds_survived: int = 0
    population_sum: int = 0

    def has(self, trait):
        return trait in self.traits and trait not in self.disabled

    @property
    def rows(self):
        return [
            self.table.rows[name] for name in sorted(self.traits - self.disabled, key=self.table.names.index)
        ]

    def total(self, number, base, most):
        return min(max(base + sum(row[number] for row in self.rows), 1), most)

    @property
    def alive(self):
        return self.population > 0

    @property
    def room(self):
        bodies = (
            1 + self.has("fat_tissue") + self.has("fertile") if self.conserved else self.has("fat_tissue")
        )
        appetite = self.population + self.body_size * bodies + self.upkeep
        return max(0, appetite - self.food) if self.alive else 0

    @property
    def energy(self):
        return self.population * self.body_size + self.kept

    @property
    def lineage(self):
        ancestor = self
        while ancestor.parent:
            ancestor = ancestor.parent
        return ancestor.id

    def survive(self):
        self.rounds_survived += 1
        self.population_sum += self.population
        self.peak_population = max(self.peak_population, self.population)

    def gain(self, food):
        gained = min(food, self.room)
        self.food += gained
        self.food_eaten += gained
        return gained


def random_species(settings, table, draws, k):
    """The k-th newcomer of the round that `draws` belongs to."""
    first, weights = 32 * k, settings.species.body_size_weights
    diet = "carnivore" if draws[first].unit < settings.species.carnivore_share else "herbivore"
    size = next(size for size in SIZES if draws[first + 1].unit < sum(weights[:size]) / sum(weights))
    names, traits = table.pool(diet), set()
    for dealt, last in enumerate(range(len(names) - settings.species.traits, len(names))):
        if table.is_even:
            # Floyd's sampling.
            drawn = names[draws[first + 2 + dealt].below(last + 1)]
            traits.add(names[last] if drawn in traits else drawn)
        else:
            traits.add(table.pick(diet, traits, draws[first + 2 + dealt]))
    return Species(diet, size, frozenset(traits))


def choose_parent(candidates, draws):
    largest, counter = max(species.population for species in candidates), 32
    while True:
        candidate = candidates[draws[counter].below(len(candidates))]
        if draws[counter].luck * largest >> 31 < candidate.population:
            return candidate
        counter += 1


def daughter_of(parent, settings, table, draws):
    descent, diet, size, traits = settings.descent, parent.diet, parent.body_size, parent.traits
    if draws[1].unit < descent.trait_mutation and traits and table.pool(diet, traits):
        lost = [name for name in table.names if name in traits][draws[2].below(len(traits))]
        traits = traits - {lost} | {table.pick(diet, traits, draws[3])}
    if draws[4].unit < descent.size_mutation:
        moved = size + draws[5].one_of([-1, 1])
        size = moved if moved in SIZES else size
    if draws[6].unit < descent.diet_mutation:
        other = "carnivore" if diet == "herbivore" else "herbivore"
        kept = traits & {*table.diets[other]}
        lost = len(traits - kept)
        if len(table.pool(other, kept)) >= lost:
            diet, traits = other, kept
            for redraw in range(lost):
                traits |= {table.pick(other, traits, draws[7 + redraw])}
    return Species(diet, size, traits, parent=parent)
