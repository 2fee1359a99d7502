"""The compiled model: a file for each step of the round, listed in `rounds.play_round`.

Imports only numpy and numba. It allocates nothing; `ecosystem.world` hands it every array.
"""
