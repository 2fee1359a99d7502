"""The compiled model: a file for each step of the round, listed in `rounds.play_round`.

It allocates nothing: `ecosystem.engine` hands it every array.
"""
