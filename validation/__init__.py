"""Checks of the ecosystem model against theory and against the simulator that it comes from."""
