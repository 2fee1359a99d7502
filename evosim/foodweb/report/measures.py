"""The food web's summary columns, as people read them."""

import math

from evosim.report.words import Measure

_POSITIVE = (0, math.inf)
ESTABLISHED = Measure("mean_established", "Established species", "count", limits=_POSITIVE)
POPULATION = Measure("mean_population", "Mean population", "individuals", limits=_POSITIVE)
PLANTS = Measure("mean_plants", "Plants", "kg/km²", limits=_POSITIVE)
HERBIVORES = Measure("mean_herbivore_biomass", "Herbivores", "kg/km²", limits=_POSITIVE)
CARNIVORES = Measure("mean_carnivore_biomass", "Carnivores", "kg/km²", limits=_POSITIVE)
LOST = Measure("lost_share", "Species lost", percent=True, limits=(0, 1))
HEADLINE = (ESTABLISHED, POPULATION, HERBIVORES, CARNIVORES, LOST)
