"""Every setting of the food web."""

from evosim.foodweb.settings.run import FoodWebSettings
from evosim.foodweb.settings.sections import CARNIVORE_RARITY, SpeciesSettings

__all__ = ["CARNIVORE_RARITY", "FoodWebSettings", "SpeciesSettings"]
