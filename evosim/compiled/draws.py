"""Random draws addressed by stream, round and counter, so that none depends on those before it.

The generator is SplitMix64 (Steele, Lea and Flood, 2014) used as a function of its counter.
"""

from typing import Any

import numpy as np

from evosim.compiled.casts import Array, int64, uint32
from evosim.compiled.jit import rule

#: Each purpose has a stream of its own. A new one goes at the end, so that the others keep their keys.
STREAMS = range(21)
CLIMATE, WATERING_HOLE, NEWCOMERS, SEATING, DAWN, HUNTING, EXPOSURE, SHOCKS, DESCENT, NOISE = STREAMS[:10]
REMOVAL, UPKEEP, PATCHES, DISPERSAL, LOSS, LOCAL_NOISE = STREAMS[10:16]
IMMIGRANTS, DEMOGRAPHY, GOOD_YEARS, PLANT_YEARS, DETECTION = STREAMS[16:]
#: Added to a round or a year to number its draws, where a spin-up has them below 0.
EPOCH = 1 << 40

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
    return uint32(bits >> _u64(32))


@rule
def as_unit(bits: int) -> float:
    # By way of a signed word, the only kind that AVX2 can turn into floats.
    return float(np.int32(int64(bits) - 2**31)) * 2.0**-32 + 0.5


@rule
def unit(bits: Bits) -> float:
    """Uniform on [0, 1), from the upper half of the bits."""
    return as_unit(upper_half(bits))


@rule
def below(bits: Bits, limit: int) -> int:
    """Uniform on 0 to limit − 1: floor(unit · limit), in whole numbers."""
    return int64((bits >> _u64(32)) * _u64(uint32(limit)) >> _u64(32))


@rule
def luck(bits: Bits) -> int:
    """The lowest 31 bits, which `unit` and `below` leave unused. Compare them with a `threshold`."""
    return uint32(bits & _u64(0x7FFFFFFF))


def threshold(chance: Any) -> Any:
    """The bound that `luck` is below with this chance."""
    return np.ceil(chance * 2.0**31).astype(np.uint32)


def stream_keys(seed: int, replicate: int, climate_seed: int | None = None) -> Array:
    """One key for each of `STREAMS`. No other setting enters, so scenarios share their draws."""
    keys = np.random.SeedSequence(seed, spawn_key=(replicate,)).generate_state(len(STREAMS), np.uint64)
    if climate_seed is not None:
        fixed = np.random.SeedSequence(climate_seed).generate_state(len(STREAMS), np.uint64)
        keys[[CLIMATE, SHOCKS, NOISE]] = fixed[[CLIMATE, SHOCKS, NOISE]]
    return keys.astype(np.uint64, copy=False)


def uniforms(key: Bits, counters: Array) -> Array:
    """`unit` for many counters, outside a kernel. Each is centred in its 2^−32 step, so that none is 0."""
    return ((split_mix(key, counters) >> _u64(32)) + 0.5) * 2.0**-32
