"""Tabletop games as models: the interface that they share, and a folder for each game."""
