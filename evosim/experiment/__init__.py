"""Experiments: designs, the runner and the store. Knows a model only as settings in, tables out."""
