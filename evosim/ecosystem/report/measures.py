"""The ecosystem's own columns, as people read them."""

from evosim.ecology.report.measures import CARNIVORES, POPULATION, SPECIES
from evosim.ecosystem.outputs.columns import TABLES
from evosim.report.words import Measure

BODY_SIZE = Measure("mean_body_size", "Mean body size", "size class", limits=(1, 6))
EXTINCTION = Measure("extinction_rate", "Extinction rate", "% per round", percent=True, limits=(0, 1))
HEADLINE = (POPULATION, SPECIES, CARNIVORES, BODY_SIZE, EXTINCTION)
#: Only runs with a removal, or with a landscape, have the last two.
CAUSES = tuple(key.removeprefix("deaths_") for key in TABLES["rounds"].columns if key.startswith("deaths_"))
SIZES = (1, 2, 3, 4, 5, 6)
SIZE_NAMES = {size: f"Size {size}" for size in SIZES}
