"""The food web's summary columns, as people read them."""

from evosim.ecology.report.measures import POPULATION, POSITIVE
from evosim.report.words import Measure

ESTABLISHED = Measure("mean_established", "Established species", "count", limits=POSITIVE)
PLANTS = Measure("mean_plants", "Plants", "kg/km²", limits=POSITIVE)
HERBIVORES = Measure("mean_herbivore_biomass", "Herbivores", "kg/km²", limits=POSITIVE)
CARNIVORES = Measure("mean_carnivore_biomass", "Carnivores", "kg/km²", limits=POSITIVE)
LOST = Measure("lost_share", "Species lost", percent=True, limits=(0, 1))
HEADLINE = (ESTABLISHED, POPULATION, PLANTS, HERBIVORES, CARNIVORES, LOST)
