"""The compiled food web. `rounds.play_rounds` lists the phases of a round.

It allocates nothing: `foodweb.engine` hands it every array.
"""
