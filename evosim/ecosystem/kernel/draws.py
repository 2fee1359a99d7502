"""Random draws addressed by stream, round and counter, so that none depends on those before it.

The generator is SplitMix64 (Steele, Lea and Flood, 2014) used as a function of its counter.
"""

from typing import Any

import numpy as np

from evosim.ecosystem.kernel.jit import rule
from evosim.ecosystem.kernel.widths import wide, word

STREAMS = (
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
CLIMATE, WATERING_HOLE, NEWCOMERS, SEATING, DAWN, HUNTING, EXPOSURE, SHOCKS, DESCENT, NOISE = range(10)
REMOVAL, UPKEEP, PATCHES, DISPERSAL, LOSS, LOCAL_NOISE = range(10, len(STREAMS))

#: 64 random bits, or the key of a sequence of them.
Bits = Any

_u64: Any = np.uint64
_GOLDEN = _u64(0x9E3779B97F4A7C15)
_MIX_1 = _u64(0xBF58476D1CE4E5B9)
_MIX_2 = _u64(0x94D049BB133111EB)


def split_mix(key: Bits, counter: Any) -> Bits:
    """Draw number `counter` under `key`. Uncompiled, this takes arrays of counters too."""
    z = key + _u64(counter) * _GOLDEN
    z = (z ^ (z >> _u64(30))) * _MIX_1
    z = (z ^ (z >> _u64(27))) * _MIX_2
    return z ^ (z >> _u64(31))


#: A draw is also a key: a round's key is draw number `round` of its stream.
draw = rule(split_mix)


@rule
def onward(key: Bits, count: int) -> Bits:
    """The key whose draws start at number `count` of these. In a loop it saves a multiplication."""
    return key + _u64(count) * _GOLDEN


@rule
def upper_half(bits: Bits) -> int:
    return word(bits >> _u64(32))


@rule
def as_unit(half: int) -> float:
    # By way of a signed word, the only kind that AVX2 can turn into floats.
    return float(np.int32(wide(half) - 2**31)) * 2.0**-32 + 0.5


@rule
def unit(bits: Bits) -> float:
    """Uniform on [0, 1), from the upper half of the bits."""
    return as_unit(upper_half(bits))


@rule
def below(bits: Bits, limit: int) -> int:
    """Uniform on 0 to limit − 1: floor(unit · limit), in whole numbers."""
    return wide((bits >> _u64(32)) * _u64(word(limit)) >> _u64(32))


@rule
def luck(bits: Bits) -> int:
    """The lowest 31 bits, which `unit` and `below` leave unused. Compare them with a `threshold`."""
    return word(bits & _u64(0x7FFFFFFF))


def threshold(chance: Any) -> Any:
    """The bound that `luck` is below with this chance."""
    return np.ceil(chance * 2.0**31).astype(np.uint32)
