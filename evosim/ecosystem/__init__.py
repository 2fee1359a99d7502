"""The ecosystem model: species that share a watering hole under a moving climate."""

from evosim.ecosystem.chances import Species, catch_chance
from evosim.ecosystem.settings import EcosystemSettings
from evosim.ecosystem.traits import TRAITS

__all__ = ["TRAITS", "EcosystemSettings", "Species", "catch_chance"]
