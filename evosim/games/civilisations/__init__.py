"""Evolution (Infinite Possibilities, 1996): gods lead their peoples out of Eden, until one god is left."""

from evosim.games.civilisations.dice import success_chance, total_odds

__all__ = ["success_chance", "total_odds"]
