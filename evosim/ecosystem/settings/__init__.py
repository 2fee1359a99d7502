"""Every setting of the ecosystem model."""

from evosim.ecosystem.settings.run import EcosystemSettings
from evosim.ecosystem.settings.sections import MOST_LIVING_SPECIES, PredationSettings, SpeciesSettings

__all__ = ["MOST_LIVING_SPECIES", "EcosystemSettings", "PredationSettings", "SpeciesSettings"]
