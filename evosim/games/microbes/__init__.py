"""Evolve, a card game for two in which microbes race to evolve or to wipe each other out."""
