"""The ecosystem's columns, as people read them."""

import math

from evosim.report.words import Measure

POSITIVE = (0, math.inf)
POPULATION = Measure("mean_population", "Mean population", "individuals", limits=POSITIVE)
SPECIES = Measure("mean_species", "Mean species", "count", limits=POSITIVE)
CARNIVORES = Measure("carnivore_fraction", "Carnivore share", percent=True, limits=(0, 1))
BODY_SIZE = Measure("mean_body_size", "Mean body size", "size class", limits=(1, 6))
EXTINCTION = Measure("extinction_rate", "Extinction rate", "% per round", percent=True, limits=(0, 1))
HEADLINE = (POPULATION, SPECIES, CARNIVORES, BODY_SIZE, EXTINCTION)
#: Not stored, but worked out from `collapse_round`.
COLLAPSE = Measure("collapsed", "Collapse risk", percent=True, binary=True)
VARIABILITY = Measure("population_cv", "Population swing", "SD / mean", limits=POSITIVE)
ALPHA = Measure("mean_alpha_diversity", "Alpha diversity", "species in a patch", limits=POSITIVE)
BETA = Measure("mean_beta_diversity", "Beta diversity", "total / alpha", limits=(1, math.inf))
REALISED_CLIMATE = (
    Measure("climate_mean", "Climate mean"),
    Measure("climate_sd", "Climate spread", "SD", limits=POSITIVE),
    Measure("climate_autocorrelation", "Autocorrelation", "one round apart", limits=(-1, 1)),
)

DIETS = ("herbivore", "carnivore")
#: Only runs with a removal, or with a landscape, have the last two.
CAUSES = ("predation", "horns", "climate", "starvation", "removed", "dispersal")
SIZES = (1, 2, 3, 4, 5, 6)
DIET_NAMES = {diet: f"{diet.capitalize()}s" for diet in DIETS}
SIZE_NAMES = {size: f"Size {size}" for size in SIZES}

CLIMATE = "Climate (− cold, + hot)"
HEADCOUNT, MEAN_SIZE = "Population (individuals)", "Mean body size (size class)"
#: The columns of the `rounds` table that show a landscape's diversity.
DIVERSITY_LABELS = {
    "alpha_diversity": "Alpha (species in a patch)",
    "beta_diversity": "Beta (total / alpha)",
    "species": "Total (species)",
}
