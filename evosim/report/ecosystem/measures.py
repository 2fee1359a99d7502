"""The ecosystem's summary columns, as people read them."""

from evosim.report.words import Measure

POPULATION = Measure("mean_population", "Mean population")
SPECIES = Measure("mean_species", "Mean species")
CARNIVORES = Measure("carnivore_fraction", "Carnivore share", percent=True)
BODY_SIZE = Measure("mean_body_size", "Mean body size")
EXTINCTION = Measure("extinction_rate", "Extinction rate", "% per round", percent=True)
HEADLINE = (POPULATION, SPECIES, CARNIVORES, BODY_SIZE, EXTINCTION)
