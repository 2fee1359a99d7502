"""The draw protocol of docs/model.md, in Python's own integers."""

import math

from numpy.random import SeedSequence

PURPOSES = (
    "climate",
    "watering_hole",
    "newcomers",
    "seating",
    "dawn",
    "hunting",
    "exposure",
    "shocks",
    "descent",
    "noise",
    "removal",
    "upkeep",
    "patches",
    "dispersal",
    "loss",
    "local_noise",
)
WORD = 2**64


class Draw:
    """64 random bits. They are also the key of further draws: `draw[counter]`."""

    def __init__(self, bits):
        self.bits = bits

    def __getitem__(self, counter):
        z = (self.bits + counter * 0x9E3779B97F4A7C15) % WORD
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % WORD
        z = (z ^ z >> 27) * 0x94D049BB133111EB % WORD
        return Draw(z ^ z >> 31)

    @property
    def unit(self):
        return (self.bits >> 32) / 2**32

    @property
    def centred(self):
        return ((self.bits >> 32) + 0.5) / 2**32

    @property
    def luck(self):
        return self.bits % 2**31

    def below(self, limit):
        return (self.bits >> 32) * limit >> 32

    def one_of(self, choices):
        return sorted(choices)[self.below(len(choices))]

    def succeeds(self, chance, factor):
        return self.luck < math.ceil(chance * 2**31) * factor


def streams(seed, replicate, climate_seed=None):
    keys = _by_purpose(SeedSequence(seed, spawn_key=(replicate,)))
    if climate_seed is not None:
        fixed = _by_purpose(SeedSequence(climate_seed))
        keys.update(climate=fixed["climate"], shocks=fixed["shocks"], noise=fixed["noise"])
    return keys


def _by_purpose(sequence):
    return dict(
        zip(PURPOSES, map(Draw, sequence.generate_state(len(PURPOSES), "uint64").tolist()), strict=True)
    )
