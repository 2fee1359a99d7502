"""The board game Evolution (North Star Games, second edition)."""

from evosim.games.tabletop.species import Species, can_attack

__all__ = ["Species", "can_attack"]
