"""The trait table of one round."""

from functools import cached_property

DIETS = ("herbivore", "carnivore")
ONE_DIET = {
    "herbivore": {"cooperation", "foraging", "long_neck"},
    "carnivore": {"ambush", "pack_hunting", "scavenger"},
}
EITHER_DIET = {
    "burrowing",
    "climbing",
    "cooling_frills",
    "defensive_herding",
    "fat_tissue",
    "fertile",
    "hard_shell",
    "heavy_fur",
    "hibernation",
    "horns",
    "intelligence",
    "migratory",
    "mud_wallowing",
    "nocturnal",
    "symbiosis",
    "warning_call",
}
TRAITS_OF = {diet: EITHER_DIET | ONE_DIET[diet] for diet in DIETS}
TRAITS = sorted(TRAITS_OF["herbivore"] | TRAITS_OF["carnivore"])

PLAIN = {
    "weight": 1.0,
    "attack": 0,
    "defence": 0,
    "bite": 0,
    "catch": 1.0,
    "upkeep": 0.0,
    "countered_by": None,
    "dispersal": 1.0,
}
BUILT_IN = {"hard_shell": {"defence": 4}, "cooling_frills": {"defence": 2}, "foraging": {"bite": 1}}


def usual(name):
    return PLAIN | BUILT_IN.get(name, {})


class Table:
    def __init__(self, settings):
        self.names = TRAITS + sorted(settings.traits.keys() - {*TRAITS})
        self.rows = {name: usual(name) | dict(settings.traits.get(name, {})) for name in self.names}
        self.excluded = settings.species.excluded_traits
        heaviest = max(row["weight"] for row in self.rows.values())
        self.weights = {
            name: max(1, int(row["weight"] / heaviest * 2**26))
            for name, row in self.rows.items()
            if row["weight"]
        }
        self.diets = {diet: self._of_diet(diet) for diet in DIETS}

    def _of_diet(self, diet):
        return [
            name
            for name in self.names
            if (
                name in TRAITS_OF[diet]
                if name in TRAITS
                else self.rows[name].get("diet", diet) in (diet, "both")
            )
        ]

    def pool(self, diet, lacking=()):
        return [
            name
            for name in self.diets[diet]
            if name in self.weights and name not in (*self.excluded, *lacking)
        ]

    @cached_property
    def is_even(self):
        return all(len({self.weights[name] for name in self.pool(diet)}) <= 1 for diet in DIETS)

    def pick(self, diet, held, draw):
        choices = self.pool(diet, held)
        point = draw.below(sum(self.weights[name] for name in choices))
        for name in choices:
            point -= self.weights[name]
            if point < 0:
                return name
